"""The CRNN and its feature-pyramid variant."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from core.models.blocks import Dropout, GatedBlock, initialise_as_published, strided_block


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
    stride: int  # input frames to each that is scored
    embedded: int  # the width of a pretrained embedding beside the convolutions, or 0
    channels: Sequence[int]
    gated: bool  # the published blocks and initial weights
    width: int
    layers: int
    dropout: float
    silence: bool

    def block(self, inputs: int, outputs: int, shrink: tuple[int, int]) -> nn.Module:
        if self.gated:
            return GatedBlock(inputs, outputs, shrink, self.dropout)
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
    """A bidirectional GRU over maps of (clips, channels, bands, frames), and over what comes
    beside them as (clips, values, frames)."""

    def __init__(self, shape: Shape, beside: int = 0) -> None:
        super().__init__()
        inputs = shape.channels[-1] * -(-shape.bands // 2 ** len(shape.channels)) + beside
        self.gru = nn.GRU(inputs, shape.width, shape.layers, batch_first=True, bidirectional=True)
        self.dropout = Dropout(shape.dropout)

    def forward(self, maps: Tensor, beside: Tensor | None = None) -> Tensor:
        self.gru.flatten_parameters()  # cuDNN needs it again after a deep copy
        frames = maps.permute(0, 3, 2, 1).flatten(2).float()
        if beside is not None:
            beside = nn.functional.interpolate(beside.float(), frames.shape[1], mode="linear")
            frames = torch.cat([frames, beside.transpose(1, 2)], 2)
        return self.dropout(self.gru(frames)[0])


class CRNN(nn.Module):
    """Convolutions, a bidirectional GRU and attention pooling.

    It takes levels of (clips, planes, frames, bands) and gives a score every `stride` frames.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        sizes = zip([shape.planes, *shape.channels], shape.channels, strict=False)
        self.convolutions = nn.Sequential(
            *(shape.block(*pair, (2, 2 if index < 2 else 1)) for index, pair in enumerate(sizes))
        )
        self.averaged, beside = shape.stride // 4, shape.channels[-1] * bool(shape.embedded)
        if beside:
            self.projection = nn.Sequential(
                nn.BatchNorm1d(shape.embedded), Dropout(0.5), nn.Conv1d(shape.embedded, beside, 1)
            )
        self.recurrence = Recurrence(shape, beside)
        self.pooling = AttentionPooling(2 * shape.width, shape.classes, shape.silence)

    def forward(self, levels: Tensor, embeddings: Tensor | None = None) -> Prediction:
        if self.averaged > 1:
            levels = nn.functional.avg_pool2d(levels, (self.averaged, 1))
        scales = self.scales(levels.transpose(2, 3).contiguous(memory_format=torch.channels_last))
        beside = None if embeddings is None else self.projection(embeddings)
        # Mixed precision pays in the convolutions alone.
        with torch.autocast(levels.device.type, enabled=False):
            return self.pooling(self.hidden(scales, beside))

    def scales(self, levels: Tensor) -> list[Tensor]:
        return [self.convolutions(levels)]

    def hidden(self, scales: list[Tensor], beside: Tensor | None) -> Tensor:
        return self.recurrence(scales[0], beside)


class PyramidCRNN(CRNN):
    """FP-CRNN: one more block, applied twice, halves time twice. Each of the three scales has its
    own GRU, and they are joined from the coarsest up: h = W(g₁ ‖ up(W′(g₂ ‖ up(g₄))))."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        self.halve = shape.block(shape.channels[-1], shape.channels[-1], (1, 2))
        self.coarser = nn.ModuleList(Recurrence(shape) for _ in range(2))
        self.joins = nn.ModuleList(nn.Conv1d(4 * shape.width, 2 * shape.width, 1) for _ in range(2))

    def scales(self, levels: Tensor) -> list[Tensor]:
        whole = self.convolutions(levels)
        half = self.halve(whole)
        return [whole, half, self.halve(half)]

    def hidden(self, scales: list[Tensor], beside: Tensor | None) -> Tensor:
        coarse = (
            recurrence(maps) for recurrence, maps in zip(self.coarser, scales[1:], strict=True)
        )
        *finer, joined = (x.transpose(1, 2) for x in (self.recurrence(scales[0], beside), *coarse))
        for join, fine in zip(self.joins, reversed(finer), strict=True):
            up = nn.functional.interpolate(joined, fine.shape[2], mode="linear", align_corners=True)
            joined = join(torch.cat([fine, up], 1))
        return joined.transpose(1, 2)


def build_network(model: str, shape: Shape) -> CRNN:
    network = {"crnn": CRNN, "fp-crnn": PyramidCRNN}[model](shape)
    return network.apply(initialise_as_published) if shape.gated else network
