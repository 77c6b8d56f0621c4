"""Clips drawn from the training recordings, with their targets."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from core.audio.cache import CachedFeatures
from core.audio.features import TIME_STRIDE
from core.audio.recording import Recording
from core.labels.frames import Targets
from core.labels.table import Label, crop

# A stream with fewer clips than this gets less than its share, or it would be learnt by heart.
FULL_STREAM = 100
STREAMS = ("synthetic", "timed", "tagged", "unlabelled")  # in the order of a batch's rows


class Batch(NamedTuple):
    """Targets are 1 for present, 0 for absent and NaN where nobody has looked."""

    power: Tensor  # (clips, frames × TIME_STRIDE, bands)
    frames: Tensor  # (clips, frames, classes)
    tags: Tensor  # (clips, classes)


class Rows(NamedTuple):
    """Where in a batch each kind of clip is."""

    synthetic: slice
    timed: slice  # the synthetic clips, and real ones with events or corrections
    tagged: slice
    unlabelled: slice

    @staticmethod
    def of(counts: Mapping[str, int]) -> "Rows":
        synthetic, timed, tagged, end = accumulate(counts.get(name, 0) for name in STREAMS)
        return Rows(slice(0, synthetic), slice(0, timed), slice(timed, tagged), slice(tagged, end))


class Clip(NamedTuple):
    features: CachedFeatures
    targets: Targets
    first: int  # in the network's frames


def stream_of(recording: Recording, labels: Sequence[Label]) -> str:
    if recording.domain == "synthetic":
        return "synthetic"
    given = [label for label in labels if not label.is_guess]
    if not given:
        return "unlabelled"
    return "tagged" if all(label.is_tag for label in given) else "timed"


class ClipSampler:
    """Sorts clips into streams by how they are labelled, so that each batch has some of each."""

    def __init__(
        self, classes: Sequence[str], frames: int, frame_seconds: float, roll: bool = True
    ) -> None:
        self.roll = roll
        self.classes = classes
        self.frames = frames
        self.frame_seconds = frame_seconds
        self.streams: dict[str, list[Clip]] = {}

    def add(self, recording: Recording, features: CachedFeatures, labels: Sequence[Label]) -> None:
        windows: dict[int, list[Label]] = {}
        length = self.frames * self.frame_seconds
        count = max(1, round(recording.seconds / length))
        for label in labels:
            # Rounded, so that a label which ends on a clip's edge stays out of the next clip.
            first, last = (int(round(t / length, 6)) for t in (label.onset, label.offset - 0.001))
            for index in range(min(first, count - 1), min(max(first, last), count - 1) + 1):
                windows.setdefault(index, []).append(label)
        targets = Targets(crop(labels, -1, recording.seconds), self.classes)
        for index in range(count):
            stream = self.streams.setdefault(stream_of(recording, windows.get(index, [])), [])
            stream.append(Clip(features, targets, index * self.frames))

    def counts(self, shares: Mapping[str, float], size: int) -> dict[str, int]:
        """How many clips of a batch each stream gets: at least one, and `size` in all."""
        weights = {
            name: shares[name] * min(1, len(self.streams[name]) / FULL_STREAM) ** 0.5
            for name in STREAMS
            if name in self.streams
        }
        counts = dict.fromkeys(weights, 1)
        for _ in range(size - len(counts)):
            counts[max(weights, key=lambda name: weights[name] / (counts[name] + 0.5))] += 1
        return counts

    def draw(self, counts: Mapping[str, int], rng: np.random.Generator) -> Batch:
        clips = [
            self.cut(self.streams[name][index], rng)
            for name, count in counts.items()
            for index in rng.integers(len(self.streams[name]), size=count)
        ]
        return Batch(*(torch.from_numpy(np.stack(arrays)) for arrays in zip(*clips, strict=True)))

    def cut(self, clip: Clip, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """The clip, moved by up to half its length within its recording. A short one repeats."""
        available = max(1, clip.features.frames // TIME_STRIDE)
        count = min(self.frames, available)
        reach = self.frames // 2
        first = min(max(clip.first + int(rng.integers(-reach, reach + 1)), 0), available - count)
        power = clip.features.read(first * TIME_STRIDE, count * TIME_STRIDE)
        frames, tags = clip.targets.clip(first * self.frame_seconds, count, self.frame_seconds)
        order = (np.arange(self.frames) + self.roll * rng.integers(count)) % count
        power = power.reshape(count, TIME_STRIDE, -1)[order].reshape(-1, power.shape[1])
        return power, frames[order], tags
