from dataclasses import dataclass, field
from pathlib import Path

from core.audio.recording import Domain, Split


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
