import copy
import math

import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss
from torch.optim.swa_utils import get_ema_multi_avg_fn

from core.training.objective import Objective, Step


def ramp(progress: float, length: float) -> float:
    """r(t) = exp(−5 (1 − t/T)²) up to T, then 1."""
    return math.exp(-5 * (1 - min(1, progress / length)) ** 2)


class MeanTeacher(Objective):
    """c·r(t)·(MSE(w(x̃), w'(x)) + MSE(s(x̃), s'(x))), where ' is a moving average of the student.

    The teacher hears the batch without the student's noise, and stays in training mode. It must
    hear all of it: batch norm over the real clips alone makes it find events in their background.
    """

    def __init__(self, model: nn.Module, weight: float, ramp_up: float, decay: float) -> None:
        super().__init__()
        self.teacher = copy.deepcopy(model).requires_grad_(False)
        self.weight = weight
        self.ramp_up = ramp_up
        self.decay = decay

    def losses(self, step: Step) -> dict[str, Tensor]:
        with torch.no_grad():
            target = self.teacher(step.batch.power)
        weight = self.weight * ramp(step.progress, self.ramp_up)
        return {
            "frame consistency": weight * mse_loss(step.prediction.frames, target.frames),
            "tag consistency": weight * mse_loss(step.prediction.tags, target.tags),
        }

    def after_update(self, model: nn.Module, index: int) -> None:
        average = get_ema_multi_avg_fn(min(1 - 1 / (index + 1), self.decay))
        average(list(self.teacher.parameters()), list(model.parameters()), None)
