"""Augmentation of an array's spectra, of (clips, frames, nodes, parts, bands), and of its planes.

A clip's microphones share each draw, so that where a sound comes from stays as it was.
"""

import math

import torch
from torch import Tensor, nn

from core.training.augment import uniform

GROUP = 4  # clips in a row that come from the same microphones, and so can be mixed
LARGEST_MASK = 0.2  # of the frames or bands
LARGEST_WARP = math.log(1.3)


def per_clip(values: Tensor, like: Tensor) -> Tensor:
    return values.reshape(*values.shape, *[1] * (like.ndim - values.ndim))


def normal(like: Tensor, deviation: float, limit: float) -> Tensor:
    return nn.init.trunc_normal_(like.new_empty(len(like)), std=deviation, a=-limit, b=limit)


def amplified(spectra: Tensor, gains: Tensor) -> Tensor:
    spectra[..., ::3, :] *= per_clip(gains, spectra)
    return spectra


def peak_normalised(spectra: Tensor) -> Tensor:
    return amplified(spectra, 1 / spectra[..., ::3, :].flatten(1).amax(1).clamp_min(1e-5))


def scale(spectra: Tensor, deviation: float) -> Tensor:
    """A gain of e^g, with g normal and cut at three deviations."""
    return amplified(spectra, normal(spectra, deviation, 3 * deviation).exp())


def mix(spectra: Tensor, tags: Tensor, chance: float) -> tuple[Tensor, Tensor]:
    """Some clips sound together with the next of their group. As for any two unrelated signals,
    their powers add and their cross powers add. Their tags unite."""
    chosen = (uniform(spectra, 0, 1) < chance).nonzero()[:, 0]
    partners = (chosen - chosen % GROUP + (chosen + 1) % GROUP).clamp(max=len(spectra) - 1)
    own, other = spectra[chosen], spectra[partners]
    cross = sum(x[..., 1:3, :] * x[..., :1, :] * x[..., -1:, :] for x in (own, other))
    own[..., ::3, :].hypot_(other[..., ::3, :])
    own[..., 1:3, :] = cross / (own[..., :1, :] * own[..., -1:, :]).clamp_min(1e-20)
    united = tags[chosen].maximum(tags[partners])
    return spectra.index_copy_(0, chosen, own), tags.index_copy(0, chosen, united)


def warp_bands(spectra: Tensor, deviation: float) -> Tensor:
    """The mel axis is stretched by α up to a knee, and from there runs straight to the top."""
    top = spectra.shape[-1] - 1
    alpha = normal(spectra, deviation, LARGEST_WARP).exp()[:, None]
    knee = (torch.empty_like(alpha).exponential_(2).clamp(max=0.99) * top) / alpha.clamp_min(1)
    bands = torch.arange(top + 1, device=spectra.device)
    above = top - (top - bands) * (top - alpha * knee) / (top - knee)
    sources = torch.where(bands < knee, alpha * bands, above).clamp(0, top)
    sources = sources.reshape(len(spectra), 1, 1, 1, -1)
    low, high = (spectra.gather(-1, x.long().expand_as(spectra)) for x in (sources, sources.ceil()))
    return low.lerp(high, sources.frac())


def drop_nodes(spectra: Tensor, chance: float) -> Tensor:
    """As when a node is off for a while. A clip keeps at least one of those that it has."""
    has = spectra[:, ::10, :, 0].amax((1, 3)) > 0
    draws = torch.rand(has.shape, device=spectra.device) * has
    kept = (draws >= chance) | (draws == draws.amax(1, keepdim=True))
    return spectra.mul_(per_clip(kept[:, None], spectra))


def mask(planes: Tensor, axis: int, most: int) -> Tensor:
    """Zero one run of frames or bands in each clip of (clips, planes, frames, bands)."""
    size = planes.shape[axis]
    width = uniform(planes, 0, min(most, int(LARGEST_MASK * size)) + 1, 1).floor()
    places = (
        torch.arange(size, device=planes.device)
        - (uniform(planes, 0, 1, 1) * (size - width + 1)).floor()
    )
    kept = (places < 0) | (places >= width)
    return planes.mul_(kept[:, None, :, None] if axis == 2 else kept[:, None, None])
