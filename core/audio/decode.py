"""The one place that reads audio files. It never writes to them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from core.errors import EarmarkError
from core.files import visible_files

READABLE = {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aif", ".aiff", ".w64", ".rf64"}
# Found too, so that they are reported as skipped and not passed over in silence.
UNREADABLE = {".m4a", ".aac", ".wma", ".wv", ".amr"}
SUFFIXES = READABLE | UNREADABLE
BLOCK_SAMPLES = 1 << 20


class AudioError(EarmarkError):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path}: {reason}.")
        self.reason = reason


class AudioInfo(NamedTuple):
    seconds: float
    rate: int
    channels: int


def find_audio(path: Path) -> list[Path]:
    if not path.exists():
        raise EarmarkError(f"There is no file or folder at {path}.")
    files = visible_files(path, SUFFIXES) if path.is_dir() else [path]
    if not files:
        raise EarmarkError(f"There are no audio files in {path}.")
    return files


@contextmanager
def opened(path: Path) -> Iterator[soundfile.SoundFile]:
    if not path.is_file():
        raise AudioError(path, "the file is missing")
    if path.suffix.lower() in UNREADABLE:
        raise AudioError(path, f"{path.suffix} files cannot be read; convert it to WAV or FLAC")
    try:
        with soundfile.SoundFile(os.fspath(path)) as file:
            if not file.frames:
                raise AudioError(path, "its header gives no length, as if it was never finished")
            yield file
    except soundfile.LibsndfileError as error:
        cause = error.error_string.rstrip(".")
        raise AudioError(path, f"it cannot be read as audio ({cause})") from error


def probe(path: Path) -> AudioInfo:
    with opened(path) as file:
        return AudioInfo(file.frames / file.samplerate, file.samplerate, file.channels)


def read(file: soundfile.SoundFile, samples: int) -> np.ndarray:
    block = file.read(samples, dtype="float32", always_2d=True)
    return block if np.isfinite(block).all() else np.nan_to_num(block, posinf=0, neginf=0)


def blocks_of(file: soundfile.SoundFile, rate: int, size: int, mono: bool) -> Iterator[np.ndarray]:
    """Of (samples,) if `mono`, and otherwise of (samples, channels)."""
    resampler = soxr.ResampleStream(file.samplerate, rate, 1 if mono else file.channels)
    while True:
        block = read(file, size).mean(axis=1) if mono else read(file, size)
        last = len(block) < size
        yield block if file.samplerate == rate else resampler.resample_chunk(block, last)
        if last:
            return


def stream(path: Path, rate: int, mono: bool = True) -> Iterator[np.ndarray]:
    """Blocks at `rate`, so that no file has to fit in memory."""
    with opened(path) as file:
        yield from blocks_of(file, rate, BLOCK_SAMPLES // (1 if mono else file.channels), mono)


def excerpts(
    path: Path, spans: Sequence[tuple[int, int]], rate: int, channel: int | None = None
) -> Iterator[np.ndarray]:
    """From one sample to another at `rate`, of one channel or the mean of all. The last channel
    stands in for any that the file lacks."""
    with opened(path) as file:
        for span in spans:
            first, end = (round(index * file.samplerate / rate) for index in span)
            file.seek(min(first, file.frames))
            block = read(file, end - first)
            samples = (
                block.mean(1) if channel is None else block[:, min(channel, file.channels - 1)]
            )
            yield (
                samples
                if rate == file.samplerate
                else soxr.resample(samples, file.samplerate, rate)
            )
