"""The one training loop."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from core.errors import EarmarkError
from core.training.batches import Batch
from core.training.checkpoint import load_checkpoint, save_checkpoint
from core.training.objective import Objective, Step

REPORT_STEPS = 10
CHECKPOINT_SECONDS = 20
WARM_UP = 0.15


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    weight_decay: float
    seed: int

    def rate(self, index: int) -> float:
        """One cycle: half a cosine up, and a longer one down."""
        progress = (index + 0.5) / self.steps
        height = min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
        return self.learning_rate * (1 - math.cos(math.pi * height)) / 2


def fit(
    model: nn.Module,
    objectives: Sequence[Objective],
    draw: Callable[[np.random.Generator], Batch],
    noise: Callable[[Tensor], Tensor],
    schedule: Schedule,
    checkpoint: Path,
) -> Iterator[tuple[int, dict[str, float]]]:
    """Train, from the checkpoint on if there is one. Yields the steps done and mean losses."""
    modules = nn.ModuleList([model, *objectives]).train()
    parameters = [parameter for parameter in modules.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, weight_decay=schedule.weight_decay, fused=True)
    start = load_checkpoint(checkpoint, modules, optimiser) if checkpoint.exists() else 0
    recent, saved_at = [], time.monotonic()
    for index in range(start, schedule.steps):
        # Seeded by the step, so a resumed run needs no stored random state to be the same run.
        rng = np.random.default_rng([schedule.seed, index])
        torch.manual_seed(int(rng.integers(2**62)))
        batch = draw(rng)
        power = noise(batch.power)
        step = Step(model, batch, power, model(power), index / schedule.steps)
        losses = {name: loss for each in objectives for name, loss in each.losses(step).items()}
        terms = torch.stack(list(losses.values()))
        optimiser.zero_grad()
        terms.sum().backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.param_groups[0]["lr"] = schedule.rate(index)
        optimiser.step()
        for objective in objectives:
            objective.after_update(model, index)

        recent.append(terms.detach())
        done = index + 1
        if done % REPORT_STEPS == 0 or done == schedule.steps:
            means = torch.stack(recent).mean(0)
            if not means.isfinite().all():
                raise EarmarkError(f"The loss is NaN at step {done}; try a lower learning_rate.")
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS or done == schedule.steps:
                save_checkpoint(checkpoint, modules, optimiser, done)
                saved_at = time.monotonic()
            yield done, dict(zip(losses, means.tolist(), strict=True))
            recent = []
