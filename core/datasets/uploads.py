"""Files that come through the browser, or in a project's archive, are kept in the workspace."""

import hashlib
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from core.errors import EarmarkError
from core.files import atomic, path_within
from core.workspace.datasets import find_dataset
from core.workspace.store import Workspace


def upload_folder(workspace: Workspace, name: str) -> Path:
    readable = re.sub(r"\W+", "-", name)[:40].strip("-")
    return workspace.uploads / f"{readable}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def store_files(folder: Path, files: Iterable[tuple[str, bytes | memoryview]]) -> Path:
    """Nothing is overwritten: another file of the same name gets a number."""
    for name, content in files:
        wanted = folder / path_within(name)
        for number in count(1):
            path = wanted.with_stem(f"{wanted.stem} ({number})") if number > 1 else wanted
            if not path.exists():
                with atomic(path) as draft:
                    draft.write_bytes(content)
            if path.stat().st_size == len(content) and path.read_bytes() == content:
                break
    return folder


def store_audio(
    workspace: Workspace, name: str, files: Iterable[tuple[str, bytes | memoryview]]
) -> Path:
    folder, dataset = upload_folder(workspace, name), find_dataset(workspace, name)
    if dataset and dataset.root != folder:
        raise EarmarkError(
            f"Dataset {name} is the folder {dataset.root}; put the files there and import it "
            "again, or choose another name."
        )
    return store_files(folder, files)
