"""The one conversion from labels to training targets."""

from collections.abc import Sequence

import numpy as np

from core.labels.table import Label, Seconds


class Targets:
    """One recording's stacked labels, ready to be cut into clips."""

    def __init__(self, labels: Sequence[Label], classes: Sequence[str]) -> None:
        # Painted in this order: absences, then events over them.
        self.labels = sorted(labels, key=lambda label: label.present)
        self.classes = classes
        self.spans = np.array([(x.onset, x.offset) for x in self.labels]).reshape(-1, 2)

    def clip(self, start: Seconds, count: int, step: Seconds) -> tuple[np.ndarray, np.ndarray]:
        """Targets for `count` frames, of (frames, classes), and for the clip, of (classes,).

        1 is present, 0 is absent, and NaN is where nobody has looked.
        """
        frames = np.full((count, len(self.classes)), np.nan, np.float32)
        tagged = np.zeros(len(self.classes), bool)
        position = (self.spans - start) / step
        inside = np.flatnonzero((position[:, 0] < count - 1e-6) & (position[:, 1] > 1e-6))
        for row, (onset, offset) in zip(inside, position[inside].tolist(), strict=True):
            label = self.labels[row]
            column = self.classes.index(label.name)
            if label.present and label.is_tag:
                tagged[column] = True
                continue
            first, end = max(round(onset), 0), min(round(offset), count)
            if label.present and first == end and onset >= 0 and offset <= count:
                # An event shorter than a frame still gets one.
                first = int((onset + offset) / 2)
                end = first + 1
            frames[first:end, column] = label.present
        # A long recording's tag stands for each of its clips, but for those heard to be empty.
        present = tagged & ~(frames == 0).all(axis=0) | (frames == 1).any(axis=0)
        return frames, np.where(present, np.float32(1), frames.max(axis=0))
