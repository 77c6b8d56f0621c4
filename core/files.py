import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a name to write to, which becomes `path` only once the writing has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def path_within(name: str) -> Path:
    """A path that stays in its folder and is not hidden, whatever a file or a browser gave."""
    parts = [re.sub(r'[:*?"<>|]', "_", part).lstrip(".") for part in re.split(r"[/\\]", name)]
    return Path(*[part for part in parts if part] or ["unnamed"])


def write_json(path: Path, value: Any) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(value, indent=1), encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def visible_files(folder: Path, suffixes: set[str]) -> list[Path]:
    """The files below a folder that have one of the suffixes, leaving out hidden ones."""
    found, seen, waiting = [], set(), [folder]
    while waiting:
        current = waiting.pop()
        # Linked folders are followed, since corpora are often put together from links.
        if current.resolve() in seen:
            continue
        seen.add(current.resolve())
        for path in sorted(current.glob("[!.]*"), reverse=True):
            if path.is_dir():
                waiting.append(path)
            elif path.suffix.lower() in suffixes:
                found.append(path)
    return sorted(found)
