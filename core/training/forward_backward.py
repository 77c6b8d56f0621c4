"""The FBCRNN's loss, and the averaging of its weights."""

from collections.abc import Container

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as bce
from torch.optim.swa_utils import AveragedModel

from core.training.objective import Objective, Step


class ForwardBackward(Objective):
    """BCE(max(forward, backward), z) at every frame, summed over classes and averaged over frames.

    The maximum sends no gradient to the lower direction, which in a short run can die and then
    halves every score. `end_weight` adds the BCE of the two outputs that a test reads.
    """

    def __init__(self, end_weight: float) -> None:
        super().__init__()
        self.end_weight = end_weight

    def losses(self, step: Step) -> dict[str, Tensor]:
        logits, tags = step.prediction.hidden, step.batch.tags
        highest, classes = logits.amax(2), tags.shape[1]
        losses = {"frames": classes * bce(highest, tags[:, None].expand_as(highest))}
        if self.end_weight:
            ends = bce(logits[:, -1, 0], tags) + bce(logits[:, 0, 1], tags)
            losses["ends"] = self.end_weight * classes * ends / 2
        return losses


class WeightAverage(Objective):
    """Adds no loss. It keeps the mean of the weights after the steps given."""

    def __init__(self, model: nn.Module, at: Container[int]) -> None:
        super().__init__()
        self.average = AveragedModel(model).requires_grad_(False)
        self.at = at

    def losses(self, step: Step) -> dict[str, Tensor]:
        return {}

    def after_update(self, model: nn.Module, index: int) -> None:
        if index + 1 in self.at:
            self.average.update_parameters(model)
