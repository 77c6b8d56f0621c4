"""What a run on activities may see of a dataset: its nodes, its folds and its labels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from core.audio.coverage import NONE, Coverage
from core.audio.recording import Recording, by_node
from core.datasets.folds import choose_folds
from core.datasets.summary import missing_notes
from core.errors import EarmarkError
from core.labels.matching import unify_classes
from core.labels.table import Label
from core.progress import counted
from core.recipes.activity.config import ActivityConfig
from core.recipes.prepare import Material, manifest_for
from core.workspace.activities import activities, clocked
from core.workspace.datasets import Dataset, open_dataset
from core.workspace.layers import IMPORTED

SINS_FOREST = ["Node1", "Node7"]
FEWEST_TO_PART = 4  # with fewer nodes, the student needs them all
OWN_FORESTS = ("auto", "diary", "review")
NO_SCORE = "There will be no score: that takes labelled clips in two folds or more."


class Gathered(NamedTuple):
    """The material's targets are the corrections, and its truth is what runs are scored against."""

    material: Material
    home: dict[str, Any]
    examples: list[Label]  # for the forest
    other: "Gathered | None"  # another home, which has the examples


def part_nodes(nodes: list[str], wanted: str, apart: bool) -> tuple[list[str], list[str]]:
    """The students' nodes, and the forest's."""
    if wanted == "auto" and apart and len(nodes) >= FEWEST_TO_PART:
        count = round(2 * len(nodes) / 7)  # the paper's share
        forest = SINS_FOREST if {*SINS_FOREST} < {*nodes} else nodes[:: len(nodes) // count][:count]
    elif wanted in ("auto", "all"):
        forest = nodes
    else:
        forest = [name.strip() for name in wanted.split(",")]
    for name in {*forest} - {*nodes}:
        raise EarmarkError(f"forest_nodes names {name}, but the nodes are {', '.join(nodes)}.")
    return [node for node in nodes if node not in forest] or nodes, forest


def heard_classes(coverage: Coverage, labels: Sequence[Label]) -> list[str]:
    """Those that have a clip."""
    names = sorted({label.name for label in labels})
    found = coverage.per_clip(coverage.paint(labels, names))
    return [names[number] for number in np.unique(found[found != NONE])]


def gather_home(dataset: Dataset, config: ActivityConfig) -> Gathered:
    manifest, recordings = manifest_for(dataset), clocked(dataset)
    diary, corrections = (activities(dataset, kinds=x) for x in (IMPORTED, ("corrections",)))
    source = config.forest if config.forest != "auto" else "diary" if diary else "review"
    nodes, forest_nodes = part_nodes(
        list(by_node(recordings)), config.forest_nodes, source == "diary"
    )
    coverage = Coverage.of((x for x in recordings if x.node in nodes), dataset.calendar().excluded)
    if not coverage.seconds:
        raise EarmarkError(
            f"Dataset {dataset.name} has no real training audio of a second or more."
        )
    other = None
    if source in OWN_FORESTS:
        examples = activities(dataset) if source == "diary" else corrections
        taught = heard_classes(coverage, examples)
    else:
        settings = {"forest": "auto", "forest_nodes": "all"}
        other = gather_home(
            open_dataset(dataset.workspace, source), config.model_copy(update=settings)
        )
        examples, _ = unify_classes(other.examples, dataset.classes())
        taught = heard_classes(Coverage(other.home["stretches"]), examples)
    if len(taught) < 2:
        raise EarmarkError(
            f"The teacher needs examples of two or more activities, and {dataset.name} has "
            f"{'only ' + taught[0] if taught else 'none'}{' from Review' * (source == 'review')}: "
            "label five clips of each in Review or Timeline, import a diary with --labels, or "
            "borrow another home's with --set forest=DATASET."
        )
    truth = diary or corrections
    classes = sorted(
        {*taught, *heard_classes(coverage, truth), *heard_classes(coverage, corrections)}
    )
    known = coverage.per_clip(coverage.paint(truth, classes))
    folds, how = choose_folds(coverage, known, dataset.calendar().nights, config.folds)
    if len(np.unique(folds[known != NONE])) < 2 and not other:
        truth = []
    home = {
        "stretches": coverage.stretches,
        "folds": folds.tolist(),
        "classes": classes,
        "nodes": nodes,
        "forest_nodes": forest_nodes,
    }
    notes = [how, forest_note(source, nodes, forest_nodes)]
    if truth and not diary:
        clips = counted(int((known != NONE).sum()), "clip")
        notes.append(f"Scores rest on the {clips} that you labelled, one fold held out at a time.")
    notes += class_notes(known, folds, classes, source == "diary") if truth else [NO_SCORE]
    notes += node_notes(dataset, recordings)
    manifest |= {"classes": classes, "forest": source, "diary": bool(diary), "notes": notes}
    material = Material(recordings, corrections, truth, manifest | {"teacher": None})
    return Gathered(material, home, examples, other)


def forest_note(source: str, nodes: Sequence[str], forest_nodes: Sequence[str]) -> str:
    labels = {"diary": "the diary", "review": "your labels"}.get(source, f"dataset {source}")
    if source in OWN_FORESTS and nodes != forest_nodes:
        labels += f" on {', '.join(forest_nodes)}"
    return f"The forest learns from {labels}, and labels {', '.join(nodes)}."


def class_notes(
    known: np.ndarray, folds: np.ndarray, classes: Sequence[str], nested: bool
) -> list[str]:
    """What comes of a class that some folds lack."""
    count, notes = len(np.unique(folds[known != NONE])), []
    holding = {name: len(np.unique(folds[known == k])) for k, name in enumerate(classes)}
    if some := [f"{name} (in {n} of {count})" for name, n in holding.items() if 0 < n < count]:
        notes.append(f"Not in every fold: {', '.join(some)}. F1 sums its counts over the folds.")
    if few := [name for name, n in holding.items() if 0 < n <= 1 + nested]:
        where = (
            "a day's forest sees neither that day nor the one held out"
            if nested
            else "its fold is held out"
        )
        notes.append(
            f"Students will score low on {', '.join(few)}: {where}, which leaves too few examples. "
            "Label some on more days."
        )
    return notes


def node_notes(dataset: Dataset, recordings: Sequence[Recording]) -> list[str]:
    notes = [f"{note} The other nodes stand in." for note in missing_notes(recordings)]
    if left_out := len(dataset.recordings()) - len(recordings):
        notes.append(
            f"Left out, as set aside, synthetic or off the clock: {counted(left_out, 'recording')}."
        )
    return notes
