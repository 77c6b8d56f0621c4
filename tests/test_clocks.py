"""Import of nodes and diaries, and the logic of activities on a clock."""

import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from homes import CLOCK, NODES, correct, imported, second, sound, write_node
from hypothesis import given
from hypothesis import strategies as st

from core.audio.coverage import NONE, Coverage
from core.audio.recording import Recording
from core.datasets.folds import choose_folds
from core.datasets.importing import import_dataset
from core.datasets.stamps import placed
from core.errors import EarmarkError
from core.labels.activities import on_wall_clock, stack_activities, wall_time
from core.labels.clock import stamp
from core.labels.diary import read_diary
from core.labels.table import Label
from core.recipes.exporting import export_labels
from core.workspace.activities import activities, coverage_of
from core.workspace.datasets import open_dataset
from core.workspace.migrations import STEPS, migrate
from core.workspace.store import Workspace


def at(text):
    return on_wall_clock(datetime.fromisoformat(text))


def write(path, seconds=2, channels=4):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, sound("absence", seconds, channels), 16_000)


@pytest.mark.parametrize(
    "path",
    [
        "20240131_080910.WAV",
        "a/SMM01234_20240131_080910.wav",
        "rec 2024-01-31 08.09.10.flac",
        "2024-01-31T08-09-10Z.wav",
        "20240131080910.wav",
        "2024-01-31/080910.wav",
        "2024/01/31/08h09m10s.wav",
    ],
)
def test_stamps_as_recorders_write_them(path):
    assert stamp(path) == at("2024-01-31 08:09:10")


@pytest.mark.parametrize(
    "path", ["clip_001.wav", "20241331_080910.wav", "20240131.wav", "1-100032-A-0.wav"]
)
def test_what_is_no_stamp(path):
    assert stamp(path) is None


@pytest.mark.parametrize(
    ("paths", "nodes"),
    [
        (["home/a/20240101_080000.wav", "home/b/20240101_080001.wav"], ["a", "b"]),
        (["a_20240101_080000.wav", "b_20240101_080000.wav"], ["a", "b"]),
        (["2024-01-01/a/20240101_080000.wav", "2024-01-01/b/20240101_080000.wav"], ["a", "b"]),
        (["card1/20240101_080000.wav", "card2/20240101_080100.wav"], ["recorder"] * 2),
        (["hall/20240101_080000.wav", "hall/20240102_080000.wav"], ["hall"] * 2),
    ],
)
def test_nodes_are_what_records_at_the_same_time(paths, nodes):
    assert [x.node for x in placed(Recording(path, 60, 16_000, 1) for path in paths)] == nodes


def test_jitter_in_stamps_goes_and_a_slow_clock_is_followed():
    """As on SINS's nodes 2, 6 and 8, whose stamps are whole seconds apart."""
    true = 0.3 + 61.58 * np.arange(60)
    names = (f"{wall_time(1e9 + round(start)):%Y%m%d_%H%M%S}.wav" for start in true)
    starts = [x.start - 1e9 for x in placed(Recording(name, 61.5, 16_000, 4) for name in names)]
    assert np.abs(np.round(true) - true).max() > 0.45
    assert np.abs(starts - true)[3:-3].max() < 0.3


def test_sins_as_it_is_downloaded(workspace, shared, tmp_path):
    shutil.copytree(shared / "reference/sins_annotation", tmp_path / "sins/annotation")
    calling, unusable = "20170130_125000_250", "20170130_225223_000"
    for node, time in [(1, calling), (2, calling), (2, unusable), (9, calling)]:
        write(tmp_path / f"sins/Original/audio/Node{node}/audio/Node{node}_{time}_audio.wav", 4)
    report = import_dataset(workspace, tmp_path / "sins", "sins")
    assert (report.layout, report.recordings) == ("SINS", 3)
    assert "other rooms: Node9" in " ".join(report.notes)
    dataset = open_dataset(workspace, "sins")
    assert dataset.recordings()[0][6:9] == ("Node1", "wall clock", at("2017-01-30 12:50:00.250"))
    hours = dict.fromkeys(dataset.classes(), 0)
    for label in activities(dataset):
        hours[label.name] += (label.offset - label.onset) / 3600
    assert len(hours) == 9
    assert [round(hours[x], 1) for x in ("absence", "social activity")] == [70.8, 5.0]
    cuts = [f"{wall_time(round(night)):%d %H:%M:%S}" for night in dataset.calendar().nights]
    assert cuts == ["31 05:27:23", "01 05:53:47", "02 05:37:00", "03 06:37:21", "04 10:07:42"]
    assert coverage_of(dataset).seconds == 4 + 1  # "dont use" starts a second into the last file
    with pytest.raises(EarmarkError, match="living_labels"):
        import_dataset(workspace, tmp_path / "sins", "x", tmp_path / "sins/annotation/labels.csv")


