import math

import torch
from torch import Tensor, nn

RANGE_DB = 80


class Levels(nn.Module):
    """Mel power of (clips, frames, bands) to the planes that a network reads.

    The first is the level, standardised in each band. With `noise_floor`, a second is the level
    above the clip's own noise floor, which looks much the same through any microphone. Without it,
    levels are the published ones, which end RANGE_DB under the clip's peak.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, bands: int, noise_floor: bool) -> None:
        super().__init__()
        self.noise_floor = noise_floor
        self.register_buffer("mean", torch.zeros(bands))
        self.register_buffer("deviation", torch.ones(bands))

    def decibels(self, power: Tensor) -> Tensor:
        if self.noise_floor:
            return 10 * (power + 1e-7).log10()
        level = 10 * power.clamp_min(1e-10).log10()
        return level.maximum(level.amax((1, 2), keepdim=True) - RANGE_DB)

    def fit(self, power: Tensor) -> None:
        level = self.decibels(power)
        self.mean.copy_(level.mean((0, 1)))
        self.deviation.copy_(level.std((0, 1)).clamp_min(1))

    def power(self, planes: Tensor) -> Tensor:
        """The mel power that gives these planes."""
        return ((planes[:, 0] * self.deviation + self.mean) * (math.log(10) / 10)).exp()

    def forward(self, power: Tensor) -> Tensor:
        level = self.decibels(power)
        planes = [(level - self.mean) / self.deviation]
        if self.noise_floor:
            some = level[:, ::10]
            floor = some.topk(max(1, int(some.shape[1]) // 5), 1, largest=False).values[:, -1:]
            planes.append((level - floor) / 10)
        return torch.stack(planes, -1).permute(0, 3, 1, 2)
