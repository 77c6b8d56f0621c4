"""Windows on the microphones of a network's nodes, read from the feature cache."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from core.audio.array import ArraySpectrum
from core.audio.cache import CachedFeatures
from core.audio.clips import Clip
from core.audio.coverage import JOINT_SECONDS, Nodes
from core.audio.recording import Recording


class View(NamedTuple):
    """What a network hears at once: of each of these nodes, this microphone and maybe the next."""

    nodes: tuple[str, ...]
    microphone: int


class Microphones:
    def __init__(
        self,
        features: Mapping[Recording, CachedFeatures],
        spectrum: ArraySpectrum,
        nodes: Sequence[str],
        kind: str,
    ) -> None:
        """`kind` is single-channel, single-node or multi-node."""
        self.features, self.spectrum, self.nodes, self.kind = features, spectrum, tuple(nodes), kind
        self.recordings = Nodes(features)
        self.frame_rate = spectrum.rate / spectrum.hop
        self.parts = parts_of(spectrum, kind)

    def views(self, clip: Clip) -> list[View]:
        """All that there are of a clip."""
        during = {node: list(self.recordings.during(node, clip)) for node in self.nodes}
        channels = {node: some[0].channels for node, some in during.items() if some}
        return views_of(channels, self.nodes, self.kind)

    def read(self, clip: Clip, view: View) -> np.ndarray:
        """Spectra of (frames, nodes, parts, bands). What was not recorded is zero."""
        count = max(1, round((clip.offset - clip.onset) * self.frame_rate))
        parts = self.parts
        spectra: np.ndarray = np.zeros(
            (count, len(view.nodes), parts, self.spectrum.bands), self.spectrum.dtype
        )
        for place, node in enumerate(view.nodes):
            for recording in self.recordings.during(node, clip):
                cached = self.features[recording]
                shift = round((clip.onset - recording.start) * self.frame_rate)
                reach = cached.frames + math.ceil(JOINT_SECONDS * self.frame_rate)
                first, end = max(0, -shift), min(count, reach - shift)
                if first < end:
                    frames = cached.read(first + shift, end - first)
                    spectra[first:end, place] = chosen(
                        frames, view.microphone, self.spectrum, parts
                    )
        return spectra


def views_of(channels: Mapping[str, int], nodes: tuple[str, ...], kind: str) -> list[View]:
    counts = {node: max(1, n - (kind != "single-channel")) for node, n in channels.items()}
    if kind == "multi-node":
        return [View(nodes, index) for index in range(max(counts.values(), default=0))]
    return [View((node,), index) for node, count in counts.items() for index in range(count)]


def parts_of(spectrum: ArraySpectrum, kind: str) -> int:
    return 1 if spectrum.phase == "none" or kind == "single-channel" else 4


def chosen(frames: np.ndarray, microphone: int, spectrum: ArraySpectrum, parts: int) -> np.ndarray:
    """A node with fewer microphones gives its last. One with a single one gives that twice, with
    no phase."""
    if frames.shape[1] < parts:
        return frames * np.array([[1], [0], [0], [1]], frames.dtype)
    first = min(microphone * (1 if spectrum.phase == "none" else 3), frames.shape[1] - parts)
    return frames[:, first : first + parts]


def balanced(tags: np.ndarray, weights: np.ndarray, share: float, least: int) -> np.ndarray:
    """How often to draw each clip of (clips, classes): by its weight, and so much more that every
    class has `share` as many as the commonest, and `least` in any case."""
    counts = np.array([weights[column].sum() for column in tags.T])
    repeats = max(share * counts.max(), least) / np.maximum(counts, 1e-9)
    result = np.ones(len(tags))
    for column, times in zip(tags.T, repeats, strict=True):
        result[column] = np.maximum(result[column], times)
    return weights * result


def frame_order(
    available: int, count: int, roll: bool, warp: float, rng: np.random.Generator
) -> np.ndarray:
    """Which frame to play when: rolled, and with an anchor near the middle moved by up to `warp`.
    A short clip repeats."""
    anchor = rng.uniform(0.4, 0.6)
    moved = anchor + rng.uniform(-warp, warp)
    warped = np.interp((np.arange(count) + 0.5) / count, [0, moved, 1], [0, anchor, 1]) * count
    return (warped.astype(int) + roll * rng.integers(available)) % available
