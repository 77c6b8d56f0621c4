"""How long things take on this machine."""

import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from core.training.batches import Batch, Rows
from core.training.loop import Draw, Schedule, fit
from core.training.objective import Inputs, Objective

WARM_UP, FEWEST = 2, 3  # steps that do not count, and that do
PROBE_SECONDS = 4


class Timed(Exception):
    """Enough steps have been taken."""


def seconds_of(work: Callable[[], object]) -> float:
    """The second time, when libraries are loaded and memory is at hand."""
    work()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def step_seconds(
    model: nn.Module, objectives: Sequence[Objective], draw: Draw, schedule: Schedule, scratch: Path
) -> float:
    """The median of a few steps of the real loop, with the drawing of their batches."""
    starts: list[float] = []

    def timed(rng: np.random.Generator) -> tuple[Batch, Rows, Inputs]:
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        starts.append(now := time.perf_counter())
        if len(starts) > WARM_UP + FEWEST and now - starts[WARM_UP] > PROBE_SECONDS:
            raise Timed
        return draw(rng)

    with suppress(Timed):
        list(fit(model, objectives, timed, replace(schedule, steps=10**9), scratch / "unused"))
    return statistics.median(np.diff(starts[WARM_UP:]).tolist())
