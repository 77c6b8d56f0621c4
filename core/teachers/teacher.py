"""What a teacher is, and how the feature cache keeps what it hears."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

SECONDS_AT_ONCE = 40


class Teacher(Protocol):
    """A frozen, general sound tagger. Its repr names its weights, and is part of a cache key."""

    @property
    def rate(self) -> int: ...
    @property
    def longest(self) -> int:
        """The most seconds that it hears at once."""

    @property
    def sizes(self) -> tuple[int, int]:
        """Of its scores, and of its embedding."""

    def hear(self, windows: np.ndarray) -> np.ndarray:
        """For each of (windows, samples), the scores followed by the embedding."""


@dataclass(frozen=True)
class Hearing:
    """A teacher as an extractor: one row for every `seconds`, the mean over the channels and,
    under time expansion, over the windows that those seconds are stretched to."""

    teacher: Teacher
    seconds: int = 1
    expansion: int = 1

    mono: ClassVar[bool] = False
    dtype: ClassVar[type] = np.float16

    @property
    def rate(self) -> int:
        return self.teacher.rate * self.expansion

    @property
    def hop(self) -> int:
        return self.seconds * self.rate

    def shape(self, channels: int) -> tuple[int, ...]:
        return (sum(self.teacher.sizes),)

    def stream(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        pending, some = None, self.hop * math.ceil(SECONDS_AT_ONCE / self.seconds / self.expansion)
        for block in blocks:
            pending = block if pending is None else np.concatenate([pending, block])
            while whole := min(some, len(pending) // self.hop * self.hop):
                yield self.rows(pending[:whole].reshape(-1, self.hop, pending.shape[1]))
                pending = pending[whole:]
        if pending is not None and len(pending):  # a short end repeats
            yield self.rows(np.resize(pending, (1, self.hop, pending.shape[1])))

    def rows(self, windows: np.ndarray) -> np.ndarray:
        heard = self.teacher.hear(
            windows.transpose(0, 2, 1).reshape(-1, self.hop // self.expansion)
        )
        return heard.reshape(len(windows), -1, heard.shape[1]).mean(axis=1).astype(self.dtype)
