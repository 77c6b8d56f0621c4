"""The lower half of YAMNet, frozen, as a part of a detector.

It reads the detector's own mel power, so it hears every augmentation, runs on any device and is
exported with the rest. Its upper half tells classes apart no better, and blurs time.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from core.audio.features import MelSpectrum, mel_filters

# Each separable layer's outputs and stride, after one plain convolution.
SEPARABLE = [(64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), (512, 1)]
FFT, RATE, HOP, BANDS = 512, 16_000, 160, 64  # of YAMNet's own spectrogram
LEVEL = 0.24  # every clip's magnitudes are brought to this root mean square
CLIPS_AT_ONCE = 4  # on a CPU, so that the maps stay in its cache


class Pretrained(nn.Module):
    """Mel power of (clips, frames, bands) to embeddings of (clips, WIDTH, a frame per 160 ms)."""

    WIDTH = SEPARABLE[-1][0]
    bands: Tensor

    def __init__(self, spectrum: MelSpectrum) -> None:
        super().__init__()
        self.spectrum, inputs = spectrum, 32
        self.layers = nn.ModuleList([nn.Conv2d(1, inputs, 3, 2)])
        for outputs, stride in SEPARABLE:
            self.layers.append(
                nn.Conv2d(inputs, inputs, 3, stride, int(stride == 1), groups=inputs)
            )
            self.layers.append(nn.Conv2d(inputs, inputs := outputs, 1))
        self.register_buffer("bands", torch.zeros(spectrum.bands, BANDS))
        self.requires_grad_(False)

    def load(self, filters: np.ndarray, layers: list[tuple[np.ndarray, np.ndarray]]) -> None:
        """Take YAMNet's mel filters of (bands, bins), and its convolutions' weights and biases."""
        own = self.spectrum
        widths = own.filters.sum(axis=1) ** (1 if own.magnitude else 0.5)
        between = mel_filters(own.edges / own.expansion, FFT, RATE) @ filters.T
        self.bands.copy_(torch.from_numpy(between / widths.clip(1e-3)[:, None]))
        for layer, (weight, bias) in zip(self.layers, layers, strict=False):
            layer.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})

    def forward(self, power: Tensor) -> Tensor:
        with torch.autocast(power.device.type, enabled=False):
            magnitudes = power.sqrt() @ self.bands
            gain = LEVEL / (magnitudes.square().mean((1, 2), keepdim=True).sqrt() + 1e-9)
            maps = (gain * magnitudes + 1e-3).log()[:, None]
        own = self.spectrum
        if (stretch := own.hop * own.expansion * RATE / own.rate / HOP) != 1:
            maps = functional.interpolate(maps, scale_factor=(stretch, 1), mode="bilinear")
        if not maps.is_cpu or torch.jit.is_tracing():
            return self.embed(maps)
        return torch.cat([self.embed(part) for part in maps.split(CLIPS_AT_ONCE)])

    def embed(self, maps: Tensor) -> Tensor:
        maps = functional.pad(maps, (0, 0, 0, -int(maps.shape[2]) % 16))
        for layer in self.layers:
            if layer.stride != (1, 1):  # TensorFlow pads these at the end alone
                maps = functional.pad(maps, (0, 1, 0, 1))
            maps = layer(maps.contiguous(memory_format=torch.channels_last)).clamp_(0, 6)
        return maps.mean(3).sqrt()
