"""A clip as the browser hears and sees it."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image

from core.audio.clips import Clip
from core.audio.decode import excerpt
from core.audio.features import MelSpectrum

RANGE_DB = 65


def playback_rate(rate: int) -> int:
    return min(max(rate, 8000), 48_000)


def clip_samples(root: Path, clip: Clip, rate: int) -> np.ndarray:
    return excerpt(root / clip.timeline, clip.onset, clip.offset, playback_rate(rate))


def sound(samples: np.ndarray, rate: int) -> bytes:
    """A WAV file, raised by up to 30 dB, since field recordings are often too quiet to judge."""
    file = io.BytesIO()
    gain = 0.7 / max(np.abs(samples).max(initial=0), 0.022)
    soundfile.write(file, samples * gain, playback_rate(rate), format="WAV")
    return file.getvalue()


@cache
def spectrum(rate: int) -> MelSpectrum:
    rate = playback_rate(rate)
    return MelSpectrum(rate, window=1024 if rate <= 24_000 else 2048, hop=rate // 125, bands=160)


def frequency_ticks(rate: int) -> list[tuple[int, float]]:
    """Round frequencies, and their height in the picture as a share."""
    centres = spectrum(rate).edges[1:-1]
    heights = (np.arange(len(centres)) + 0.5) / len(centres)
    return [
        (hertz, float(np.interp(hertz, centres, heights)))
        for hertz in (500, 1000, 2000, 4000, 8000, 16_000)
        if hertz < centres[-4]
    ]


def picture(samples: np.ndarray, rate: int) -> bytes:
    """A mel spectrogram as a grey PNG, which the editor colours."""
    mel = spectrum(rate)
    power = np.concatenate(list(mel.stream([samples if len(samples) else np.zeros(1, "float32")])))
    level = 10 * np.log10(power / mel.filters.sum(axis=1) + 1e-10)
    floor = max(level.max() - RANGE_DB, np.quantile(level, 0.1))
    grey = np.clip((level - floor) / max(level.max() - floor, 30), 0, 1) * 255
    file = io.BytesIO()
    Image.fromarray(grey.T[::-1].astype(np.uint8)).save(file, "PNG", compress_level=1)
    return file.getvalue()
