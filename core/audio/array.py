from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import fft

from core.audio.features import framed, mel_edges, mel_filters

HALF_MAX = 60_000  # float files can be louder than full scale, and than half precision


@dataclass(frozen=True)
class ArraySpectrum:
    """What each microphone hears, and how it differs from the next, in frames of (parts, bands).

    The parts are a₀, then s₀₁, c₀₁, a₁, then s₁₂, c₁₂, a₂, and so on, so that each pair's four lie
    together. a is the root of the mel power, and c + i·s = X₂·conj X₁ / (a₁·a₂), whose angle is the
    phase difference. Half precision holds these, and augmentation can add two sounds with them.
    """

    rate: int
    window: int
    hop: int
    windows: int  # that are averaged in each frame
    bands: int
    low_hertz: float
    phase: str  # from the bin at each filter's "peak", from its whole "band", or "none"
    expansion: int = 1  # the bands are those of the audio slowed this many times

    mono: ClassVar[bool] = False
    dtype: ClassVar[type] = np.float16

    @property
    def size(self) -> int:
        return 1 << (self.window - 1).bit_length()

    @cached_property
    def filters(self) -> np.ndarray:
        edges = self.expansion * mel_edges(
            self.low_hertz, self.rate / self.expansion / 2, self.bands
        )
        return mel_filters(edges, self.size, self.rate).T

    def shape(self, channels: int) -> tuple[int, ...]:
        return channels if self.phase == "none" else 3 * channels - 2, self.bands

    def powers(self, frames: np.ndarray) -> np.ndarray:
        """Of (frames, channels, window): powers and cross powers, in the order of the parts."""
        bins = fft.rfft(frames * np.hanning(self.window + 1)[:-1].astype(np.float32), self.size)
        powers = np.tensordot(np.abs(bins) ** 2, self.filters, 1)
        if self.phase == "none":
            return powers
        cross = bins[:, 1:] * bins[:, :-1].conj()
        parts = np.empty((len(frames), *self.shape(frames.shape[1])), np.float32)
        parts[:, ::3] = powers
        for first, part in ((1, cross.imag), (2, cross.real)):
            at_peaks = self.phase == "peak"
            parts[:, first::3] = (
                part[..., self.filters.argmax(0)]
                if at_peaks
                else np.tensordot(part, self.filters, 1)
            )
        return parts

    def stream(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        each = map(self.powers, framed(blocks, self.window, self.hop // self.windows))
        for windows in framed(each, self.windows, self.windows):
            parts, step = windows.mean(axis=-1), 1 if self.phase == "none" else 3
            parts[:, ::step] = roots = np.sqrt(parts[:, ::step])
            for first in range(1, step):
                parts[:, first::3] /= roots[:, 1:] * roots[:, :-1] + 1e-20
            yield parts.clip(-HALF_MAX, HALF_MAX).astype(self.dtype)
