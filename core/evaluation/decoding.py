"""From frame scores to labels."""

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from core.audio.edges import stretches
from core.labels.table import Label, Seconds

SHORTEST_MEDIAN, LONGEST_MEDIAN = 3, 25  # frames


def typical_lengths(labels: Iterable[Label], classes: Sequence[str]) -> dict[str, Seconds]:
    """The median length of each class's events, or 0 where it has only tags."""
    lengths: dict[str, list[Seconds]] = {name: [] for name in classes}
    for label in labels:
        if label.is_event and not label.is_guess and label.name in lengths:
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
    median_frames: int = 0  # one length for all classes, in place of `median_share`

    def median_size(self, name: str) -> int:
        size = int(self.median_share * self.lengths[name] / self.frame_seconds)
        return (self.median_frames or min(max(size, SHORTEST_MEDIAN), LONGEST_MEDIAN)) // 2 * 2 + 1

    def smoothed(self, scores: np.ndarray, name: str) -> np.ndarray:
        return median_filter(scores, self.median_size(name), mode="nearest")

    def labels(self, timeline: str, scores: np.ndarray, seconds: Seconds) -> list[Label]:
        """The events in scores of (frames, classes), and the stretches that the model is sure of.

        What is neither gets no row, so that a student learns nothing from the teacher's doubts.
        """
        labels = self.events(timeline, scores, seconds)
        for name, column in zip(self.lengths, scores.T, strict=True):
            for first, end in self.sure_stretches(self.smoothed(column, name)):
                labels += self.label(timeline, name, first, end, seconds, None)
        return labels

    def events(self, timeline: str, scores: np.ndarray, seconds: Seconds) -> list[Label]:
        events, names = [], list(self.lengths)
        for index in np.flatnonzero(scores.max(axis=0) > self.peak_threshold):
            column = self.smoothed(scores[:, index], names[index])
            for first, end in self.event_stretches(column):
                score = round(float(column[first:end].max()), 4)
                events += self.label(timeline, names[index], first, end, seconds, score)
        return events

    def event_stretches(self, scores: np.ndarray) -> Iterator[tuple[int, int]]:
        for first, end in stretches(scores > self.threshold):
            if (run := scores[first:end]).max() > self.peak_threshold:
                peaks = np.minimum(*(np.maximum.accumulate(run[::way])[::way] for way in (1, -1)))
                yield from stretches(run >= self.dip_share * peaks, first)

    def sure_stretches(self, scores: np.ndarray) -> Iterator[tuple[int, int]]:
        nearby = maximum_filter1d(scores, 2 * self.reach + 1, mode="nearest")
        sure = (nearby < self.absent_threshold) | (nearby > self.peak_threshold)
        for first, end in stretches(scores > self.threshold):
            sure[first:end] = scores[first:end].max() > self.peak_threshold
        return stretches(sure)

    def label(
        self, timeline: str, name: str, first: int, end: int, seconds: Seconds, score: float | None
    ) -> list[Label]:
        """An event, or without a score an absence; or nothing, past the end of the recording."""
        onset, offset = (min(round(x * self.frame_seconds, 6), seconds) for x in (first, end))
        label = Label(timeline, onset, offset, name, score is not None, False, score, "predictions")
        return [label] if offset > onset else []
