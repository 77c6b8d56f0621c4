"""A quick look at a file: whether it is silent or clipped, how high its sound lies, and a print by
which to know a copy of it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import fft

from core.audio.decode import opened, read, stream

EXCERPTS, EXCERPT_SECONDS = 6, 2
SILENT = 1e-4  # of full scale: three steps of a 16-bit file
PRINT_SIZE, WINDOW = 128, 512
OCTAVES = 8000 * 2 ** np.arange(5)  # hertz


class Inspection(NamedTuple):
    is_silent: bool
    clipped: float  # the share of the samples
    above: list[float]  # the share of its sound above each of OCTAVES
    print: str


def inspect(path: Path) -> Inspection:
    with opened(path) as file:
        rate, spare = file.samplerate, file.frames // file.samplerate - EXCERPT_SECONDS
        if spare <= (EXCERPTS - 1) * EXCERPT_SECONDS:
            samples = read(file, file.frames)
        else:
            parts = []
            for index in range(EXCERPTS):
                file.seek(index * spare // (EXCERPTS - 1) * rate)
                parts.append(read(file, EXCERPT_SECONDS * rate))
            samples = np.concatenate(parts)
    heights, mono = np.abs(samples), samples.mean(axis=1)
    is_silent = np.ptp(mono) < 2 * SILENT if len(mono) else True
    is_silent = is_silent and all(np.ptp(x) < 2 * SILENT for x in stream(path, rate) if len(x))
    clipped = float(np.mean(heights > 0.99)) if len(mono) else 0
    return Inspection(bool(is_silent), clipped, shares_above(mono, rate), print_of(mono))


def shares_above(samples: np.ndarray, rate: int) -> list[float]:
    """Sound is what stands out from the noise: for a moment, as a bat does, or at some pitch, as a
    cricket does. The higher of the two counts."""
    shares = np.zeros(len(OCTAVES))
    if rate > 2 * OCTAVES[0] and len(samples) >= 8 * WINDOW:
        windows = samples[: len(samples) // WINDOW * WINDOW].reshape(-1, WINDOW)
        power = np.abs(fft.rfft(windows * np.hanning(WINDOW).astype(np.float32))[:, 1:]) ** 2
        hertz, mean = fft.rfftfreq(WINDOW, 1 / rate)[1:], power.mean(axis=0)
        usual = np.median(power[:: 1 + len(power) // 200], axis=0)
        for sound in (
            (power - 50 * usual).clip(0).sum(axis=0),
            (mean - 4 * np.median(mean)).clip(0),
        ):
            own = [sound[hertz > edge].sum() / (sound.sum() + 1e-20) for edge in OCTAVES]
            shares = np.maximum(shares, own)
    return shares.round(3).tolist()


def print_of(samples: np.ndarray) -> str:
    """Where the level bends up or down. Another gain, rate or format changes little of it."""
    if len(samples) < 4 * PRINT_SIZE:
        return "1" * PRINT_SIZE
    edges = np.linspace(0, len(samples), PRINT_SIZE + 3).astype(int)
    levels = np.log(np.add.reduceat(samples**2, edges[:-1]) / np.diff(edges) + 1e-12)
    return "".join(map(str, np.sign(np.diff(levels, 2).round(4)).astype(int) + 1))
