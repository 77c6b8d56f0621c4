"""The forward-backward CRNN: one CNN, and two classifiers that read time in opposite directions."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from core.models.blocks import strided_block
from core.models.crnn import Prediction


class Classifier(nn.Module):
    """Logits of (clips, frames, classes), each from that frame and those before it."""

    def __init__(self, inputs: int, width: int, layers: int, classes: int) -> None:
        super().__init__()
        self.gru = nn.GRU(inputs, width, layers, batch_first=True)
        self.dense = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, classes))

    def forward(self, frames: Tensor) -> Tensor:
        self.gru.flatten_parameters()  # cuDNN needs it again after a deep copy
        return self.dense(self.gru(frames)[0])


def pooled_blocks(planes: int, channels: Sequence[int]) -> list[nn.Module]:
    """As published: bands are max-pooled after every second layer and the last, and time never."""
    blocks = []
    for index, pair in enumerate(zip([planes, *channels], channels, strict=False), 1):
        blocks.append(strided_block(*pair, (1, 1)))
        if index % 2 == 0 or index == len(channels):
            blocks.append(nn.MaxPool2d((1, 2), ceil_mode=True))
    return blocks


def strided_blocks(planes: int, channels: Sequence[int]) -> list[nn.Module]:
    """Each halves the bands."""
    return [
        strided_block(*pair, (1, 2)) for pair in zip([planes, *channels], channels, strict=False)
    ]


class FBCRNN(nn.Module):
    """It takes planes of (clips, planes, frames, bands).

    Its frame scores are max(forward, backward), its tags the mean of the last forward and the first
    backward score, and `hidden` holds both directions' logits as (clips, frames, 2, classes).
    """

    def __init__(
        self,
        planes: int,
        bands: int,
        classes: int,
        blocks: str,
        channels: Sequence[int],
        temporal: int,
        width: int,
        layers: int,
    ) -> None:
        super().__init__()
        make = pooled_blocks if blocks == "pooled" else strided_blocks
        self.spectral = nn.Sequential(*make(planes, channels))
        with torch.no_grad():
            size = self.spectral.eval()(torch.zeros(1, planes, 1, bands)).numel()
        self.temporal = nn.Sequential()
        for _ in range(temporal):
            convolution = nn.Conv1d(size, size := width, 3, padding=1, bias=False)
            self.temporal.extend([convolution, nn.BatchNorm1d(width), nn.ReLU()])
        self.onward, self.backward = (Classifier(size, width, layers, classes) for _ in range(2))
        self.size, self.classes = size, classes
        self.train()

    @property
    def look_ahead(self) -> int:
        """The forward score of frame n depends on no input frame after n + look_ahead."""
        layers = (layer for layer in self.modules() if isinstance(layer, nn.Conv1d | nn.Conv2d))
        return sum(layer.kernel_size[0] // 2 for layer in layers)

    def encode(self, planes: Tensor) -> Tensor:
        if len(self.spectral):
            planes = self.spectral(planes.contiguous(memory_format=torch.channels_last))
        return self.temporal(planes.transpose(1, 2).flatten(2).mT).mT.float()

    def classify(self, frames: Tensor) -> Prediction:
        # Mixed precision pays in the convolutions alone.
        with torch.autocast(frames.device.type, enabled=False):
            logits = torch.stack([self.onward(frames), self.backward(frames.flip(1)).flip(1)], 2)
            scores = logits.sigmoid()
            return Prediction(scores.amax(2), (scores[:, -1, 0] + scores[:, 0, 1]) / 2, logits)

    def forward(self, planes: Tensor) -> Prediction:
        return self.classify(self.encode(planes))

    def latest(self, planes: Tensor) -> Tensor:
        """The forward classifier's scores at the last frame."""
        frames = self.encode(planes)
        with torch.autocast(frames.device.type, enabled=False):
            return self.onward(frames)[:, -1].sigmoid()
