import sqlite3
from contextlib import closing

import pytest
from helpers import events_of

from core.errors import EarmarkError
from core.workspace.corrections import Edit, Mark, append_edit
from core.workspace.layers import stacked_labels
from core.workspace.log import edit_count, finished_clips
from core.workspace.migrations import STEPS, migrate
from core.workspace.store import Workspace

CLIP = "audio/train/unlabel_in_domain/unlabel_in_domain_00.wav", 0, 10
DRAW = Edit("draw", *CLIP, [Mark("Owl", 1, 2, True)])


def heard(dataset):
    return events_of(stacked_labels(dataset, timeline=CLIP[0]))


def test_an_edit_sent_twice_is_stored_once(dataset):
    for _ in range(2):
        append_edit(dataset, DRAW, "me")
    assert edit_count(dataset) == 1
    assert heard(dataset) == [(1, 2, "Owl")]
    assert dataset.classes() == ["High", "Low", "Owl"]


def test_undo_appends(dataset):
    finish = Edit("finish", *CLIP, [Mark("Owl", 0, 10, False)])
    for edit in (DRAW, finish):
        append_edit(dataset, edit, "me")
    assert (heard(dataset), finished_clips(dataset)) == ([], {CLIP[:2]})
    append_edit(dataset, Edit("undo", *CLIP, undoes=finish.uid), "me")
    assert (heard(dataset), finished_clips(dataset)) == ([(1, 2, "Owl")], set())
    log = dataset.workspace.query("SELECT action FROM edits ORDER BY id")
    assert log == [("draw",), ("finish",), ("undo",)]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM edits",
        "UPDATE edits SET author = 'you'",
        "DELETE FROM labels",
        "UPDATE labels SET onset = 0",
    ],
)
def test_the_database_itself_refuses_to_change_the_log(dataset, statement):
    append_edit(dataset, DRAW, "me")
    with pytest.raises(sqlite3.IntegrityError):
        dataset.workspace.query(statement)


@pytest.mark.parametrize(
    "mark", [("Owl", 9, 11), ("Owl", 2, 1), (" ", 1, 2), ("Owl", float("nan"), 1)]
)
def test_a_mark_that_makes_no_sense_is_refused(dataset, mark):
    with pytest.raises(EarmarkError):
        append_edit(dataset, Edit("draw", *CLIP, [Mark(*mark, True)]), "me")
    assert edit_count(dataset) == 0


def test_a_migration_keeps_the_data_and_a_backup(dataset, workspace):
    append_edit(dataset, DRAW, "me")
    migrate(workspace.database, [*STEPS, "ALTER TABLE edits ADD COLUMN remark TEXT"])
    assert workspace.query("SELECT action, remark FROM edits") == [("draw", None)]
    with closing(sqlite3.connect(workspace.folder / f"earmark.v{len(STEPS)}.backup")) as backup:
        assert backup.execute("SELECT action FROM edits").fetchall() == [("draw",)]
    with pytest.raises(EarmarkError, match="newer Earmark"):
        Workspace()


def test_a_migration_that_fails_changes_nothing(dataset, workspace):
    with pytest.raises(sqlite3.OperationalError):
        migrate(workspace.database, [*STEPS, "DROP TABLE labels; NONSENSE"])
    assert workspace.query("PRAGMA user_version") == [(len(STEPS),)]
    assert stacked_labels(dataset)
