"""The two kinds of convolutional block.

Maps are (clips, channels, bands, frames), with channels last in memory. Time is the inner axis,
since a CPU convolves along that one, and deep maps have too few bands to keep it busy.
"""

import math
from functools import cache

import torch
from torch import Tensor, nn

CHANNELS_LAST, CHANNELS_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)
CACHED_VALUES = 2**20  # as many as stay in a processor's cache from one operation to the next


def strided_block(inputs: int, outputs: int, shrink: tuple[int, int]) -> nn.Module:
    """It shrinks by striding, so it never computes what pooling would throw away."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, shrink, padding=1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


@cache
def mask_stock(size: int, share: float, dtype: torch.dtype) -> Tensor:
    kept = torch.rand(size, generator=torch.Generator().manual_seed(0)) >= share
    return (kept / (1 - share)).to(dtype)


class Dropout(nn.Dropout):
    """On a CPU, drawing masks takes longer than the convolutions. So each mask is cut, at a random
    place, from one long one."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        size = max(4 * CACHED_VALUES, 2 ** (input.numel().bit_length() + 1))
        first = int(torch.randint(size // 2, ()))
        return input * mask_stock(size, self.p, input.dtype)[first:][: input.numel()].view_as(input)


class GatedBlock(nn.Module):
    """The published block: convolution, batch norm, GLU(x) = Linear(x)·σ(x), dropout, pooling."""

    def __init__(self, inputs: int, outputs: int, shrink: tuple[int, int], dropout: float) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
        self.norm = nn.BatchNorm2d(outputs, eps=1e-3, momentum=0.99)
        self.linear = nn.Linear(outputs, outputs)
        self.dropout = Dropout(dropout)
        self.pool = nn.AvgPool2d(shrink, ceil_mode=shrink[0] > 1)

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.convolution(maps).contiguous(memory_format=torch.channels_last)
        points = self.norm(maps).permute(CHANNELS_LAST)
        if not (self.training and points.is_cpu):
            return self.gate_and_pool(points).permute(CHANNELS_FIRST)
        parts = points.split(max(1, CACHED_VALUES // points[0].numel()))
        return torch.cat([self.gate_and_pool(part) for part in parts]).permute(CHANNELS_FIRST)

    def gate_and_pool(self, points: Tensor) -> Tensor:
        """Of (clips, bands, frames, channels)."""
        gated = self.dropout(self.linear(points) * points.sigmoid())
        return self.pool(gated.permute(CHANNELS_FIRST)).permute(CHANNELS_LAST)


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
