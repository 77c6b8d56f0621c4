"""The DCASE F1 scores."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.evaluation.events import Events
from core.evaluation.pairs import covered_share, merged, one_axis, within

COLLAR = 0.2  # seconds
OFFSET_SHARE = 0.2  # of the true event's length
INTERSECTION = 0.5  # the share of a detection, and of a true event, that must be covered


class Counts(NamedTuple):
    """By the number of the class. One that is neither true nor found has no F1."""

    hits: np.ndarray
    true: np.ndarray
    found: np.ndarray

    @property
    def f1(self) -> dict[int, float]:
        total = self.true + self.found
        return {int(x): float(2 * self.hits[x] / total[x]) for x in np.flatnonzero(total)}

    @property
    def macro(self) -> float:
        return sum(self.f1.values()) / max(1, len(self.f1))

    @property
    def micro(self) -> float:
        return float(2 * self.hits.sum() / max(1, self.true.sum() + self.found.sum()))


def tally(*names: np.ndarray, weights: tuple[np.ndarray | None, ...] = (None,) * 3) -> Counts:
    """From the classes of the hits, of the true and of the found."""
    size = max(some.max(initial=0) for some in names) + 1
    return Counts(*(np.bincount(*pair, size) for pair in zip(names, weights, strict=True)))


def match_events(truth: Events, estimate: Events, by_class: bool) -> np.ndarray:
    """For each true event, the row of the estimate that a maximum matching gives it, or -1."""
    from scipy.sparse import csr_array  # slow to load, and PSDS needs none of it
    from scipy.sparse.csgraph import maximum_bipartite_matching

    place = one_axis(truth, estimate, by_class=by_class)
    onsets = place(truth, truth.onset)
    rows, columns = within(
        onsets - 2 * COLLAR, onsets + 2 * COLLAR, place(estimate, estimate.onset)
    )
    true, found = truth[rows], estimate[columns]
    fits = np.abs(true.onset - found.onset) <= COLLAR
    fits &= np.abs(true.offset - found.offset) <= np.maximum(COLLAR, OFFSET_SHARE * true.length)
    graph = csr_array(
        (np.ones(fits.sum()), (rows[fits], columns[fits])), shape=(len(truth), len(estimate))
    )
    return maximum_bipartite_matching(graph, perm_type="column")


def event_counts(truth: Events, estimate: Events) -> Counts:
    matched = match_events(truth, estimate, by_class=True) >= 0
    return tally(truth.name[matched], truth.name, estimate.name)


def segment_counts(truth: Events, estimate: Events) -> Counts:
    """Counts of one-second cells; an event covers every cell that it touches."""
    true, found = (
        merged(replace(events, onset=np.floor(events.onset), offset=np.ceil(events.offset)))
        for events in (truth, estimate)
    )
    hits = (true.length * covered_share(true, found)).round()
    return tally(true.name, true.name, found.name, weights=(hits, true.length, found.length))


def intersection_counts(truth: Events, estimate: Events) -> Counts:
    truth = merged(truth)
    passes = covered_share(estimate, truth) >= INTERSECTION
    detected = truth.name[covered_share(truth, estimate[passes]) >= INTERSECTION]
    return tally(detected, truth.name, np.r_[detected, estimate.name[~passes]])


def all_counts(truth: Events, estimate: Events) -> dict[str, Counts]:
    return {
        "event_f1": event_counts(truth, estimate),
        "segment_f1": segment_counts(truth, estimate),
        "intersection_f1": intersection_counts(truth, estimate),
    }


def f1_scores(counts: Mapping[str, Counts]) -> dict[str, float]:
    return {
        "event_f1": counts["event_f1"].macro,
        "event_f1_micro": counts["event_f1"].micro,
        "segment_f1": counts["segment_f1"].macro,
        "segment_f1_micro": counts["segment_f1"].micro,
        "intersection_f1": counts["intersection_f1"].macro,
    }
