from dataclasses import dataclass, field
from pathlib import Path

from core.audio.recording import Domain, Split
from core.labels.table import Kind, Label
from core.workspace.datasets import Calendar


@dataclass
class Part:
    """Audio files that share a split and a domain, and the label file that describes them."""

    audio: list[Path]
    split: Split = "train"
    domain: Domain = "real"
    labels: Path | None = None


@dataclass
class Layout:
    name: str
    root: Path
    parts: list[Part]
    notes: list[str] = field(default_factory=list)
    # What the layout itself knows: labels, and the node, session and start of a file.
    labels: list[Label] = field(default_factory=list)
    kind: Kind | None = None
    places: dict[Path, tuple[str, str, float]] = field(default_factory=dict)
    calendar: Calendar = field(default_factory=Calendar)
