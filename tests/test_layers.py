import numpy as np
from helpers import events_of
from hypothesis import given
from hypothesis import strategies as st

from core.labels.frames import Targets
from core.labels.intervals import Intervals
from core.labels.layers import rejoined, stack
from core.labels.table import Label

NAN = np.nan
spans = st.tuples(st.integers(0, 20), st.integers(1, 8)).map(lambda x: (x[0], x[0] + x[1]))


def dog(onset, offset, present=True, kind="corrections", **more):
    return Label("a.wav", onset, offset, "Dog", present, kind=kind, **more)


def cells(intervals):
    return {cell for start, end in intervals for cell in range(start, end)}


def frames(labels, count=10, start=0):
    return Targets(labels, ["Dog"]).clip(start, count, 1)


@given(st.lists(spans), spans)
def test_intervals_behave_as_sets(added, asked):
    union = Intervals()
    for span in added:
        union.add(*span)
    assert cells(union) == cells(added)
    assert union.edges == sorted(set(union.edges))
    assert cells(union.gaps(*asked)) == cells([asked]) - cells(added)
    assert all(start < end for start, end in union.gaps(*asked))


@given(st.lists(st.tuples(spans, st.booleans())))
def test_the_latest_correction_wins_in_every_frame(marks):
    painted = np.full(30, NAN)
    for (onset, offset), present in marks:
        painted[onset:offset] = present
    stacked = stack([dog(*span, present)] for span, present in reversed(marks))
    np.testing.assert_array_equal(frames(stacked, 30)[0][:, 0], painted)


def test_a_correction_survives_a_model_that_sees_other_edges():
    relabelled = [dog(0.8, 3.3, kind="predictions"), dog(6, 7, kind="predictions")]
    assert events_of(stack([[dog(1, 3, False)], relabelled])) == [(6, 7, "Dog")]
    assert events_of(stack([[dog(1, 3)], relabelled])) == [(1, 3, "Dog"), (6, 7, "Dog")]


def test_finishing_a_clip_keeps_the_rest_of_a_long_event():
    stacked = stack([[dog(0, 10, False)], [dog(2, 13, kind="predictions")]])
    assert events_of(stacked) == [(10, 13, "Dog")]


def test_overlapping_truth_and_points_stay_as_given():
    truth = [dog(0, 5, kind="truth"), dog(1, 2, kind="truth"), dog(7, 7, kind="truth")]
    assert stack([[dog(8, 9, False)], truth])[1:] == truth


def test_present_absent_and_not_looked_at_are_three_states():
    values, tags = frames([dog(2, 4), dog(0, 6, False)])
    np.testing.assert_array_equal(values[:, 0], [0, 0, 1, 1, 0, 0, NAN, NAN, NAN, NAN])
    assert tags == [1]
    assert np.isnan(frames([dog(0, 6, False)])[1])
    assert frames([dog(0, 10, False)])[1] == [0]


def test_an_event_shorter_than_a_frame_gets_one():
    assert frames([dog(3.1, 3.2), dog(0, 10, False)])[0][:, 0].tolist() == [0] * 3 + [1] + [0] * 6


def test_a_tag_overrules_a_models_absence_and_keeps_its_events():
    tag = dog(0, 10, kind="truth", is_tag=True)
    model = [dog(0, 10, False, "predictions"), dog(1, 2, kind="predictions")]
    values, tags = frames(stack([[tag], model]))
    np.testing.assert_array_equal(values[:, 0], [NAN, 1, *[NAN] * 8])
    assert tags == [1]


def test_a_clip_heard_to_be_empty_overrules_its_recordings_tag():
    stacked = stack([[dog(0, 10, False)], [dog(0, 20, kind="truth", is_tag=True)]])
    assert frames(stacked)[1] == [0]
    assert frames(stacked, start=10)[1] == [1]


def test_an_event_that_is_confirmed_in_part_is_exported_whole():
    stacked = stack(
        [[dog(8, 10)], [dog(8, 13, kind="predictions"), dog(13, 15, kind="predictions")]]
    )
    assert events_of(rejoined(stacked)) == [(8, 13, "Dog"), (13, 15, "Dog")]


def test_a_tag_on_one_clip_says_nothing_of_the_next():
    guesses = [
        dog(0, 10, False, kind="predictions", is_tag=True),
        dog(10, 20, kind="predictions", is_tag=True),
    ]
    stacked = stack([[dog(0, 10, is_tag=True)], guesses])
    assert [(x.onset, x.present, x.kind) for x in stacked] == [
        (0, True, "corrections"),
        (10, True, "predictions"),
    ]
