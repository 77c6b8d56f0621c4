"""DESED: `audio/X/` holds the clips that `metadata/X.tsv` describes."""

from collections import defaultdict
from pathlib import Path, PurePath

from core.audio.decode import SUFFIXES
from core.audio.recording import Domain, Split
from core.datasets.layout import Layout, Part
from core.files import visible_files

# Where the table is not named after its folder.
TABLES = {"validation": "validation/validation", "train/strong_label_real": "train/audioset_strong"}


def find_desed(root: Path) -> Layout | None:
    """DESED at `root` or just below it, where the synthetic set may have a folder of its own."""
    candidates = [root, *sorted(root.glob("*/")), *sorted(root.glob("*/dcase_synth"))]
    bases = [
        base
        for base in candidates
        if (base / "audio").is_dir() and any(base.glob("metadata/*/*.tsv"))
    ]
    if not bases:
        return None
    layout = Layout("DESED", root, [])
    for base in bases:
        add_parts(layout, base)
    return layout


def add_parts(layout: Layout, base: Path) -> None:
    folders = defaultdict(list)
    for file in visible_files(base / "audio", SUFFIXES):
        folders[file.parent.relative_to(base / "audio").as_posix()].append(file)
    for folder, files in folders.items():
        original = "/".join(part.removesuffix("_16k") for part in folder.split("/"))
        if original != folder and original in folders:
            layout.notes.append(f"audio/{folder} was left out as a copy of audio/{original}.")
            continue
        table = base / "metadata" / f"{TABLES.get(original, original)}.tsv"
        split, domain = role(PurePath(original))
        layout.parts.append(Part(files, split, domain, table if table.exists() else None))
        if not table.exists():
            layout.notes.append(f"audio/{folder} has no labels: there is no {table}.")


def role(folder: PurePath) -> tuple[Split, Domain]:
    domain: Domain = "synthetic" if "synth" in str(folder).lower() else "real"
    if folder.parts[:1] == ("train",):
        return "train", domain
    return "validation" if folder.parts[:1] == (
        "validation",
    ) and domain == "real" else "test", domain
