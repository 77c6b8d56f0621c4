"""DESED: `audio/X/` holds the clips that `metadata/X.tsv` describes."""

from collections import defaultdict
from pathlib import Path, PurePath

from core.audio.recording import Domain, Split
from core.datasets.layout import Layout, Part
from core.files import visible_files
from core.labels.matching import AUDIO_SUFFIXES
from core.progress import counted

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
    folders: dict[Path, list[Path]] = defaultdict(list)
    for file in visible_files(root, AUDIO_SUFFIXES):
        folders[file.parent].append(file)
    for base in bases:
        inside = [folder for folder in folders if folder.is_relative_to(base / "audio")]
        parts = {x.relative_to(base / "audio").as_posix(): folders.pop(x) for x in inside}
        add_parts(layout, base, parts)
    if folders:
        left_out = counted(sum(map(len, folders.values())), "audio file")
        layout.notes.append(f"Left out, as no part of DESED: {left_out}, as in {min(folders)}.")
    return layout


def add_parts(layout: Layout, base: Path, folders: dict[str, list[Path]]) -> None:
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
