import copy
import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss
from torch.optim.swa_utils import get_ema_multi_avg_fn

from core.models.crnn import Prediction
from core.training.objective import Objective, Step


def ramp(progress: float, length: float) -> float:
    """r(t) = exp(−5 (1 − t/T)²) up to T, then 1."""
    return math.exp(-5 * (1 - min(1, progress / length)) ** 2)


class Teacher(NamedTuple):
    """What other objectives use of the mean teacher."""

    hear: Callable[[Tensor], Prediction]
    weight: Callable[[float], float]  # c, at a point of progress


class MeanTeacher(Objective):
    """c·(MSE(w(x), w′(x̃)) + MSE(s(x), s′(x̃))), where ′ is a moving average of the student and c
    ramps up with r(t).

    The teacher stays in training mode, so it must hear whole batches: batch norm over the real
    clips alone makes it find events in their background.
    """

    def __init__(self, model: nn.Module, weight: float, ramp_up: float, decay: float) -> None:
        super().__init__()
        self.teacher = copy.deepcopy(model).requires_grad_(False)
        self.decay, self.weight = decay, weight
        self.shared = Teacher(self.hear, lambda progress: weight * ramp(progress, ramp_up))
        self.heard: dict[Tensor, Prediction] = {}  # by identity, so nothing is heard twice a step

    @torch.no_grad()
    def hear(self, levels: Tensor) -> Prediction:
        if levels not in self.heard:
            self.heard[levels] = self.teacher(levels)
        return self.heard[levels]

    def losses(self, step: Step) -> dict[str, Tensor]:
        if not self.weight:
            return {}
        target, weight = self.hear(step.inputs.teacher), self.shared.weight(step.progress)
        return {
            "frame consistency": weight * mse_loss(step.prediction.frames, target.frames),
            "tag consistency": weight * mse_loss(step.prediction.tags, target.tags),
        }

    def after_update(self, model: nn.Module, index: int) -> None:
        average = get_ema_multi_avg_fn(min(1 - 1 / (index + 1), self.decay))
        average(list(self.teacher.parameters()), list(model.parameters()), None)
        if not self.weight:  # it hears nothing, so its batch norms gather no statistics
            average(statistics_of(self.teacher), statistics_of(model), None)
        self.heard.clear()


def statistics_of(model: nn.Module) -> list[Tensor]:
    return [buffer for name, buffer in model.named_buffers() if ".running_" in name]
