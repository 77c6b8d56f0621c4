from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import ClassVar

import numpy as np
from scipy import fft, sparse


def hertz_to_mel(hertz: np.ndarray) -> np.ndarray:
    """Slaney's scale: linear below 1 kHz, logarithmic above."""
    logarithmic = 15 + 27 * np.log(np.maximum(hertz, 1000) / 1000) / np.log(6.4)
    return np.where(hertz < 1000, hertz * 0.015, logarithmic)


def mel_to_hertz(mel: np.ndarray) -> np.ndarray:
    return np.where(mel < 15, mel / 0.015, 1000 * 6.4 ** ((mel - 15) / 27))


def mel_edges(low: float, high: float, bands: int) -> np.ndarray:
    """In hertz. Band k rises from edge k, peaks at k + 1 and ends at k + 2."""
    first, last = hertz_to_mel(np.array([low, high]))
    return mel_to_hertz(np.linspace(first, last, bands + 2))


def mel_filters(edges: np.ndarray, size: int, rate: int) -> np.ndarray:
    """Triangles of (bands, bins), for an FFT of `size` samples."""
    bins = fft.rfftfreq(size, 1 / rate)
    triangles = [np.interp(bins, edges[k : k + 3], [0, 1, 0]) for k in range(len(edges) - 2)]
    return np.array(triangles, np.float32)


def framed(blocks: Iterable[np.ndarray], window: int, hop: int) -> Iterator[np.ndarray]:
    """Blocks of (frames, …, window). Frame k is centred on the k-th hop of samples."""
    margin, pending = (window - hop) // 2, None
    for block in chain(blocks, [None]):
        if block is not None:
            start = np.zeros((margin, *block.shape[1:]), np.float32) if pending is None else pending
            pending = np.concatenate([start, block])
        elif pending is not None:
            end = np.zeros((window - margin - 1, *pending.shape[1:]), np.float32)
            pending = np.concatenate([pending, end])
        if pending is not None and len(pending) >= window:
            frames = np.lib.stride_tricks.sliding_window_view(pending, window, axis=0)[::hop]
            yield frames
            pending = pending[len(frames) * hop :]


@dataclass(frozen=True)
class MelSpectrum:
    """Mel power, not its logarithm, so that augmentation can add two sounds.

    With `magnitude` it is the DCASE baseline's: the bands sum the magnitudes of a Hamming window,
    and are squared afterwards.
    """

    rate: int
    window: int
    hop: int
    bands: int
    magnitude: bool = False
    expansion: int = 1  # the bands are those of the audio slowed this many times

    mono: ClassVar[bool] = True
    dtype: ClassVar[type] = np.float32

    @cached_property
    def edges(self) -> np.ndarray:
        return self.expansion * mel_edges(0, self.rate / self.expansion / 2, self.bands)

    @cached_property
    def filters(self) -> sparse.csr_array:
        return sparse.csr_array(mel_filters(self.edges, self.window, self.rate))

    @cached_property
    def taper(self) -> np.ndarray:
        return (np.hamming if self.magnitude else np.hanning)(self.window + 1)[:-1].astype(
            np.float32
        )

    def shape(self, channels: int) -> tuple[int, ...]:
        return (self.bands,)

    def stream(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        inner, outer = (1, 2) if self.magnitude else (2, 1)
        for frames in framed(blocks, self.window, self.hop):
            bins = np.abs(fft.rfft(frames * self.taper)) ** inner
            yield np.ascontiguousarray((self.filters @ bins.T).T ** outer, np.float32)
