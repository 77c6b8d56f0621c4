from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Spread(NamedTuple):
    """A mean over seeds, and half the width of its 95% interval, which one seed cannot give."""

    mean: float
    margin: float | None

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.margin is not None and abs(self.mean) > self.margin


def spread(values: Iterable[float]) -> Spread:
    """By Student's t."""
    array = np.array(list(values), float)
    if len(array) < 2:
        return Spread(float(array.mean()), None)
    error = array.std(ddof=1) / np.sqrt(len(array))
    return Spread(float(array.mean()), float(stdtrit(len(array) - 1, 0.975) * error))
