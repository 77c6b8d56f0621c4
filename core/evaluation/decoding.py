"""From frame scores to labels."""

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from core.labels.table import Label, Seconds

SHORTEST_MEDIAN, LONGEST_MEDIAN = 3, 25  # frames


def stretches(active: np.ndarray, start: int = 0) -> Iterator[tuple[int, int]]:
    """The first frame and the end of each run of True."""
    edges = (start + np.flatnonzero(np.diff(active, prepend=False, append=False))).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def typical_lengths(labels: Iterable[Label], classes: Sequence[str]) -> dict[str, Seconds]:
    """The median length of each class's events, or 0 where it has only tags."""
    lengths: dict[str, list[Seconds]] = {name: [] for name in classes}
    for label in labels:
        if label.is_event and label.kind != "predictions" and label.name in lengths:
            lengths[label.name].append(label.offset - label.onset)
    return {name: statistics.median(values or [0]) for name, values in lengths.items()}


@dataclass(frozen=True)
class Decoder:
    """A low threshold finds an event's edges, and a high one says whether to believe it.

    Scores are smoothed over `median_share` of their class's typical length. A run of them above
    `threshold` is believed if it reaches `peak_threshold`, and is split where it falls under
    `dip_share` of the peaks on both sides: an echo only half fills the pause between two barks.
    """

    lengths: Mapping[str, Seconds]
    frame_seconds: Seconds
    median_share: float
    threshold: float
    peak_threshold: float
    dip_share: float
    absent_threshold: float
    reach: int

    def labels(self, timeline: str, scores: np.ndarray, seconds: Seconds) -> list[Label]:
        """The events in scores of (frames, classes), and the stretches that the model is sure of.

        What is neither gets no row, so that a student learns nothing from the teacher's doubts.
        """
        labels = []
        for (name, length), column in zip(self.lengths.items(), scores.T, strict=True):
            size = int(self.median_share * length / self.frame_seconds) // 2 * 2 + 1
            size = min(max(size, SHORTEST_MEDIAN), LONGEST_MEDIAN)
            for first, end, score in self.spans(median_filter(column, size, mode="nearest")):
                times = (min(round(x * self.frame_seconds, 6), seconds) for x in (first, end))
                onset, offset = times
                if offset > onset:
                    span = timeline, onset, offset, name
                    labels.append(Label(*span, score is not None, score=score, kind="predictions"))
        return labels

    def spans(self, scores: np.ndarray) -> Iterator[tuple[int, int, float | None]]:
        """One class's events with their best score, then its sure stretches with None."""
        nearby = maximum_filter1d(scores, 2 * self.reach + 1, mode="nearest")
        sure = (nearby < self.absent_threshold) | (nearby > self.peak_threshold)
        for first, end in stretches(scores > self.threshold):
            run = scores[first:end]
            sure[first:end] = believed = run.max() > self.peak_threshold
            if believed:
                peaks = np.minimum(*(np.maximum.accumulate(run[::way])[::way] for way in (1, -1)))
                for onset, offset in stretches(run >= self.dip_share * peaks, first):
                    yield onset, offset, round(float(scores[onset:offset].max()), 4)
        for first, end in stretches(sure):
            yield first, end, None