def test_dcase_2018_task_5_is_folded_by_session(workspace, tmp_path):
    rows = []
    for session, node, segment in np.ndindex(6, 2, 2):
        name = f"audio/DevNode{node + 1}_ex{session + 1}_{segment + 1}.wav"
        write(tmp_path / "task5" / name, 10, 1)
        rows.append(f"{name}\t{['absence', 'watching_tv'][session // 3]}\ts{session + 1}")
    (tmp_path / "task5/meta.txt").write_text("\n".join(rows))
    dataset = imported(workspace, tmp_path / "task5", "task5", None)
    assert {x.node for x in dataset.recordings()} == {"DevNode1", "DevNode2"}
    coverage = coverage_of(dataset)
    labels = coverage.per_clip(coverage.paint(activities(dataset), dataset.classes()))
    assert labels.tolist() == [0] * 6 + [1] * 6
    assert choose_folds(coverage, labels, [], 3)[0].tolist() == [0, 0, 1, 1, 2, 2] * 2


def test_days_are_cut_in_the_night_and_short_ends_join_their_neighbours():
    coverage = Coverage([(CLOCK, at("2024-03-01 23:00"), at("2024-03-05 09:00"))])
    folds, how = choose_folds(coverage, np.full(len(coverage.clips), NONE), [], 6)
    cuts = [
        f"{wall_time(coverage.clips[x + 1].onset):%d %H:%M}" for x in np.flatnonzero(np.diff(folds))
    ]
    assert (cuts, how) == (["03 04:00", "04 04:00"], "3 folds of whole days, cut in the night.")


def test_under_three_days_are_folded_by_spells_of_an_activity():
    coverage = Coverage([(CLOCK, at("2024-03-01 09:00"), at("2024-03-01 09:01:20"))])
    folds, how = choose_folds(coverage, np.array([0, 0, 1, 0, 1, 1, 0, 1]), [], 3)
    assert folds.tolist() == [0, 0, 0, 1, 1, 1, 2, 2] and "spells" in how


CLEAN = "Class;Start time;Stop time\ncooking;2017-01-30 23:40:00;2017-01-31 00:10:00\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Week\n\nACTIVITY,Start,End,Note\n cooking ,2017-01-30T23:40,2017-01-31T00:10,x\n,,,\n",
        "start\tstop\tlabel\r\n30.01.2017 23:40\t31.01.2017 00:10\tcooking\r\n",
        "Date,From,To,Activity\n1/30/2017,11:40 PM,12:10 AM,cooking\n",
        "Date;From;To;Activity\n30 Jan 2017;23:40;0:10;cooking\n",
    ],
)
def test_diaries_as_people_write_them(tmp_path, text):
    (tmp_path / "diary.csv").write_text(text)
    expected = Label(CLOCK, at("2017-01-30 23:40"), at("2017-01-31 00:10"), "cooking")
    assert read_diary(tmp_path / "diary.csv") == [expected]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a;01/02/2017 10:00;01/02/2017 11:00", "day or the month first"),
        ("a;40:26.4;41:00.0", "not a date with a time"),
        ("a;10:00;11:00", "not a date with a time"),
        ("a;2017-01-30;2017-01-31", "not a date with a time"),
        ("a;2017-01-30 11:00;2017-01-30 10:00", "before its start"),
        (";2017-01-30 10:00;2017-01-30 11:00", "no name"),
    ],
)
def test_a_doubtful_diary_is_refused_with_its_line(tmp_path, row, cause):
    (tmp_path / "diary.csv").write_text(f"Class;Start time;Stop time\n{row}")
    with pytest.raises(EarmarkError, match=f"line 2.*{cause}"):
        read_diary(tmp_path / "diary.csv")


def test_a_slip_in_a_time_is_not_taken_for_a_night(tmp_path):
    (tmp_path / "diary.csv").write_text("Date,From,To,Activity\n2017-01-31,20:50,20:10,working")
    with pytest.raises(EarmarkError, match=r"line 2.*before its start"):
        read_diary(tmp_path / "diary.csv")


