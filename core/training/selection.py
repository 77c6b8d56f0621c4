import copy
from collections.abc import Callable, Container

import torch
from torch import Tensor, nn

from core.training.objective import Objective, Step


class KeepBest(Objective):
    """Adds no loss. After the steps given, it keeps a copy of the model if that scores best."""

    score: Tensor

    def __init__(self, model: nn.Module, judge: Callable[..., float], at: Container[int]) -> None:
        super().__init__()
        self.best = copy.deepcopy(model).requires_grad_(False)
        self.judge = judge
        self.at = at
        self.register_buffer("score", torch.tensor(-1.0))

    def losses(self, step: Step) -> dict[str, Tensor]:
        return {}

    def after_update(self, model: nn.Module, index: int) -> None:
        if index + 1 not in self.at:
            return
        score = self.judge(model)
        model.train()
        if score >= self.score:
            self.score.fill_(score)
            self.best.load_state_dict(model.state_dict())
