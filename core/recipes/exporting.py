import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from core.audio.clips import Clip
from core.audio.coverage import Nodes
from core.audio.decode import SUFFIXES
from core.audio.recording import Recording
from core.errors import EarmarkError
from core.labels.activities import WALL, clock_of, merged
from core.labels.dcase import write_events, write_tags
from core.labels.diary import write_diary
from core.labels.layers import rejoined
from core.labels.table import Label
from core.workspace.activities import activities, clocked, has_activities
from core.workspace.datasets import Dataset
from core.workspace.layers import prediction_layers, stacked_labels

Format = Literal["dcase", "csv", "diary"]


def current_labels(dataset: Dataset) -> list[Label]:
    """Corrections, over truth, over the newest pseudo-labels."""
    labels = stacked_labels(dataset, next(iter(prediction_layers(dataset)), None))
    if not labels:
        raise EarmarkError(f"Dataset {dataset.name} has no labels to export.")
    return labels


def check_destination(out: Path) -> None:
    if out.is_dir():
        raise EarmarkError(f"{out} is a folder; name a file to write.")
    if out.suffix.lower() in SUFFIXES:
        raise EarmarkError(f"{out} is the name of an audio file; name a .tsv or .csv file.")


def is_spreadsheet(out: Path, to: Format | None) -> bool:
    return to == "csv" or (to != "dcase" and out.suffix.lower() == ".csv")


def write_activities(
    out: Path,
    labels: Sequence[Label],
    recordings: Sequence[Recording],
    to: Format | None,
    scores: bool = False,
) -> int:
    """As a diary, or as the events of each recording. Returns the number of rows."""
    if to != "diary":
        events = on_recordings(labels, recordings)
        write_events(out, events, [], is_spreadsheet(out, to), scores)
        return len(events)
    if any(label.timeline != clock_of(WALL) for label in labels):
        raise EarmarkError("A diary needs times by the clock, and not every file's name has one.")
    write_diary(out, labels, is_spreadsheet(out, to))
    return len(labels)


def on_recordings(labels: Sequence[Label], recordings: Sequence[Recording]) -> list[Label]:
    nodes, names = Nodes(recordings), {each.node for each in recordings}
    events = []
    for label in labels:
        for each in (each for name in names for each in nodes.during(name, Clip(*label[:3]))):
            onset, offset = (
                max(0, label.onset - each.start),
                min(each.seconds, label.offset - each.start),
            )
            if offset - onset >= 0.001:
                events.append(Label(each.path, round(onset, 3), round(offset, 3), *label[3:]))
    return events


def export_labels(dataset: Dataset, out: Path, to: Format | None = None) -> dict[str, Any]:
    """Write a dataset's events, or its activities. Tags have no times, so they go into a second
    file beside the events, as do activities where there are both."""
    check_destination(out)
    if not has_activities(dataset):
        if to == "diary":
            raise EarmarkError(f"Dataset {dataset.name} has no activities to write a diary of.")
        return export_events(dataset, out, to)
    result: dict[str, Any] = {"events": 0, "tags": 0, "files": [], "notes": []}
    if to != "diary" and stacked_labels(dataset, next(iter(prediction_layers(dataset)), None)):
        result, out = export_events(dataset, out, to), out.with_stem(f"{out.stem}_activities")
    labels = activities(dataset, next(iter(prediction_layers(dataset, activities=True)), None))
    result["events"] += write_activities(out, merged(labels), clocked(dataset), to)
    result["files"].append(str(out))
    if any(label.kind == "predictions" for label in labels):
        result["notes"].append("Some activities are a model's, and nobody has confirmed them.")
    return result


def export_events(dataset: Dataset, out: Path, to: Format | None) -> dict[str, Any]:
    labels, spreadsheet = current_labels(dataset), is_spreadsheet(out, to)
    events = rejoined(label for label in labels if label.is_event)
    tags = [label for label in labels if label.present and label.is_tag]
    silent = {x.timeline for x in labels} - {x.timeline for x in labels if x.present}
    write_events(out, events, silent, spreadsheet)
    files = [out]
    if tags:
        files.append(out.with_stem(f"{out.stem}_weak"))
        write_tags(files[-1], tags, spreadsheet)
    guesses = sum(event.kind == "predictions" for event in events + tags)
    note = f"Of these, {guesses:,} are a model's, and nobody has confirmed them."
    return {
        "events": len(events),
        "tags": len(tags),
        "files": [str(file) for file in files],
        "notes": [note] if guesses else [],
    }


def export_archive(dataset: Dataset, to: Format) -> bytes:
    """What `export_labels` writes, as one zip file for the browser to download."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "labels"
        export_labels(dataset, folder / ("labels.tsv" if to == "dcase" else "labels.csv"), to)
        return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()
