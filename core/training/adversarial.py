"""Adversarial domain adaptation (ADA)."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from core.training.objective import Objective, Step


def reverse_gradient(values: Tensor, factor: float) -> Tensor:
    """The same values, through which the gradient flows back multiplied by −factor."""
    fixed = values.detach()
    return fixed - factor * (values - fixed)


class DomainAdversary(Objective):
    """From `start` on, a discriminator learns to tell real frames of h from synthetic ones, and the
    network, behind a gradient reversal, to make that fail.

    The reversal's factor is λ·(2 / (1 + e^(−10p)) − 1), where p is the progress of this stage.
    """

    def __init__(self, width: int, weight: float, start: float) -> None:
        super().__init__()
        self.discriminator = nn.Sequential(
            nn.Linear(width, 128),
            nn.LeakyReLU(0.2),
            nn.Linear(128, 32),
            nn.LeakyReLU(0.2),
            nn.Linear(32, 1),
        )
        self.weight = weight
        self.start = start

    def factor(self, progress: float) -> float:
        stage = (progress - self.start) / (1 - self.start)
        return self.weight * (2 / (1 + math.exp(-10 * stage)) - 1)

    def losses(self, step: Step) -> dict[str, Tensor]:
        if step.progress < self.start:
            return {}
        hidden, split = step.prediction.hidden, step.rows.synthetic.stop
        count = min(split, len(hidden) - split)
        real = split + torch.randperm(len(hidden) - split, device=hidden.device)[:count]
        chosen = torch.cat([hidden[:count], hidden[real]])
        logits = self.discriminator(reverse_gradient(chosen, self.factor(step.progress)))
        is_real = torch.zeros_like(logits)
        is_real[count:] = 1
        return {"ADA domain": binary_cross_entropy_with_logits(logits, is_real)}
