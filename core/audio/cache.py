import hashlib
from pathlib import Path

import numpy as np

from core.audio.decode import AudioError, stream
from core.audio.features import MelSpectrum
from core.files import atomic


class CachedFeatures:
    """A recording's mel power on disk, as raw float32 of shape (frames, bands).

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


def cached_features(audio: Path, spectrum: MelSpectrum, cache: Path) -> CachedFeatures:
    """Compute a file's features, unless the cache has them for this very file and spectrum."""
    if not audio.is_file():
        raise AudioError(audio, "the file is missing")
    stat = audio.stat()
    identity = repr((str(audio), stat.st_size, stat.st_mtime_ns, spectrum))
    key = hashlib.sha256(identity.encode()).hexdigest()[:32]
    path = cache / key[:2] / f"{key}.f32"
    if not path.exists():
        with atomic(path) as draft, draft.open("wb") as file:
            for block in spectrum.stream(stream(audio, spectrum.rate)):
                file.write(block.tobytes())
            if not file.tell():
                raise AudioError(audio, "the file holds no audio")
    return CachedFeatures(path, spectrum.bands)
