"""Clips drawn from the training recordings, with their targets."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from core.audio.cache import CachedFeatures
from core.audio.recording import Recording
from core.labels.frames import Targets
from core.labels.table import Label, crop
from core.training.device import sent

# A stream with fewer clips than this gets less than its share, or it would be learnt by heart.
FULL_STREAM = 100
STREAMS = ("synthetic", "timed", "tagged", "unlabelled")  # in the order of a batch's rows


class Batch(NamedTuple):
    """Targets are 1 for present, 0 for absent and NaN where nobody has looked."""

    power: Tensor  # (clips, frames × stride, bands)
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
        self,
        classes: Sequence[str],
        frames: int,
        frame_seconds: float,
        stride: int,
        roll: bool = True,
        stretch: float = 0,
    ) -> None:
        self.stride, self.roll, self.stretch = stride, roll, stretch
        self.classes = classes
        self.frames = frames
        self.frame_seconds = frame_seconds
        self.streams: dict[str, list[Clip]] = {}
        self.device = torch.device("cpu")
        self.resident: Tensor | None = None
        self.starts: dict[CachedFeatures, int] = {}  # in `resident`

    def add(
        self,
        recording: Recording,
        features: CachedFeatures,
        labels: Sequence[Label],
        bare: bool = True,
    ) -> None:
        """`bare` takes the clips too of which nothing at all is known."""
        windows: dict[int, list[Label]] = {}
        length = self.frames * self.frame_seconds
        count = max(1, round(recording.seconds / length))
        for label in labels:
            # Rounded, so that a label which ends on a clip's edge stays out of the next clip.
            first, last = (int(round(t / length, 6)) for t in (label.onset, label.offset - 0.001))
            for index in range(min(first, count - 1), min(max(first, last), count - 1) + 1):
                windows.setdefault(index, []).append(label)
        targets = Targets(crop(labels, -1, recording.seconds), self.classes)
        for index in range(count) if bare else sorted(windows):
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

    def keep_on(self, device: torch.device, room: float) -> None:
        """Draw batches on this device, and hold all features there if they fit in `room` bytes."""
        self.device = device
        held = list({clip.features: 0 for stream in self.streams.values() for clip in stream})
        lengths = [max(self.stride, features.frames) for features in held]
        if 4 * sum(lengths) * held[0].shape[0] > room:
            return
        self.resident = torch.empty(sum(lengths), *held[0].shape, device=device)
        for features, length, end in zip(held, lengths, accumulate(lengths), strict=True):
            self.starts[features] = end - length
            self.resident[end - length : end] = torch.from_numpy(features.read(0, length))

    def draw(self, counts: Mapping[str, int], rng: np.random.Generator) -> Batch:
        clips = [
            self.streams[name][index]
            for name, count in counts.items()
            for index in rng.integers(len(self.streams[name]), size=count)
        ]
        places, frames, tags = zip(*(self.cut(clip, rng) for clip in clips), strict=True)
        power = self.power([clip.features for clip in clips], np.stack(places))
        return Batch(power, *(sent(np.stack(each), self.device) for each in (frames, tags)))

    def cut(self, clip: Clip, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """Which hops of its recording a clip plays, and its targets. It is moved by up to half its
        length within the recording, rolled, and played faster or slower. A short one repeats."""
        stride, available = self.stride, max(1, clip.features.frames // self.stride)
        count, reach = min(self.frames, available), self.frames // 2
        first = min(max(clip.first + int(rng.integers(-reach, reach + 1)), 0), available - count)
        frames, tags = clip.targets.clip(first * self.frame_seconds, count, self.frame_seconds)
        start, speed = self.roll * rng.integers(count), np.exp(self.stretch * rng.uniform(-1, 1))
        hops = (np.arange(self.frames * stride) + 0.5) * speed
        hops = (start * stride + hops.astype(int)) % (count * stride)
        played = frames[hops[stride // 2 :: stride] // stride]
        lost = (frames == 1).any(axis=0) & ~(played == 1).any(axis=0)  # slowed past the end
        return first * stride + hops, played, np.where(lost, played.max(axis=0), tags)

    def power(self, recordings: Sequence[CachedFeatures], places: np.ndarray) -> Tensor:
        """At these (clips, hops) of the recordings."""
        if self.resident is not None:
            starts = np.array([[self.starts[features]] for features in recordings])
            return self.resident[sent(starts + places, self.device)]
        clips = [
            features.read(own.min(), np.ptp(own) + 1)[own - own.min()]
            for features, own in zip(recordings, places, strict=True)
        ]
        return sent(np.stack(clips), self.device)
