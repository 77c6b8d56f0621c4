"""Which clips are scored together, and so never learnt from together."""

from collections.abc import Sequence

import numpy as np

from core.audio.coverage import NONE, Coverage
from core.labels.activities import DAY, NIGHT, WALL, clock_of
from core.progress import counted

FEWEST = 3  # one to score, one to pseudo-label, and one for the forest


def days_of(times: np.ndarray, nights: Sequence[float]) -> np.ndarray:
    """Numbered from 0. Unless the nights are known, a day begins at four in the morning, and a
    first or last day with under half the usual audio joins its neighbour."""
    days = np.searchsorted(nights, times, "right") if nights else (times - NIGHT) // DAY
    _, days, sizes = np.unique(days, return_inverse=True, return_counts=True)
    first, last = (not nights and size < np.median(sizes) / 2 for size in sizes[[0, -1]])
    if len(sizes) - first - last < FEWEST:
        return days
    return days.clip(first, len(sizes) - 1 - last) - first


def choose_folds(
    coverage: Coverage, labels: np.ndarray, nights: Sequence[float], most: int
) -> tuple[np.ndarray, str]:
    """Each clip's fold, given its activity if that is known, and in words how they were cut."""
    clocks, sessions = np.unique([clip.timeline for clip in coverage.clips], return_inverse=True)
    if list(clocks) == [clock_of(WALL)]:
        days = days_of(np.array([clip.onset for clip in coverage.clips]), nights)
        if days.max() + 1 >= FEWEST:
            return (
                days % most,
                f"{counted(min(most, days.max() + 1), 'fold')} of whole days, cut in the night.",
            )
    how = "whole sessions."
    if len(clocks) < FEWEST:
        changes = np.r_[True, labels[1:] != labels[:-1]] | ~coverage.follows
        sessions = changes.cumsum() - 1
        how = "whole spells of an activity. Three days of audio would give fairer folds, by day."
    # Dealt in the order of their activities, so that each fold gets its share of each.
    activity = np.full(sessions.max() + 1, NONE)
    np.maximum.at(activity, sessions, labels)
    folds = np.argsort(np.argsort(activity, kind="stable"))[sessions] % most
    return folds, f"{counted(folds.max() + 1, 'fold')} of {how}"