def test_a_diary_needs_recordings_with_stamps(workspace, corpus, tmp_path):
    (tmp_path / "diary.csv").write_text(CLEAN)
    with pytest.raises(EarmarkError, match="no recording's name says when"):
        import_dataset(workspace, corpus, "tones", tmp_path / "diary.csv")


spells = st.tuples(st.integers(0, 30), st.integers(1, 15), st.sampled_from("abc"), st.booleans())


@given(st.lists(spells, max_size=8))
def test_each_second_has_the_top_activity_that_nothing_above_denies(rows):
    layers = [
        [Label(CLOCK, start, start + length, name, present)]
        for start, length, name, present in rows
    ]
    stacked = stack_activities(layers)
    assert all(a.offset <= b.onset for a, b in pairwise(stacked))
    for time, number in enumerate(Coverage([(CLOCK, 0, 45)]).paint(stacked, "abc")):
        here = [x for (x,) in layers if x.onset <= time < x.offset]
        left = (
            x.name
            for at, x in enumerate(here)
            if all(y.present for y in here[: at + 1] if y.name == x.name)
        )
        assert "abc "[number] == next(left, " ")


def test_clips_keep_within_stretches_and_take_the_activity_of_most_seconds():
    files = [(100.2, 12), (112.3, 12.9), (200, 10)]  # the first two all but touch
    coverage = Coverage.of(Recording("", n, 1, 1, session="s", start=start) for start, n in files)
    assert [x[1:] for x in coverage.clips] == [(100, 110), (110, 120), (120, 125), (200, 210)]
    assert coverage.follows.tolist() == [False, True, True, False]
    seconds = coverage.paint([Label("/s", 0, 114, "a"), Label("/s", 114, 204, "b")], "ab")
    assert coverage.per_clip(seconds).tolist() == [0, 1, 1, NONE]


def test_corrections_keep_their_place_and_are_exported(workspace, home_folder, tmp_path):
    root = shutil.copytree(home_folder, tmp_path / "home")
    dataset = imported(workspace, root, "home")
    assert sorted({x.node for x in dataset.recordings()}) == list(NODES)
    correct(dataset, "=eating", second(0, "cooking", 10), second(0, "cooking", 20))
    before = {x.path: x.start for x in dataset.recordings()}
    for late in (31, 62):  # which would otherwise steady the first file's stamp
        start = wall_time(second(0, "cooking")) + timedelta(seconds=late)
        write_node(root, "hall", start, sound("cooking"))
    assert "attic is missing" in " ".join(import_dataset(workspace, root, "home").notes)
    assert before.items() <= {x.path: x.start for x in dataset.recordings()}.items()

    export_labels(dataset, tmp_path / "diary.csv", "diary")
    assert "'=eating,2024-03-01 10:00:10.000" in (tmp_path / "diary.csv").read_text()
    assert [x[:4] for x in read_diary(tmp_path / "diary.csv")] == [
        x[:4] for x in activities(dataset)
    ]
    export_labels(dataset, tmp_path / "events.tsv")
    assert (
        "lounge/20240301_100000.wav\t10.0\t20.0\t=eating" in (tmp_path / "events.tsv").read_text()
    )


def test_labels_by_file_stand_in_for_a_diary(workspace, home_folder, tmp_path):
    (tmp_path / "labels.tsv").write_text("hall/20240301_100000.wav\t5\t20\tcooking\n")
    dataset = imported(workspace, home_folder, "home", tmp_path / "labels.tsv")
    assert [x[1:4] for x in activities(dataset)] == [
        (second(0, "cooking", 5), second(0, "cooking", 20), "cooking")
    ]


def test_a_workspace_from_before_clocks_opens_whole(tmp_path):
    migrate(tmp_path / "earmark.sqlite", STEPS[:1])
    with closing(sqlite3.connect(tmp_path / "earmark.sqlite")) as database, database:
        database.execute("INSERT INTO datasets VALUES (1, 'old', '/audio', 0)")
        database.execute("INSERT INTO recordings VALUES (1, 'a.wav', 9, 8000, 1, 'train', 'real')")
    dataset = open_dataset(Workspace(tmp_path), "old")
    assert dataset.recordings() == [
        Recording("a.wav", 9, 8000, 1, node="recorder", session="a.wav")
    ]
    assert not dataset.shares_clocks() and dataset.calendar() == ((), ())
