"""From frame scores to labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from core.labels.table import Label, Seconds


def stretches(active: np.ndarray) -> Iterator[tuple[int, int]]:
    """The first frame and the end of each run of True."""
    edges = np.flatnonzero(np.diff(active, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


@dataclass(frozen=True)
class Decoder:
    """A low threshold finds an event's edges, and a high one says whether to believe it.

    An event is a run of smoothed scores above `threshold` that reaches `peak_threshold`. Where a
    class's best score within `reach` frames is neither that high nor under `absent_threshold`, the
    model is in doubt about it.
    """

    classes: Sequence[str]
    frame_seconds: Seconds
    median_frames: int
    threshold: float
    peak_threshold: float
    absent_threshold: float
    reach: int

    def labels(self, timeline: str, scores: np.ndarray, seconds: Seconds) -> list[Label]:
        """The events in scores of (frames, classes), and the stretches that are surely absent.

        What is neither gets no row, so that a student learns nothing from the teacher's doubts.
        """

        def label(name: str, first: int, end: int, score: float | None = None) -> Label:
            onset, offset = (min(round(x * self.frame_seconds, 6), seconds) for x in (first, end))
            return Label(
                timeline, onset, offset, name, score is not None, False, score, "predictions"
            )

        smooth = median_filter(scores, (self.median_frames, 1), mode="nearest")
        peaks = maximum_filter1d(smooth, 2 * self.reach + 1, axis=0, mode="nearest")
        labels = []
        for name, score, peak in zip(self.classes, smooth.T, peaks.T, strict=True):
            sure = (peak < self.absent_threshold) | (peak > self.peak_threshold)
            for first, end in stretches(score > self.threshold):
                best = float(score[first:end].max())
                believed = best > self.peak_threshold
                sure[first:end] = believed
                if believed:
                    labels.append(label(name, first, end, round(best, 4)))
            labels += [label(name, first, end) for first, end in stretches(sure)]
        return [label for label in labels if label.offset > label.onset]
