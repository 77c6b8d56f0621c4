from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from core.models.crnn import Prediction
from core.training.batches import Batch


class Step(NamedTuple):
    model: nn.Module
    batch: Batch
    power: Tensor  # the batch as the model heard it, with its noise
    prediction: Prediction
    progress: float  # from 0 to 1


class Objective(nn.Module):
    """A training method. It adds named loss terms, and is checkpointed with the model."""

    def losses(self, step: Step) -> dict[str, Tensor]:
        raise NotImplementedError

    def after_update(self, model: nn.Module, index: int) -> None:
        pass


def masked_bce(scores: Tensor, targets: Tensor) -> Tensor:
    """Binary cross-entropy, averaged over all cells, in which a NaN target costs nothing."""
    known = (~targets.isnan()).float()
    return functional.binary_cross_entropy(scores.nan_to_num(), targets.nan_to_num(), weight=known)


class Supervised(Objective):
    """BCE(s(x), y) on frames and BCE(w(x), z) on clips, wherever y and z are known."""

    def __init__(self, frame_weight: float, tag_weight: float) -> None:
        super().__init__()
        self.frame_weight = frame_weight
        self.tag_weight = tag_weight

    def losses(self, step: Step) -> dict[str, Tensor]:
        return {
            "frames": self.frame_weight * masked_bce(step.prediction.frames, step.batch.frames),
            "tags": self.tag_weight * masked_bce(step.prediction.tags, step.batch.tags),
        }
