"""Hits and false alarms at every threshold at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.evaluation.events import Events
from core.evaluation.pairs import overlaps, share

CROSS_TRIGGER = 0.3  # the share of a false detection that another class must cover


@dataclass(frozen=True)
class Detections(Events):
    """Each exists at the thresholds t with low < t <= high."""

    low: np.ndarray
    high: np.ndarray


class Sweep(NamedTuple):
    """One class's counts, for each threshold at which a detection begins to exist."""

    hits: np.ndarray
    false: np.ndarray
    crossed: np.ndarray  # cross-triggers per hour of another class's truth, averaged over those


def from_operating_points(estimates: Sequence[Events]) -> Detections:
    high = np.repeat(np.arange(len(estimates), dtype=float), [len(each) for each in estimates])
    return Detections(**vars(Events.joined(estimates)), low=high - 1, high=high)


def run_starts(scores: np.ndarray, longest: int) -> np.ndarray:
    """For each frame, where the run of scores that are at least as high as its own starts."""
    lowest = [scores]  # of the 1, 2, 4, … scores that end at each frame
    while 2 ** len(lowest) <= longest:
        lowest.append(np.minimum(lowest[-1], np.roll(lowest[-1], 2 ** (len(lowest) - 1))))
    starts = np.arange(len(scores))
    while lowest:
        reaches = (lowest.pop()[starts - 1] >= scores) & (scores > -np.inf)
        starts -= 2 ** len(lowest) * reaches
    return starts


def from_scores(
    name: int, scores: Mapping[int, np.ndarray], edges: Mapping[int, np.ndarray]
) -> Detections:
    """Every run that one class's frame scores make at some threshold, by timeline.

    `edges` has the times of a timeline's frames, one more than there are scores.
    """
    # One array for all, with a wall between timelines that no run gets past.
    wall = np.array([-np.inf])
    joined = np.concatenate([wall, *(part for each in scores.values() for part in (each, wall))])
    times = np.concatenate([[0], *(edges[number] for number in scores)]).round(6)
    sizes = [len(column) + 1 for column in scores.values()]
    timelines, longest = np.repeat([0, *scores], [1, *sizes]), max(sizes, default=1)
    first, end = run_starts(joined, longest), len(joined) - run_starts(joined[::-1], longest)[::-1]
    frames = np.flatnonzero(joined > -np.inf)
    frames = frames[np.unique(first[frames] * len(joined) + end[frames], return_index=True)[1]]
    first, end = first[frames], end[frames]
    levels = np.maximum(joined[first - 1], joined[end]), joined[frames]
    runs = Detections(timelines[first], times[first], times[end], np.full(len(end), name), *levels)
    return runs[runs.length > 0]


def hit_changes(
    lengths: np.ndarray,
    events: np.ndarray,
    steps: np.ndarray,
    seconds: np.ndarray,
    criterion: float,
) -> tuple[np.ndarray, np.ndarray]:
    """From the seconds by which true events' cover changes at some steps of the sweep: those steps,
    and +1 where an event becomes covered enough or −1 where it ceases to be."""
    order = np.argsort(events * (steps.max(initial=0) + 1) + steps)
    # An event's changes add up to nothing, so one running sum serves for all of them.
    hit = share(seconds[order].cumsum(), lengths[events[order]]) >= criterion
    return steps[order], np.diff(hit.astype(int), prepend=0)


def sweep(truth: Events, name: int, found: Detections, criteria: Sequence[float]) -> list[Sweep]:
    """For each criterion, one class's counts as the threshold falls. `truth` must be merged."""
    hours = np.bincount(truth.name, truth.length) / 3600
    others = np.flatnonzero((hours > 0) & (np.arange(len(hours)) != name))
    rows, events, seconds = overlaps(found, truth, by_class=False)
    under = np.bincount(rows * len(hours) + truth.name[events], seconds, len(found) * len(hours))
    under = share(under.reshape(-1, len(hours)), found.length[:, None])
    crossed = (under[:, others] >= CROSS_TRIGGER) @ (1 / hours[others]) / max(1, len(others))

    thresholds = np.unique(-found.high)
    begins, ends = (np.searchsorted(thresholds, -level) for level in (found.high, found.low))

    def running(steps: np.ndarray, changes: np.ndarray) -> np.ndarray:
        return np.bincount(steps, changes, len(thresholds) + 1).cumsum()[:-1].round(9)

    sweeps = []
    for criterion in criteria:
        false = under[:, name] < criterion
        pairs = ~false[rows] & (truth.name[events] == name)
        steps = np.r_[begins[rows[pairs]], ends[rows[pairs]]]
        cover = np.tile(events[pairs], 2), steps, np.r_[seconds[pairs], -seconds[pairs]]
        counts = (running(np.r_[begins, ends], np.r_[x, -x]) for x in (false * 1, false * crossed))
        sweeps.append(Sweep(running(*hit_changes(truth.length, *cover, criterion)), *counts))
    return sweeps
