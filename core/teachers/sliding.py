"""YAMNet four times a second, which is often enough to say when a sound starts and ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from core.audio.features import framed
from core.teachers.yamnet import WINDOW, Yamnet

HOP, MOMENTS = 4000, 5  # a hop's level is measured in this many parts
# The columns of a row.
SCORES = slice(0, Yamnet.sizes[0])
EMBEDDING = slice(SCORES.stop, sum(Yamnet.sizes))
LEVELS = slice(EMBEDDING.stop, EMBEDDING.stop + MOMENTS)
# YAMNet misses much in quiet audio, so that is raised towards this root mean square.
USUAL_LEVEL, MOST_GAIN = 0.02, 100


def hear(windows: np.ndarray) -> np.ndarray:
    own = windows[:, (WINDOW - HOP) // 2 :][:, :HOP]
    gain = np.clip(USUAL_LEVEL / (own.std() + 1e-9), 1, MOST_GAIN)
    # Differences, so that rumble does not hide the rest.
    power = (np.diff(own, prepend=own[:, :1]) ** 2).reshape(len(own), MOMENTS, -1).mean(axis=2)
    heard = [Yamnet().hear(windows[at : at + 256] * gain) for at in range(0, len(own), 256)]
    return np.c_[np.concatenate(heard), 10 * np.log10(power + 1e-14)]


@dataclass(frozen=True)
class Sliding:
    """An extractor. Row k is of a window that is centred on the k-th hop."""

    expansion: int = 1

    hop: ClassVar[int] = HOP
    mono: ClassVar[bool] = True
    dtype: ClassVar[type] = np.float16

    @property
    def rate(self) -> int:
        return Yamnet.rate * self.expansion

    @property
    def seconds(self) -> float:
        return self.hop / self.rate

    def shape(self, channels: int) -> tuple[int, ...]:
        return (LEVELS.stop,)

    def stream(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """The last few windows wait for the next ones, since they alone give no level to go by."""
        waiting: list[np.ndarray] = []
        for windows in framed(blocks, WINDOW, HOP):
            if waiting and len(windows) > 2 * WINDOW / HOP:
                yield hear(np.concatenate(waiting)).astype(self.dtype)
                waiting = []
            waiting.append(windows)
        if waiting:
            yield hear(np.concatenate(waiting)).astype(self.dtype)
