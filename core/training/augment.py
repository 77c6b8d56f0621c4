"""Augmentation of mel power, of shape (clips, frames, bands)."""

import torch
from torch import Tensor
from torch.nn import functional

from core.training.batches import Batch

ECHO_SECONDS = 0.32


def uniform(like: Tensor, low: float, high: float, *shape: int) -> Tensor:
    return like.new_empty(len(like), *shape).uniform_(low, high)


def either(a: Tensor, b: Tensor) -> Tensor:
    """Present if one is, absent if both are, and otherwise unknown."""
    return torch.where((a == 1) | (b == 1), 1.0, torch.maximum(a, b))


def add_clips(batch: Batch, other: Batch, chance: float) -> Batch:
    """Some clips sound together with their partner in the other batch."""
    chosen = uniform(batch.power, 0, 1, 1, 1) < chance
    return Batch(
        batch.power + chosen * other.power,
        either(batch.frames, torch.where(chosen, other.frames, 0)),
        either(batch.tags, torch.where(chosen[:, 0], other.tags, 0)),
    )


def reverberate(power: Tensor, chance: float, hop_seconds: float) -> Tensor:
    """Put some dry clips in a room, by letting their power die away over time."""
    length = round(ECHO_SECONDS / hop_seconds)
    delays = torch.arange(length, device=power.device) * hop_seconds
    echo = 10 ** (-6 * delays / uniform(power, 0.15, 0.7, 1))
    echo *= uniform(power, 0, 1, 1) < chance
    echo[:, 0] += uniform(power, 0.01, 2)
    kernels = (echo / echo.sum(1, keepdim=True)).flip(1)[:, None, :, None]
    padded = functional.pad(power, (0, 0, length - 1, 0))
    return functional.conv2d(padded[None], kernels, groups=len(power))[0].clamp_min(0)


def colour(power: Tensor, filter_db: float, band_shift: int, warp: float) -> Tensor:
    """As through another microphone and at another pitch: a smooth filter and a gain, and the
    bands shifted and scaled."""
    clips, frames, bands = power.shape
    knots = uniform(power, -filter_db, filter_db, 1, 6) + uniform(
        power, -filter_db, filter_db, 1, 1
    )
    gains = 10 ** (functional.interpolate(knots, bands, mode="linear", align_corners=True) / 10)
    shifts = torch.randint(-band_shift, band_shift + 1, (clips, 1, 1), device=power.device)
    scaled = torch.arange(bands, device=power.device) * uniform(power, -warp, warp, 1, 1).exp()
    sources = (scaled.round().long() + shifts).clamp(0, bands - 1)
    return (power * gains).gather(2, sources.expand(-1, frames, -1))


def add_noise(power: Tensor, share: float) -> Tensor:
    """Gaussian noise on the magnitudes, at a share of each band's root mean square."""
    deviation = share * power.mean(1, keepdim=True).sqrt()
    return (power.sqrt() + deviation * torch.randn_like(power)).square()
