"""What a tagger's run may see: a dataset's labels or, with none, the names of its folders."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from core.datasets.splits import DEFAULT_SHARE, drawn
from core.errors import EarmarkError
from core.labels.table import Label
from core.progress import counted
from core.recipes.activity.config import fbcrnn_tagger_config
from core.recipes.config import tagger_config
from core.recipes.prepare import Material, freeze, manifest_for, prepare_tagger
from core.workspace.datasets import Dataset
from core.workspace.history import new_run
from core.workspace.layers import IMPORTED, stacked_labels, stored_layers, truth_timelines
from core.workspace.runs import Run


def is_corpus_of_tags(dataset: Dataset) -> bool:
    """Whether there is nothing to tag in it, so that a tagger can only be meant as a teacher."""
    kinds = {layer.kind for layer in stored_layers(dataset)} - {"predictions", "inferred"}
    if kinds == {"partial"}:  # as AudioSet is
        return all(label.is_tag for label in stacked_labels(dataset))
    return not kinds or {x.path for x in dataset.recordings()} <= truth_timelines(dataset).keys()


def prepare_any_tagger(dataset: Dataset, preset: str, settings: Mapping[str, Any]) -> Run:
    model = settings.get("model") or ("fbcrnn" if is_corpus_of_tags(dataset) else "")
    if model.lower() != "fbcrnn":
        return prepare_tagger(dataset, tagger_config(preset, settings))
    config, material = fbcrnn_tagger_config(preset, settings), gather_tags(dataset)
    return freeze(new_run(dataset), "tagger", config, material)


def gather_tags(dataset: Dataset) -> Material:
    manifest, notes = manifest_for(dataset), []
    recordings = {
        each.path: each for each in dataset.recordings() if each.split in ("train", "validation")
    }
    labels, imported = stacked_labels(dataset), stacked_labels(dataset, kinds=IMPORTED)
    if not labels:
        folders = {path: PurePosixPath(path).parent.name for path in recordings}
        labels = imported = [
            Label(path, 0, recordings[path].seconds, name, is_tag=True)
            for path, name in folders.items()
            if name
        ]
        notes.append("The dataset has no labels, so each recording's folder names its class.")
    labelled = sorted({label.timeline for label in imported} & recordings.keys())
    if all(recordings[path].split == "train" for path in labelled):
        for path in (held := drawn(labelled, int(DEFAULT_SHARE * len(labelled)))):
            recordings[path] = recordings[path]._replace(split="validation")
        notes.append(
            f"Set aside for its score, and not learnt from: {counted(len(held), 'recording')}."
        )

    def of_split(some: list[Label], split: str) -> list[Label]:
        return [
            x for x in some if x.timeline in recordings and recordings[x.timeline].split == split
        ]

    classes = sorted({label.name for label in of_split(labels, "train") if label.present})
    if len(classes) < 2:
        raise EarmarkError(
            f"Dataset {dataset.name} has no labels of two or more classes to learn from: import a "
            "label file, mark some sounds in Review, or give each class a folder."
        )
    manifest |= {"classes": classes, "teacher": None, "notes": notes}
    targets, truth = of_split(labels, "train"), of_split(imported, "validation")
    return Material(list(recordings.values()), targets, truth, manifest)
