"""A stretch of audio as columns for the browser to draw: a waveform, and a spectrum of each."""

import math

import numpy as np
from scipy import fft

from core.audio.clips import Clip
from core.review.media import Source

MOST_SAMPLES = 4_200_000  # past this, each column is drawn from a sample of its audio
LEVELS_A_DECIBEL, FLOOR_DB = 1.6, -150


def window_size(rate: int, per_column: float) -> int:
    """Short enough for what a column shows, and long enough to tell pitches apart."""
    longest = 512 if rate <= 24_000 else 1024
    return int(np.clip(2 ** round(math.log2(max(1, 8 * per_column))), 64, longest))


def picture(source: Source, clip: Clip, width: int) -> bytes:
    """The lowest and the highest sample of each column, as float32; then a byte for each frequency
    of each column, up to half the rate. Levels are absolute, so that pictures fit together."""
    rate, seconds = source.rate, (clip.offset - clip.onset) / width
    size = window_size(rate, seconds * rate)
    if width * seconds * rate > MOST_SAMPLES:
        middles = clip.onset + (np.arange(width) + 0.5) * seconds
        samples = source.pieces(middles - 2 * size / rate, 4 * size)
        low, high, windows = samples.min(1), samples.max(1), samples.reshape(width, 4, size)
    else:
        first = math.floor(clip.onset * rate) - size
        edges = (clip.onset + np.arange(width + 1) * seconds) * rate - first
        samples = source.pieces(np.array([first / rate]), math.ceil(edges[-1]) + size)[0]
        low, high = envelope(samples, edges)
        count = math.ceil(2 * seconds * rate / size)  # windows overlap by half or more
        middles = edges[:-1, None] + (np.arange(count) + 0.5) * seconds * rate / count
        starts = np.round(middles - size / 2).astype(int)
        windows = np.lib.stride_tricks.sliding_window_view(samples, size)[starts]
    taper = np.hanning(size + 1)[:-1].astype(np.float32)
    power = (np.abs(fft.rfft(windows * taper)) ** 2).mean(axis=1) / size
    levels = (10 * np.log10(power + 1e-20) - FLOOR_DB) * LEVELS_A_DECIBEL
    return (
        np.array([low, high], np.float32).tobytes() + levels.clip(0, 255).astype(np.uint8).tobytes()
    )


def envelope(samples: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if edges[1] - edges[0] < 1:  # closer than the samples are: a line through them
        line = np.interp(edges, np.arange(len(samples)), samples)
        return np.minimum(line[:-1], line[1:]), np.maximum(line[:-1], line[1:])
    firsts = np.ceil(edges).astype(int)
    return np.minimum.reduceat(samples, firsts)[:-1], np.maximum.reduceat(samples, firsts)[:-1]
