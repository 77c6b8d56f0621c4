"""A plain folder of audio, or a single file."""

from collections import defaultdict
from pathlib import Path

from core.audio.decode import find_audio
from core.audio.recording import Domain, Split
from core.datasets.layout import Layout, Part

ROLES: dict[str, tuple[Split, Domain]] = {
    "validation": ("validation", "real"),
    "synthetic": ("train", "synthetic"),
}


def find_folder(path: Path) -> Layout:
    root = path if path.is_dir() else path.parent
    groups = defaultdict(list)
    for file in find_audio(path):
        top = file.relative_to(root).parts[0].lower()
        groups[ROLES.get(top, ("train", "real"))].append(file)
    return Layout("folder", root, [Part(files, *role) for role, files in groups.items()])
