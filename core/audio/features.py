from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import fft, sparse

TIME_STRIDE = 4  # hops to each frame that a network scores


def hertz_to_mel(hertz: np.ndarray) -> np.ndarray:
    """Slaney's scale: linear below 1 kHz, logarithmic above."""
    logarithmic = 15 + 27 * np.log(np.maximum(hertz, 1000) / 1000) / np.log(6.4)
    return np.where(hertz < 1000, hertz * 0.015, logarithmic)


def mel_to_hertz(mel: np.ndarray) -> np.ndarray:
    return np.where(mel < 15, mel / 0.015, 1000 * 6.4 ** ((mel - 15) / 27))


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

    @cached_property
    def edges(self) -> np.ndarray:
        """In hertz. Band k rises from edge k, peaks at k + 1 and ends at k + 2."""
        return mel_to_hertz(np.linspace(0, hertz_to_mel(np.array(self.rate / 2)), self.bands + 2))

    @cached_property
    def filters(self) -> sparse.csr_array:
        bins = fft.rfftfreq(self.window, 1 / self.rate)
        triangles = [np.interp(bins, self.edges[k : k + 3], [0, 1, 0]) for k in range(self.bands)]
        return sparse.csr_array(np.array(triangles, np.float32))

    def stream(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Blocks of (frames, bands). Frame k is centred on the k-th hop of samples."""
        shape, inner, outer = (np.hamming, 1, 2) if self.magnitude else (np.hanning, 2, 1)
        taper = shape(self.window + 1)[:-1].astype(np.float32)
        margin = (self.window - self.hop) // 2
        pending = np.zeros(margin, np.float32)
        for block in chain(blocks, [np.zeros(self.window - margin - 1, np.float32)]):
            pending = np.concatenate([pending, block])
            if len(pending) >= self.window:
                frames = np.lib.stride_tricks.sliding_window_view(pending, self.window)[:: self.hop]
                bins = np.abs(fft.rfft(frames * taper)) ** inner
                yield np.ascontiguousarray((self.filters @ bins.T).T ** outer, np.float32)
                pending = pending[len(frames) * self.hop :]
