"""A network together with the features that it hears and the way its scores become events."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from core.audio.cache import CachedFeatures
from core.audio.features import MelSpectrum
from core.errors import EarmarkError
from core.evaluation.decoding import Decoder
from core.labels.table import Seconds
from core.models.crnn import CRNN, TIME_STRIDE, Prediction
from core.models.levels import Levels
from core.recipes.config import EventsConfig
from core.training.device import mixed_precision
from core.workspace.runs import Run

WINDOWS_AT_ONCE = 32
WEIGHTS = "model.safetensors"


class Detector(nn.Module):
    def __init__(self, config: EventsConfig, lengths: Mapping[str, Seconds]) -> None:
        """`lengths` has the classes, in order, each with the typical length of its events."""
        super().__init__()
        self.classes = list(lengths)
        self.spectrum = MelSpectrum(config.rate, config.window, config.hop, config.bands)
        self.frame_seconds = TIME_STRIDE * config.hop / config.rate
        self.clip_frames = max(2, round(config.clip_seconds / self.frame_seconds))
        self.decoder = Decoder(
            lengths,
            self.frame_seconds,
            config.median_share,
            config.threshold,
            config.peak_threshold,
            config.dip_share,
            config.absent_threshold,
            reach=self.clip_frames // 2,
        )
        self.levels = Levels(config.bands)
        self.network = CRNN(
            len(lengths), Levels.PLANES, config.bands, config.channels, config.width
        )

    def forward(self, power: Tensor) -> Prediction:
        levels = self.levels(power)
        with mixed_precision(power.device):
            return self.network(levels)

    @torch.no_grad()
    def hear(self, windows: Sequence[tuple[CachedFeatures, int]]) -> Prediction:
        """The prediction for clips, each given by its recording and its first frame."""
        length = self.clip_frames * TIME_STRIDE
        power = np.stack(
            [features.read(first * TIME_STRIDE, length) for features, first in windows]
        )
        return self.eval()(torch.from_numpy(power).to(self.levels.mean.device))

    def scores(self, recordings: Sequence[CachedFeatures]) -> Iterator[np.ndarray]:
        """Scores of (frames, classes) for each recording, of any length.

        Windows overlap by half and fade into each other, so there are no seams.
        """
        size = self.clip_frames
        fade = np.bartlett(size + 2)[1:-1, None].astype(np.float32)
        lengths = [math.ceil(features.frames / TIME_STRIDE) for features in recordings]
        starts = [[*range(0, n - size, size // 2), max(0, n - size)] for n in lengths]
        heard = self.window_scores(
            (features, first)
            for features, firsts in zip(recordings, starts, strict=True)
            for first in firsts
        )
        for length, firsts in zip(lengths, starts, strict=True):
            total = np.zeros((max(length, size), len(self.classes)), np.float32)
            weight = np.zeros((len(total), 1), np.float32)
            for first in firsts:
                total[first : first + size] += fade * next(heard)
                weight[first : first + size] += fade
            yield (total / weight)[:length]

    def window_scores(self, windows: Iterator[tuple[CachedFeatures, int]]) -> Iterator[np.ndarray]:
        while some := list(islice(windows, WINDOWS_AT_ONCE)):
            yield from self.hear(some).frames.cpu().numpy()


def load_detector(run: Run) -> Detector:
    if (state := run.status().state) != "done":
        raise EarmarkError(f"{run.name} has no model: its state is {state}.")
    detector = Detector(EventsConfig(**run.read("config")), run.read("manifest")["classes"])
    detector.load_state_dict(load_file(run.folder / WEIGHTS))
    return detector
