"""Samples of a run's audio, and noise that stands in for its features."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from core.audio.cache import CachedFeatures, Extractor
from core.audio.decode import AudioError, stream
from core.audio.recording import Recording
from core.parallel import core_count
from core.recipes.caching import MOST_PROCESSES, TASK_SECONDS, folders_of, lacking
from core.workspace.runs import Run

LOOKED_UP, EXTRACTED = 300, 12  # recordings
EXTRACT_SECONDS = 1
FILE_SECONDS = 0.0005  # to store one file's features, and to find them again


def noise(scratch: Path, extractor: Extractor, seconds: float, channels: int = 1) -> CachedFeatures:
    """A network takes as long over this as over sound."""
    shape = extractor.shape(channels)
    size = round(seconds * extractor.rate / extractor.hop), *shape
    path = scratch / f"noise{size}"
    np.random.default_rng(0).random(size).astype(extractor.dtype).tofile(path)
    return CachedFeatures(path, shape, extractor.dtype)


def spread(recordings: Sequence[Recording], count: int) -> list[Recording]:
    return [recordings[n] for n in np.random.default_rng(0).permutation(len(recordings))[:count]]


def pace_of(file: Path, extractor: Extractor) -> float:
    """The seconds that it takes to get features from a second of a file, by its first block."""
    samples = 0

    def first_block() -> Iterator[np.ndarray]:
        nonlocal samples
        for block in stream(file, extractor.rate, extractor.mono):
            samples = len(block)
            yield block
            return

    start = time.perf_counter()
    list(extractor.stream(first_block()))
    return (time.perf_counter() - start) * extractor.rate / max(1, samples)


def feature_seconds(
    run: Run, recordings: Sequence[Recording], extractor: Extractor, processes: int = MOST_PROCESSES
) -> float:
    """For the features that the cache lacks."""
    (files, cache), looked = folders_of(run), spread(recordings, LOOKED_UP)
    wanted, paces, start = lacking(looked, extractor, files, cache), [], time.perf_counter()
    for each in wanted[:EXTRACTED]:
        with suppress(AudioError):
            paces.append(pace_of(files.at(each.path), extractor))
        if len(paces) > 2 and time.perf_counter() - start > EXTRACT_SECONDS:
            break
    if not paces:
        return 0
    seconds = float(np.median(paces)) * sum(each.seconds for each in wanted)
    scale = len(recordings) / len(looked)
    tasks = math.ceil(scale * sum(each.seconds * each.channels for each in wanted) / TASK_SECONDS)
    return scale * (seconds + FILE_SECONDS * len(wanted)) / min(processes, core_count(), tasks)
