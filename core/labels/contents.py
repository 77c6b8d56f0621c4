"""What a label file holds, whatever its format."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from core.labels.matching import AUDIO_SUFFIXES
from core.labels.table import Label

# What tools and people add to a recording's name, to name its label file.
ADDITIONS = re.compile(
    r"(?i)(?<=.)(\.Table\.\d+.*|\.BirdNET\..*|"
    r"([._ -](labels?|annotations?|annot|audacity|raven|selections?))+)$"
)


@dataclass
class Table:
    """Timelines are file names as it spells them, tags have no length yet, and an event that was
    given no class has an empty name."""

    path: Path
    format: str
    labels: list[Label] = field(default_factory=list)
    files: dict[str, float | None] = field(default_factory=dict)  # with durations, if given
    is_timed: bool = True
    has_labels: bool = True  # or else it only lists files
    has_scores: bool = False
    expansion: int = 1  # of the models that its labels may come from
    names_files: bool = True  # or else its one recording is named after it
    notes: list[str] = field(default_factory=list)
    following: dict[str, str] = field(default_factory=dict)  # the file that an event runs on into

    @property
    def events(self) -> list[Label]:
        return [label for label in self.labels if not label.is_tag]

    @property
    def tags(self) -> list[Label]:
        return [label for label in self.labels if label.is_tag]

    def add_event(self, event: Label) -> None:
        if not 0 <= event.onset <= event.offset < float("inf"):
            raise ValueError(f"an event cannot run from {event.onset:g} s to {event.offset:g} s")
        self.labels.append(event)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def recording_named_after(path: Path) -> str:
    name = ADDITIONS.sub("", path.stem)
    return name if PurePosixPath(name).suffix.lower() in AUDIO_SUFFIXES else f"{name}.wav"
