"""The CRNN and its feature-pyramid variant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from core.models.blocks import gated_block, initialise_as_published, strided_block


class Prediction(NamedTuple):
    frames: Tensor  # (clips, frames, classes), in [0, 1]
    tags: Tensor  # (clips, classes), in [0, 1]
    hidden: Tensor  # (clips, frames, width)

    def rows(self, rows: slice) -> "Prediction":
        return Prediction(*(part[rows] for part in self))


@dataclass(frozen=True)
class Shape:
    classes: int
    planes: int
    bands: int
    channels: Sequence[int]
    gated: bool  # the published blocks and initial weights
    width: int
    layers: int
    dropout: float
    silence: bool

    def block(self, inputs: int, outputs: int, shrink: tuple[int, int]) -> nn.Module:
        if self.gated:
            return gated_block(inputs, outputs, shrink, self.dropout)
        return strided_block(inputs, outputs, shrink)


class AttentionPooling(nn.Module):
    """Frame scores s = σ(W₁h), attention a = softmax(W₂h) over classes, tags w = Σ s·a / Σ a.

    With `silence`, the softmax has one more entry, fixed at 0. Without it, one of few classes must
    take the attention of silent frames, and its tag then drags its scores up there.
    """

    def __init__(self, width: int, classes: int, silence: bool) -> None:
        super().__init__()
        self.score = nn.Linear(width, classes)
        self.attention = nn.Linear(width, classes)
        self.silence = silence
        # Most frames hold no event. Starting there saves the steps that would go into learning it.
        nn.init.constant_(self.score.bias, -2.7)

    def forward(self, hidden: Tensor) -> Prediction:
        frames = self.score(hidden).sigmoid()
        logits = nn.functional.pad(self.attention(hidden), (0, int(self.silence)))
        attention = logits.softmax(-1)[..., : frames.shape[-1]].clamp_min(1e-7)
        tags = (frames * attention).sum(1) / attention.sum(1)
        return Prediction(frames, tags.clamp(0, 1), hidden)


class Recurrence(nn.Module):
    """A bidirectional GRU over maps of (clips, channels, frames, bands)."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        inputs = shape.channels[-1] * -(-shape.bands // 2 ** len(shape.channels))
        self.gru = nn.GRU(inputs, shape.width, shape.layers, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, maps: Tensor) -> Tensor:
        self.gru.flatten_parameters()  # cuDNN needs it again after a deep copy
        return self.dropout(self.gru(maps.permute(0, 2, 3, 1).flatten(2).float())[0])


class CRNN(nn.Module):
    """Convolutions, a bidirectional GRU and attention pooling.

    It takes levels of (clips, planes, frames, bands) and gives a score every TIME_STRIDE frames.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        sizes = zip([shape.planes, *shape.channels], shape.channels, strict=False)
        self.convolutions = nn.Sequential(
            *(shape.block(*pair, (2 if index < 2 else 1, 2)) for index, pair in enumerate(sizes))
        )
        self.recurrence = Recurrence(shape)
        self.pooling = AttentionPooling(2 * shape.width, shape.classes, shape.silence)

    def forward(self, levels: Tensor) -> Prediction:
        scales = self.scales(levels.contiguous(memory_format=torch.channels_last))
        # Mixed precision pays in the convolutions alone.
        with torch.autocast(levels.device.type, enabled=False):
            return self.pooling(self.hidden(scales))

    def scales(self, levels: Tensor) -> list[Tensor]:
        return [self.convolutions(levels)]

    def hidden(self, scales: list[Tensor]) -> Tensor:
        return self.recurrence(scales[0])


class PyramidCRNN(CRNN):
    """FP-CRNN: one more block, applied twice, halves time twice. Each of the three scales has its
    own GRU, and they are joined from the coarsest up: h = W(g₁ ‖ up(W′(g₂ ‖ up(g₄))))."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.halve = shape.block(shape.channels[-1], shape.channels[-1], (2, 1))
        self.coarser = nn.ModuleList(Recurrence(shape) for _ in range(2))
        self.joins = nn.ModuleList(nn.Conv1d(4 * shape.width, 2 * shape.width, 1) for _ in range(2))

    def scales(self, levels: Tensor) -> list[Tensor]:
        whole = self.convolutions(levels)
        half = self.halve(whole)
        return [whole, half, self.halve(half)]

    def hidden(self, scales: list[Tensor]) -> Tensor:
        recurrences = zip([self.recurrence, *self.coarser], scales, strict=True)
        *finer, joined = (recurrence(maps).transpose(1, 2) for recurrence, maps in recurrences)
        for join, fine in zip(self.joins, reversed(finer), strict=True):
            up = nn.functional.interpolate(joined, fine.shape[2], mode="linear", align_corners=True)
            joined = join(torch.cat([fine, up], 1))
        return joined.transpose(1, 2)


def build_network(model: str, shape: Shape) -> CRNN:
    network = {"crnn": CRNN, "fp-crnn": PyramidCRNN}[model](shape)
    return network.apply(initialise_as_published) if shape.gated else network
