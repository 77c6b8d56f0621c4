import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

import numpy as np

from core.audio.decode import AudioError, stream
from core.files import atomic


class Extractor(Protocol):
    """Turns blocks of samples into frames, such as of mel power. Its repr is its cache key."""

    @property
    def rate(self) -> int: ...
    @property
    def bands(self) -> int: ...
    def stream(self, blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]: ...


class CachedFeatures:
    """A recording's features on disk, as raw float32 of shape (frames, bands).

    It is mapped only while it is read, since a process may hold few files open.
    """

    def __init__(self, path: Path, bands: int) -> None:
        self.path = str(path)
        self.bands = bands
        self.frames = path.stat().st_size // (4 * bands)

    def read(self, first: int, count: int) -> np.ndarray:
        """`count` frames from `first` on. If the recording ends before, they repeat."""
        mapped = np.memmap(self.path, np.float32, "r", shape=(self.frames, self.bands))
        return np.resize(np.asarray(mapped[first : first + count]), (count, self.bands))


def cached_features(audio: Path, extractor: Extractor, cache: Path) -> CachedFeatures:
    """Compute a file's features, unless the cache has them for this very file and extractor."""
    if not audio.is_file():
        raise AudioError(audio, "the file is missing")
    stat = audio.stat()
    identity = repr((str(audio), stat.st_size, stat.st_mtime_ns, extractor))
    key = hashlib.sha256(identity.encode()).hexdigest()[:32]
    path = cache / key[:2] / f"{key}.f32"
    if not path.exists():
        with atomic(path) as draft, draft.open("wb") as file:
            for block in extractor.stream(stream(audio, extractor.rate)):
                file.write(block.tobytes())
            if not file.tell():
                raise AudioError(audio, "the file holds no audio")
    return CachedFeatures(path, extractor.bands)
