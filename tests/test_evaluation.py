import json
import shutil

import numpy as np
import pytest
from helpers import events_of
from hypothesis import given
from hypothesis import strategies as st

from core.errors import EarmarkError
from core.evaluation.confusion import confusion
from core.evaluation.decoding import Decoder, stretches
from core.evaluation.domain_gap import compact, probe, silhouette
from core.evaluation.events import event_table
from core.evaluation.metrics import all_counts, event_counts, f1_scores, segment_counts
from core.evaluation.pairs import overlaps
from core.evaluation.psds import psds
from core.evaluation.sweep import from_operating_points, from_scores
from core.evaluation.tagging import tag_scores
from core.labels.table import Label
from core.recipes.scoring import score_files

events = st.lists(
    st.tuples(st.integers(0, 30), st.integers(1, 15), st.sampled_from("AB")).map(
        lambda x: (x[0] / 8, (x[0] + x[1]) / 8, x[2])
    ),
    max_size=8,
)


def table(*rows):
    return event_table((Label("a.wav", *row) for row in rows), {"a.wav": 0}, {"A": 0, "B": 1})


@pytest.mark.parametrize(
    ("found", "hits"), [((1.15, 6.9), 1), ((1.25, 6), 0), ((1, 7.1), 0), ((0.85, 5.1), 1)]
)
def test_the_collars_are_200_ms_and_a_fifth_of_the_length(found, hits):
    assert event_counts(table((1, 6, "A")), table((*found, "A"))).hits[0] == hits


def test_matching_is_maximal_not_greedy():
    truth, found = table((1, 2, "A"), (1.3, 2.3, "A")), table((1.15, 2.15, "A"), (0.9, 1.9, "A"))
    assert event_counts(truth, found).hits[0] == 2


def test_a_class_that_is_never_predicted_scores_zero_and_counts():
    found = (0, 1, "A"), (2, 3, "A")
    scores = f1_scores(all_counts(table(*found, (4, 7, "B")), table(*found)))
    assert scores == pytest.approx(
        {
            "event_f1": 0.5,
            "event_f1_micro": 4 / 5,
            "segment_f1": 0.5,
            "segment_f1_micro": 4 / 7,
            "intersection_f1": 0.5,
        }
    )


@given(events, events)
def test_overlaps_and_segments_agree_with_counting_them_all(a, b):
    pairs = {
        (i, j, min(x[1], y[1]) - max(x[0], y[0]))
        for i, x in enumerate(a)
        for j, y in enumerate(b)
        if x[2] == y[2] and min(x[1], y[1]) > max(x[0], y[0])
    }
    assert sorted(zip(*overlaps(table(*a), table(*b), True), strict=True)) == sorted(pairs)
    true, found = (
        {(name, s) for on, off, name in rows for s in range(int(on), int(np.ceil(off)))}
        for rows in (a, b)
    )
    counts = [column.sum() for column in segment_counts(table(*a), table(*b))]
    assert counts == [len(true & found), len(true), len(found)]
    assert all(0 <= score <= 1 for score in f1_scores(all_counts(table(*a), table(*b))).values())


def test_confusion_has_hits_mix_ups_missed_and_spurious():
    truth = table((0, 1, "A"), (2, 3, "A"), (4, 5, "B"))
    found = table((0, 1, "A"), (2, 3, "B"), (7, 8, "A"))
    assert confusion(truth, found, 2).tolist() == [[1, 1, 0], [0, 0, 1], [1, 0, 0]]


@given(events, events)
def test_confusion_counts_each_event_once_and_agrees_with_f1(a, b):
    counts = ([*column, 0][:2] for column in event_counts(table(*a), table(*b)))
    matrix = confusion(table(*a), table(*b), 2)
    sums = matrix.diagonal(), matrix.sum(1), matrix.sum(0)
    assert [column[:2].tolist() for column in sums] == list(counts)


def test_psds_is_the_area_under_the_staircase():
    # Half the events with no false alarm, and all of them from 40 false alarms an hour on.
    truth = table((0, 1, "A"), (2, 3, "A"))
    estimates = [table((0, 1, "A")), table((0, 1, "A"), (2, 3, "A"), (5, 6, "A"))]
    scores, curves = psds(truth, "AB", lambda name: from_operating_points(estimates), 1 / 40)
    assert scores["psds1"] == pytest.approx(0.5 * 0.4 + 0.6)
    assert curves["psds1"][39:41] == [0.5, 1]
    assert {*curves["precision_recall"]["A"]["precision"]} == {1, 0.6667}


recordings = st.lists(st.lists(st.integers(0, 5), min_size=1, max_size=40), min_size=1, max_size=3)


@given(recordings, events)
def test_psds_from_frame_scores_is_psds_from_every_threshold(scores, true):
    """The true events overlap each other as they please."""
    frames = {number: np.array(values) / 5 for number, values in enumerate(scores)}
    estimates = [
        event_table(
            [
                Label(number, first / 8, end / 8, "A")
                for number, values in frames.items()
                for first, end in stretches(values >= threshold / 5)
            ],
            {0: 0, 1: 1, 2: 2},
            {"A": 0},
        )
        for threshold in range(6)
    ]
    edges = {number: np.arange(len(values) + 1) / 8 for number, values in frames.items()}
    truth = table(*true)
    exact = psds(truth, "AB", lambda name: from_scores(name, frames, edges), 0.1)
    assert exact == psds(truth, "AB", lambda name: from_operating_points(estimates), 0.1)


