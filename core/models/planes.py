import torch
from torch import Tensor, nn

FLOOR = 1e-5  # of the root of the mel power


class Planes(nn.Module):
    """Spectra of (clips, frames, nodes, parts, bands) to planes of (clips, planes, frames, bands).

    Each node gives the level of one microphone, standardised in each band. A pair gives both levels
    and, between them, the sine and cosine of their phase difference; unless `unit`, these shrink
    with the coherence. A node that is missing, and so all zero, gives zeros.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, bands: int, unit: bool) -> None:
        super().__init__()
        self.unit = unit
        self.register_buffer("mean", torch.zeros(bands))
        self.register_buffer("deviation", torch.ones(bands))

    def fit(self, spectra: Tensor) -> None:
        roots = spectra[..., ::3, :].flatten(0, -2)
        if (heard := roots.any(1)).sum() > 1:
            levels = (roots[heard] + FLOOR).log()
            self.mean.copy_(levels.mean(0))
            self.deviation.copy_(levels.std(0).clamp_min(0.1))

    def forward(self, spectra: Tensor) -> Tensor:
        planes, roots = spectra.clone(), spectra[..., ::3, :]
        heard = roots.amax(-1, keepdim=True) > 0
        planes[..., ::3, :] = (
            (roots + FLOOR).log_().sub_(self.mean).div_(self.deviation).mul_(heard)
        )
        if self.unit and spectra.shape[3] > 1:
            planes[..., 1:3, :] /= spectra[..., 1:2, :].hypot(spectra[..., 2:3, :]).clamp_min(1e-12)
        return planes.flatten(2, 3).transpose(1, 2)
