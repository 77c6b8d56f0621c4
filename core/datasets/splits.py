import hashlib
from collections.abc import Collection

DEFAULT_SHARE = 0.2
# With fewer labelled recordings, each one is worth more for learning than a score from one file.
FEWEST_RECORDINGS = 10


def set_aside(paths: Collection[str], share: float | None) -> set[str]:
    """Whole recordings for validation, chosen by their names alone, so always the same ones."""
    if share is None:
        share = DEFAULT_SHARE if len(paths) >= FEWEST_RECORDINGS else 0
    count = min(max(1, round(share * len(paths))), len(paths) - 1) if share else 0
    return set(sorted(paths, key=lambda path: hashlib.sha256(path.encode()).digest())[:count])