def test_a_folder_of_frame_scores_is_scored_exactly(tmp_path):
    """As above: the second event comes only after a false alarm, in 90 s of audio."""
    (tmp_path / "truth.csv").write_text("a.wav,0,1,Running_water\na.wav,4,5,Running_water\n")
    (tmp_path / "seconds.csv").write_text("filename,duration\na.wav,90\n")
    (tmp_path / "scores").mkdir()
    rows = "0;1;0,9\n1;2;0\n2;3;0,50001\n3;4;0\n4;5;0,5\n5;90;0\n"
    (tmp_path / "scores/a.tsv").write_text(f"Onset;Offset;running water\n{rows}")
    files = tmp_path / "truth.csv", tmp_path / "scores", tmp_path / "seconds.csv"
    assert score_files(*files)["psds1"] == pytest.approx(0.5 * 0.4 + 0.6)
    (tmp_path / "seconds.csv").write_text("filename,duration\na.wav,90\nb.wav,5\n")
    with pytest.raises(EarmarkError, match=r"no scores for 1 recording, such as b\.wav"):
        score_files(*files)
    (tmp_path / "scores/a.tsv").write_text("onset,offset,Dog\n0,1,0.5\n1,2,\n")
    with pytest.raises(EarmarkError, match=r"a\.tsv, line 3"):
        score_files(*files)


def test_tagging_by_hand():
    present = {"a": True, "b": False, "c": True, "d": False}
    truth = [Label(file, 0, 1, "A", value) for file, value in present.items()]
    scores = {"a": [0.9], "b": [0.8], "c": [0.4], "d": [0.1]}
    result = tag_scores([*truth, Label("a", 0, 1, "Unknown")], scores, ["A"])
    assert result["tag_f1"] == {"A": 0.5, "Unknown": 0}
    assert result["tag_map"] == pytest.approx({"A": (1 + 2 / 3) / 2, "Unknown": 0})


def test_scores_match_the_official_tools_on_desed(shared, tmp_path):
    folder = shared / "reference/desed"
    expected = json.loads((folder / "expected.json").read_text())
    truth, durations = folder / "validation.tsv", folder / "validation_durations.tsv"
    shutil.unpack_archive(folder / "student_operating_points.tar.xz", tmp_path / "points")
    scores = score_files(truth, folder / "student_predictions0.5.csv", durations)
    scores |= score_files(truth, tmp_path / "points", durations)
    official = {name: expected[name] for name in ("psds1", "psds2")}
    official["intersection_f1"] = expected["intersection_based"]["macro_f1"]
    for unit in ("event", "segment"):
        official[f"{unit}_f1"] = expected[f"{unit}_based"]["macro"]["f1"]
        official[f"{unit}_f1_micro"] = expected[f"{unit}_based"]["micro"]["f1"]
    assert {name: scores[name] for name in official} == pytest.approx(official, abs=1e-4)


def test_the_silhouette_by_hand():
    # The outer points have a = 1 and b = 4.5, the inner ones a = 1 and b = 3.5.
    points, is_real = np.array([[0], [1], [4], [5]]), np.array([0, 0, 1, 1])
    assert silhouette(points, is_real) == pytest.approx((3.5 / 4.5 + 2.5 / 3.5) / 2)


def test_a_probe_finds_a_gap_that_the_silhouette_does_not_and_none_where_there_is_none():
    embeddings, is_real = np.random.default_rng(0).normal(size=(400, 30)), np.arange(400) < 200
    names = list(map(str, range(400)))
    assert (probe(embeddings, is_real, names) == is_real).mean() < 0.58
    embeddings[:, 0] = 0.1 * is_real
    assert (probe(embeddings, is_real, names) == is_real).all()
    assert abs(silhouette(embeddings, is_real)) < 0.01
    wide = embeddings[::20]
    assert silhouette(compact(wide), is_real[::20]) == pytest.approx(
        silhouette(wide, is_real[::20]), abs=1e-6
    )


def decode(seconds, median_share=0, **scores):
    """Each score lasts two frames, a second in all, which the shortest median leaves as it is."""
    decoder = Decoder(dict.fromkeys(scores, 4), 0.5, median_share, 0.3, 0.7, 0.7, 0.2, reach=99)
    return decoder.labels("a.wav", np.array([*scores.values()]).T.repeat(2, axis=0), seconds)


def test_decoding_keeps_sure_events_and_says_nothing_of_doubts():
    sure, unsure = [0, 0.4, 0.9, 0.4, 0, 0.5, 0, 0.8], [0, 0.5, 0.5, 0, 0, 0, 0, 0]
    labels = decode(7.5, Sure=sure, Unsure=unsure, Absent=[0.1] * 8)
    assert events_of(labels) == [(1, 4, "Sure"), (7, 7.5, "Sure")]
    covered = [(x.name, x.onset, x.offset) for x in labels if not x.present]
    assert covered == [("Sure", 0, 5), ("Sure", 6, 7.5), ("Absent", 0, 7.5)]


def test_a_deep_dip_splits_an_event_unless_its_class_is_long():
    scores = [0.9, 0.9, 0.5, 0.9, 0.8, 0.9]
    assert events_of(decode(6, A=scores)) == [(0, 2, "A"), (3, 6, "A")]
    assert events_of(decode(6, median_share=0.5, A=scores)) == [(0, 6, "A")]
