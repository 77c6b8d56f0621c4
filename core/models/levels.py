import torch
from torch import Tensor, nn


def decibels(power: Tensor) -> Tensor:
    return 10 * (power + 1e-7).log10()


class Levels(nn.Module):
    """Mel power of (clips, frames, bands) to the two planes that a network reads.

    One is the level, standardised in each band. The other is the level above the clip's own noise
    floor, which looks much the same through any microphone.
    """

    PLANES = 2
    mean: Tensor
    deviation: Tensor

    def __init__(self, bands: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(bands))
        self.register_buffer("deviation", torch.ones(bands))

    def fit(self, power: Tensor) -> None:
        level = decibels(power)
        self.mean.copy_(level.mean((0, 1)))
        self.deviation.copy_(level.std((0, 1)).clamp_min(1))

    def forward(self, power: Tensor) -> Tensor:
        level = decibels(power)
        some = level[:, ::10]
        floor = some.kthvalue(max(1, some.shape[1] // 5), dim=1, keepdim=True).values
        planes = (level - self.mean) / self.deviation, (level - floor) / 10
        return torch.stack(planes, -1).permute(0, 3, 1, 2)
