"""The time on a dataset's clocks that has audio, in whole seconds and in clips."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from core.audio.clips import CLIP_SECONDS, Clip
from core.audio.recording import Recording, by_node
from core.labels.activities import WALL, clock_of
from core.labels.intervals import Intervals
from core.labels.table import Label, Seconds
from core.progress import duration

NONE = -1  # in place of a class's number
JOINT_SECONDS = 0.5  # a shorter gap between two files is no gap


class Coverage:
    """Stretches without gaps, laid end to end. Arrays over seconds or clips are in that order."""

    def __init__(self, stretches: Iterable[Sequence]) -> None:
        self.stretches = [Clip(*stretch) for stretch in stretches]
        *self.starts, self.seconds = [0, *accumulate(int(b - a) for _, a, b in self.stretches)]

    @staticmethod
    def of(recordings: Iterable[Recording], excluded: Sequence[Sequence[float]] = ()) -> "Coverage":
        heard: dict[str, Intervals] = defaultdict(Intervals)
        for each in sorted(recordings, key=lambda recording: recording.start):
            heard[each.clock].add(each.start, each.end + JOINT_SECONDS)
        unusable: dict[str, Intervals] = defaultdict(Intervals)
        for span in excluded:
            unusable[clock_of(WALL)].add(*span)
        return Coverage(
            (clock, round(onset), round(offset))
            for clock in sorted(heard)
            for start, end in heard[clock]
            for onset, offset in unusable[clock].gaps(start, end - JOINT_SECONDS)
            if round(onset) < round(offset)
        )

    @cached_property
    def clips(self) -> list[Clip]:
        """The last of a stretch may be shorter."""
        return [
            Clip(clock, onset, min(onset + CLIP_SECONDS, end))
            for clock, start, end in self.stretches
            for onset in range(int(start), int(end), CLIP_SECONDS)
        ]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([offset - onset for _, onset, offset in self.clips], int)

    @cached_property
    def firsts(self) -> np.ndarray:
        """Each clip's first second."""
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def follows(self) -> np.ndarray:
        """Whether each clip goes on from the one before."""
        return ~np.isin(self.firsts, self.starts)

    def second(self, index: int) -> Clip:
        which = bisect_right(self.starts, index) - 1
        onset = self.stretches[which].onset + index - self.starts[which]
        return Clip(self.stretches[which].timeline, onset, onset + 1)

    def position(self, clock: str, time: Seconds) -> int:
        """How many seconds have their middle before this time."""
        which = bisect_left(self.stretches, (clock, time)) - 1
        if which < 0:
            return 0
        own, onset, offset = self.stretches[which]
        until = min(time, offset) if own == clock else offset
        return self.starts[which] + int(until - onset + 0.5)

    def span(self, label: Label) -> slice:
        return slice(*(self.position(label.timeline, time) for time in label[1:3]))

    def paint(self, labels: Iterable[Label], classes: Sequence[str]) -> np.ndarray:
        """The activity of each second."""
        painted = np.full(self.seconds, NONE, np.int16)
        for label in labels:
            if label.present and label.name in classes:
                painted[self.span(label)] = classes.index(label.name)
        return painted

    def per_clip(self, seconds: np.ndarray) -> np.ndarray:
        """What most of a clip's seconds have. A clip needs labels for half of them."""
        known = np.add.reduceat(seconds != NONE, self.firsts, dtype=int)
        best, most = np.full(len(known), NONE, np.int16), np.zeros_like(known)
        for number in np.unique(seconds[seconds != NONE]):
            count = np.add.reduceat(seconds == number, self.firsts, dtype=int)
            best[count > most], most = number, np.maximum(most, count)
        return np.where(2 * known >= self.lengths, best, NONE)

    def labels(self, found: np.ndarray, scores: np.ndarray, classes: Sequence[str]) -> list[Label]:
        """A model's activity for each clip."""
        rows = zip(self.clips, found.tolist(), scores.tolist(), strict=True)
        return [
            Label(*clip, classes[number], score=round(score, 3), kind="predictions")
            for clip, number, score in rows
            if number != NONE
        ]


class Nodes:
    """Which recordings hold a stretch of a clock."""

    def __init__(self, recordings: Iterable[Recording]) -> None:
        self.recordings: dict[tuple[str, str], list[Recording]] = defaultdict(list)
        for each in sorted(recordings, key=lambda recording: recording.start):
            self.recordings[each.node, each.clock].append(each)
        self.reach = {
            key: list(accumulate((each.end + JOINT_SECONDS for each in some), max))
            for key, some in self.recordings.items()
        }

    def during(self, node: str, clip: Clip) -> Iterator[Recording]:
        some = self.recordings.get((node, clip.timeline), [])
        for index in range(
            bisect_right(self.reach.get((node, clip.timeline), []), clip.onset), len(some)
        ):
            if some[index].start >= clip.offset:
                return
            if some[index].end + JOINT_SECONDS > clip.onset:
                yield some[index]


def missing_notes(recordings: Collection[Recording]) -> list[str]:
    """Which nodes are silent while others record, by more than their clocks may differ."""
    whole = Coverage.of(recordings)
    lacking = {
        node: whole.seconds - Coverage.of(own).seconds for node, own in by_node(recordings).items()
    }
    return [
        f"{node} is missing for {duration(seconds)} of {duration(whole.seconds)}."
        for node, seconds in lacking.items()
        if seconds > 2 * len(whole.stretches)
    ]
