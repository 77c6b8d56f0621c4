from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

TIME_STRIDE = 4


class Prediction(NamedTuple):
    frames: Tensor  # (clips, frames, classes), in [0, 1]
    tags: Tensor  # (clips, classes), in [0, 1]
    hidden: Tensor  # (clips, frames, width)


class AttentionPooling(nn.Module):
    """Frame scores s = σ(W₁h), attention a = softmax(W₂h) over classes, tags w = Σ s·a / Σ a.

    The softmax has one more entry, fixed at 0, that stands for silence. Without it, one of few
    classes must take the attention of silent frames, and its tag then drags its scores up there.
    """

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.score = nn.Linear(width, classes)
        self.attention = nn.Linear(width, classes)
        # Most frames hold no event. Starting there saves the steps that would go into learning it.
        nn.init.constant_(self.score.bias, -2.7)

    def forward(self, hidden: Tensor) -> Prediction:
        frames = self.score(hidden).sigmoid()
        logits = nn.functional.pad(self.attention(hidden), (0, 1))
        attention = logits.softmax(-1)[..., :-1].clamp_min(1e-7)
        tags = (frames * attention).sum(1) / attention.sum(1)
        return Prediction(frames, tags.clamp(0, 1), hidden)


class CRNN(nn.Module):
    """Strided convolutions, a bidirectional GRU and attention pooling.

    It takes levels of (clips, planes, frames, bands) and gives a score every TIME_STRIDE frames.
    """

    def __init__(
        self, classes: int, planes: int, bands: int, channels: Sequence[int], width: int
    ) -> None:
        super().__init__()
        blocks: list[nn.Module] = []
        for index, outputs in enumerate(channels):
            stride = (2 if index < 2 else 1, 2)
            blocks += [
                nn.Conv2d(planes, outputs, 3, stride, padding=1, bias=False),
                nn.BatchNorm2d(outputs),
                nn.ReLU(inplace=True),
            ]
            planes, bands = outputs, (bands + 1) // 2
        self.convolutions = nn.Sequential(*blocks)
        self.recurrence = nn.GRU(planes * bands, width, batch_first=True, bidirectional=True)
        self.pooling = AttentionPooling(2 * width, classes)

    def forward(self, levels: Tensor) -> Prediction:
        maps = self.convolutions(levels.contiguous(memory_format=torch.channels_last))
        self.recurrence.flatten_parameters()  # cuDNN needs it again after a deep copy
        # Mixed precision pays in the convolutions alone.
        with torch.autocast(levels.device.type, enabled=False):
            hidden, _ = self.recurrence(maps.permute(0, 2, 3, 1).flatten(2).float())
            return self.pooling(hidden)
