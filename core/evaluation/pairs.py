"""Which events meet, found by sorting, so that a long recording costs no more than many clips."""

from collections.abc import Callable

import numpy as np

from core.evaluation.events import Events

GAP = 1  # seconds between groups on the axis, which is more than any collar

Place = Callable[[Events, np.ndarray], np.ndarray]


def one_axis(*tables: Events, by_class: bool) -> Place:
    """Lays the timelines, or each class of each, end to end. Returns what places times there."""
    span = max(table.offset.max(initial=0) for table in tables) + GAP
    lanes = max(table.name.max(initial=0) for table in tables) + 1
    return lambda x, times: (x.timeline * lanes + x.name if by_class else x.timeline) * span + times


def within(low: np.ndarray, high: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Index pairs (range, point) for each point with low <= point < high."""
    order = np.argsort(points)
    first, end = (np.searchsorted(points[order], edge) for edge in (low, high))
    counts = np.maximum(end - first, 0)
    ranges = np.repeat(np.arange(len(low)), counts)
    return ranges, order[np.arange(len(ranges)) + (first - counts.cumsum() + counts)[ranges]]


def overlaps(a: Events, b: Events, by_class: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row in a, the row in b and the seconds shared, for each pair that overlaps."""
    place = one_axis(a, b, by_class=by_class)
    a_on, a_off, b_on, b_off = (place(x, edge) for x in (a, b) for edge in (x.onset, x.offset))
    a_first, b_second = within(a_on, a_off, b_on)
    b_first, a_second = within(np.nextafter(b_on, np.inf), b_off, a_on)
    i, j = np.concatenate([a_first, a_second]), np.concatenate([b_second, b_first])
    return i, j, np.minimum(a.offset[i], b.offset[j]) - np.maximum(a.onset[i], b.onset[j])


def share(seconds: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Rounded, so that a share of exactly one half is not lost to floating point."""
    return (seconds / np.maximum(lengths, 1e-12)).round(9)


def covered_share(events: Events, cover: Events) -> np.ndarray:
    """How much of each event lies under those of its class in `cover`."""
    rows, _, seconds = overlaps(events, cover, by_class=True)
    return share(np.bincount(rows, seconds, len(events)), events.length)


def merged(events: Events) -> Events:
    """Join the events of one class that overlap."""
    place = one_axis(events, by_class=True)
    events = events[np.argsort(place(events, events.onset))]
    reach = np.r_[-np.inf, np.maximum.accumulate(place(events, events.offset))[:-1]]
    starts = np.flatnonzero(place(events, events.onset) >= reach)
    first = events[starts]
    return Events(
        first.timeline, first.onset, np.maximum.reduceat(events.offset, starts), first.name
    )
