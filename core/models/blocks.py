"""The two kinds of convolutional block. Both shrink (time, bands) by the factors given."""

import math

from torch import Tensor, nn


def strided_block(inputs: int, outputs: int, shrink: tuple[int, int]) -> nn.Module:
    """It shrinks by striding, so it never computes what pooling would throw away."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, shrink, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Gate(nn.Module):
    """GLU(x) = Linear(x)·σ(x), with the linear map acting on channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.linear = nn.Linear(channels, channels)

    def forward(self, maps: Tensor) -> Tensor:
        return self.linear(maps.permute(0, 2, 3, 1)).permute(0, 3, 1, 2) * maps.sigmoid()


def gated_block(inputs: int, outputs: int, shrink: tuple[int, int], dropout: float) -> nn.Module:
    """The published block."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1),
        nn.BatchNorm2d(outputs, eps=1e-3, momentum=0.99),
        Gate(outputs),
        nn.Dropout(dropout),
        nn.AvgPool2d(shrink, ceil_mode=shrink[1] > 1),
    )


def initialise_as_published(module: nn.Module) -> None:
    if isinstance(module, nn.Conv2d):
        nn.init.xavier_uniform_(module.weight, gain=math.sqrt(2))
    elif isinstance(module, nn.Linear):
        nn.init.normal_(module.weight, std=0.01)
    elif isinstance(module, nn.GRU):
        for weight in module.parameters():
            if weight.ndim > 1:
                nn.init.orthogonal_(weight)
    if isinstance(module, nn.Conv2d | nn.Linear) and module.bias is not None:
        nn.init.zeros_(module.bias)
