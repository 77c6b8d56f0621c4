"""Sharpen an event's edges by the level of its audio, given for moments of 50 ms."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import binary_closing, maximum_filter1d

# An event sounds where its level is this share of the way from the noise to the nearest peak.
AUDIBLE_SHARE, LEAST_RISE_DB = 0.3, 6
PAUSE, SHORTEST, NEAR = 7, 2, 20  # in moments


def stretches(active: np.ndarray, start: int = 0) -> Iterator[tuple[int, int]]:
    """The first frame and the end of each run of True."""
    edges = (start + np.flatnonzero(np.diff(active, prepend=False, append=False))).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def audible(levels: np.ndarray, first: int, end: int) -> Iterator[tuple[int, int]]:
    """The moments of an event in which there is something to hear. A window scores as soon as it
    touches a sound, so without this each event would start early and end late."""
    floor = np.quantile(levels[max(0, first - 2 * NEAR) : end + 2 * NEAR], 0.1)
    rise = levels[first:end] - floor
    if rise.max(initial=0) < LEAST_RISE_DB:
        yield first, end
        return
    peaks = maximum_filter1d(rise, 2 * NEAR + 1).clip(min=LEAST_RISE_DB)
    loud = binary_closing(np.pad(rise > AUDIBLE_SHARE * peaks, PAUSE), np.ones(PAUSE))
    spans = stretches(loud[PAUSE:-PAUSE], first)
    yield from (span for span in spans if span[1] - span[0] >= SHORTEST)
