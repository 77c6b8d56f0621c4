"""Reading the log of corrections: how far the work is, and who did what."""

from typing import Any, NamedTuple

from core.labels.table import Seconds
from core.workspace.corrections import MARKS, Mark
from core.workspace.datasets import Dataset

PAGE = 50
SPOT_CHECK = "spot check"  # the note on finishing a clip that was drawn at random
Place = tuple[str, Seconds]  # a clip, by its timeline and onset


def edit_count(dataset: Dataset) -> int:
    """Of those that say something of the labels, but for the blind test's."""
    statement = """SELECT count(*) FROM standing_edits WHERE dataset = ?1
        AND action NOT IN ('note', 'unsure', 'infer') AND NOT EXISTS
        (SELECT 1 FROM recordings WHERE dataset = ?1 AND path = timeline AND split = 'blind')"""
    return dataset.workspace.query(statement, dataset.id)[0][0]


def latest_number(dataset: Dataset) -> int:
    return dataset.workspace.query("SELECT coalesce(max(id), 0) FROM edits")[0][0]


def newest_by_clip(
    dataset: Dataset, column: str, actions: str, place: Place | None
) -> dict[Place, str]:
    rows = dataset.workspace.query(
        f"""SELECT timeline, onset, {column} FROM standing_edits WHERE dataset = ?
        AND action IN ({actions}) {"AND timeline = ? AND onset = ?" if place else ""}
        ORDER BY id""",
        dataset.id,
        *place or (),
    )
    return {(timeline, onset): value for timeline, onset, value in rows}


def clip_states(dataset: Dataset, place: Place | None = None) -> dict[Place, str]:
    """Either "finish" or "unsure", for the clips that have been heard through."""
    return newest_by_clip(dataset, "action", "'finish', 'unsure'", place)


def clip_notes(dataset: Dataset, place: Place | None = None) -> dict[Place, str]:
    return {
        at: note for at, note in newest_by_clip(dataset, "note", "'note'", place).items() if note
    }


class Finish(NamedTuple):
    place: Place
    number: int
    made: float
    is_check: bool


def finishes(dataset: Dataset) -> list[Finish]:
    """When each clip that is done was first finished, in that order."""
    rows = dataset.workspace.query(
        """SELECT timeline, onset, min(id), strftime('%s', created) + 0, note IS ?
        FROM standing_edits WHERE dataset = ? AND action = 'finish'
        GROUP BY timeline, onset ORDER BY min(id)""",
        SPOT_CHECK,
        dataset.id,
    )
    return [Finish((path, onset), *rest) for path, onset, *rest in rows]


def finished_clips(dataset: Dataset) -> set[Place]:
    return {place for place, state in clip_states(dataset).items() if state == "finish"}


def entries(dataset: Dataset, after: int, before: int, clip: tuple | None) -> list[dict[str, Any]]:
    """A page of the log between two numbers, newest first; of all clips, or of one."""
    keys = "number", "uid", "action", "timeline", "onset", "offset", "author", "tab", "note", "made"
    with dataset.workspace.connect() as database:
        rows = database.execute(
            f"""SELECT id, uid, action, timeline, onset, "offset", author, tab, note,
            strftime('%s', created) + 0,
            (SELECT id FROM edits AS old WHERE old.uid = coalesce(edits.undoes, edits.restores)),
            (SELECT action FROM edits AS undo WHERE undo.undoes = edits.uid)
            FROM edits WHERE dataset = ? AND id > ? AND id < ?
            {'AND timeline = ? AND "offset" > ? AND onset < ?' if clip else ""}
            ORDER BY id DESC LIMIT {PAGE}""",
            (dataset.id, after, before, *(clip or ())),
        ).fetchall()
        return [
            dict(zip([*keys, "refers", "undone"], row, strict=True))
            | {"marks": [Mark(*mark) for mark in database.execute(MARKS, row[:1])]}
            for row in rows
        ]
