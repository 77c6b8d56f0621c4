"""Freeze everything that a run may see into its folder."""

import time
from collections.abc import Sequence

from core.errors import EarmarkError
from core.evaluation.decoding import typical_lengths
from core.labels.table import Label
from core.recipes.config import EventsConfig, load_config
from core.workspace.corrections import edit_count
from core.workspace.datasets import Dataset
from core.workspace.history import done_runs, new_run
from core.workspace.layers import prediction_layers, stacked_labels
from core.workspace.runs import Run, Status


def prepare_run(dataset: Dataset, config: EventsConfig) -> Run:
    if not dataset.root.is_dir():
        raise EarmarkError(
            f"{dataset.root} is missing; if it has moved, import it again as {dataset.name}."
        )
    recordings = dataset.recordings()
    split = {recording.path: recording.split for recording in recordings}
    teacher = None if config.pseudo_labels.lower() == "none" else config.pseudo_labels
    corrections = edit_count(dataset)
    # This line is what keeps evaluation data, and corrections of it, out of training.
    targets = [x for x in stacked_labels(dataset, teacher) if split[x.timeline] == "train"]
    imported = stacked_labels(dataset, corrected=False)
    truth = [x for x in imported if split[x.timeline] == "validation"]
    classes, notes = learnable_classes(dataset, targets)

    run = new_run(dataset)
    run.write("config", config.model_dump())
    run.write("recordings", [x._asdict() for x in recordings if x.split != "test"])
    run.write_labels("targets", [label for label in targets if label.name in classes])
    run.write_labels("truth", truth)
    run.write(
        "manifest",
        {
            "format": 1,
            "recipe": "events",
            "dataset": dataset.name,
            "simulated": dataset.simulated,
            "root": str(dataset.root),
            "cache": str(dataset.workspace.cache),
            "classes": typical_lengths(targets, classes),
            "teacher": teacher,
            "corrections": corrections,
            "notes": notes,
        },
    )
    run.set_status(Status("queued", steps=config.steps, queued_at=time.time()))
    return run


def learnable_classes(dataset: Dataset, targets: Sequence[Label]) -> tuple[list[str], list[str]]:
    """The classes with examples both of their presence and their absence, and why not the rest."""
    present = {label.name for label in targets if label.present}
    absent = {label.name for label in targets if not label.present}
    if not present:
        remedy = "import a label file, or mark some sounds in Review"
        if layers := prediction_layers(dataset):
            remedy += f", or learn from pseudo-labels (--set pseudo_labels={layers[0]})"
        raise EarmarkError(f"Dataset {dataset.name} has no labels to learn from: {remedy}.")
    lacks = "where its sounds are absent: finish some clips in Review"
    if not present & absent:
        raise EarmarkError(f"Nothing in dataset {dataset.name} says {lacks}.")
    classes, notes = [], []
    for name in dataset.classes():
        if name not in present:
            notes.append(f"Class {name} was left out: no training recording has it.")
        elif name not in absent:
            notes.append(f"Class {name} was left out: nothing says {lacks}.")
        else:
            classes.append(name)
    return classes, notes


def usual_steps(dataset: Dataset) -> int:
    """As many as the last run, so that a student can be compared with its teacher."""
    runs = done_runs(dataset)
    return runs[0].status().steps if runs else load_config().steps
