import shutil
import tempfile
from pathlib import Path
from typing import Any, Literal

from core.audio.decode import SUFFIXES
from core.errors import EarmarkError
from core.labels.dcase import write_events, write_tags
from core.labels.layers import rejoined
from core.labels.table import Label
from core.workspace.datasets import Dataset
from core.workspace.layers import prediction_layers, stacked_labels

Format = Literal["dcase", "csv"]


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


def export_labels(dataset: Dataset, out: Path, to: Format | None = None) -> dict[str, Any]:
    """Write a dataset's events. Tags have no times, so they go into a second file beside it."""
    check_destination(out)
    labels = current_labels(dataset)
    spreadsheet = to == "csv" or (to is None and out.suffix.lower() == ".csv")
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
        export_labels(dataset, folder / ("labels.csv" if to == "csv" else "labels.tsv"), to)
        return Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()
