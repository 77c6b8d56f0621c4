from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from core.models.crnn import Prediction
from core.training.batches import Batch, Rows

EDGE_FRAMES = 2


class Inputs(NamedTuple):
    """One batch as levels of (clips, planes, frames, bands), with each network's own noise."""

    student: Tensor
    teacher: Tensor
    clean: Tensor


class Step(NamedTuple):
    model: nn.Module
    batch: Batch
    rows: Rows
    inputs: Inputs
    prediction: Prediction  # the model's, for `inputs.student`
    progress: float  # from 0 to 1


class Objective(nn.Module):
    """A training method. It adds named loss terms, and is checkpointed with the model."""

    def losses(self, step: Step) -> dict[str, Tensor]:
        raise NotImplementedError

    def after_update(self, model: nn.Module, index: int) -> None:
        pass


def masked_bce(scores: Tensor, targets: Tensor, weights: Tensor | float = 1) -> Tensor:
    """Binary cross-entropy, averaged over all cells, in which a NaN target costs nothing."""
    if not len(targets):  # a stream that the dataset lacks
        return scores.sum()
    known = (~targets.isnan()).float() * weights
    return functional.binary_cross_entropy(scores.nan_to_num(), targets.nan_to_num(), weight=known)


def near_edges(targets: Tensor) -> Tensor:
    """1 within EDGE_FRAMES of where a class starts or stops, in (clips, frames, classes)."""
    changes = functional.pad(targets.nan_to_num().diff(dim=1).abs().mT, (1, 0))
    return functional.max_pool1d(changes, 2 * EDGE_FRAMES + 1, 1, EDGE_FRAMES).mT


def disagreement(student: Prediction, teacher: Prediction) -> Tensor:
    """MSE(w, w′) + MSE(s, s′)."""
    tags = functional.mse_loss(student.tags, teacher.tags)
    return tags + functional.mse_loss(student.frames, teacher.frames)


class Supervised(Objective):
    """BCE(s(x), y) on timed clips and BCE(w(x), z) on the rest, wherever y and z are known.

    With `crossed`, both cover every clip: events also give tags, and a class that a tagged clip
    lacks is absent in all its frames. Frames near an onset or offset count `edge_weight` more.
    """

    def __init__(
        self, frame_weight: float, tag_weight: float, crossed: bool, edge_weight: float = 0
    ) -> None:
        super().__init__()
        self.edge_weight = edge_weight
        self.frame_weight = frame_weight
        self.tag_weight = tag_weight
        self.crossed = crossed

    def losses(self, step: Step) -> dict[str, Tensor]:
        timed, rest = step.rows.timed, slice(step.rows.timed.stop, None)
        if self.crossed:
            timed = rest = slice(None)
        targets = step.batch.frames[timed]
        weights = 1 + self.edge_weight * near_edges(targets) if self.edge_weight else 1
        frames = masked_bce(step.prediction.frames[timed], targets, weights)
        tags = masked_bce(step.prediction.tags[rest], step.batch.tags[rest])
        return {"frames": self.frame_weight * frames, "tags": self.tag_weight * tags}


class Tagging(Objective):
    """BCE(w(x), z) alone, for a network that does not say when."""

    def losses(self, step: Step) -> dict[str, Tensor]:
        return {"tags": masked_bce(step.prediction.tags, step.batch.tags)}
