"""Which events meet, found by sorting, so that a long recording costs no more than many clips."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

SAME_CLASS = ("timeline", "name")


def groups(a: pd.DataFrame, b: pd.DataFrame, by: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """A number for each row of both tables, equal where the rows agree in `by`."""
    numbers = pd.concat([a, b]).groupby(list(by), sort=False).ngroup().to_numpy()
    return numbers[: len(a)], numbers[len(a) :]


def within(
    group: np.ndarray, low: np.ndarray, high: np.ndarray, point_group: np.ndarray, at: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Index pairs (range, point) for each point with low <= at < high in the same group."""
    keys = point_group + 1j * at  # complex numbers sort by group, then by time
    order = np.argsort(keys)
    first, end = (np.searchsorted(keys[order], group + 1j * edge) for edge in (low, high))
    counts = np.maximum(end - first, 0)
    ranges = np.repeat(np.arange(len(group)), counts)
    return ranges, order[np.arange(len(ranges)) + (first - counts.cumsum() + counts)[ranges]]


def overlaps(
    a: pd.DataFrame, b: pd.DataFrame, by: Sequence[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The row in a, the row in b and the seconds shared, for each pair that overlaps."""
    a_group, b_group = groups(a, b, by)
    a_on, a_off, b_on, b_off = (t[edge].to_numpy() for t in (a, b) for edge in ("onset", "offset"))
    a_first, b_second = within(a_group, a_on, a_off, b_group, b_on)
    b_first, a_second = within(b_group, np.nextafter(b_on, np.inf), b_off, a_group, a_on)
    i, j = np.concatenate([a_first, a_second]), np.concatenate([b_second, b_first])
    return i, j, np.minimum(a_off[i], b_off[j]) - np.maximum(a_on[i], b_on[j])


def covered_share(
    events: pd.DataFrame, cover: pd.DataFrame, by: Sequence[str] = SAME_CLASS
) -> np.ndarray:
    """How much of each event lies under `cover`."""
    rows, _, seconds = overlaps(events, cover, by)
    lengths = np.maximum((events.offset - events.onset).to_numpy(), 1e-12)
    # Rounded, so that a share of exactly one half is not lost to floating point.
    return (np.bincount(rows, seconds, len(events)) / lengths).round(9)


def merged(events: pd.DataFrame) -> pd.DataFrame:
    """Join the events of one class that overlap."""
    events = events.sort_values([*SAME_CLASS, "onset"], ignore_index=True)
    group = events.groupby(list(SAME_CLASS)).ngroup()
    reach = events.offset.groupby(group).cummax().groupby(group).shift()
    return events.groupby((~(events.onset < reach)).cumsum(), as_index=False).agg(
        {"timeline": "first", "onset": "min", "offset": "max", "name": "first"}
    )[["timeline", "onset", "offset", "name"]]
