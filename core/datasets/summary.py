"""A dataset in two small tables."""

from collections import defaultdict

from core.progress import duration
from core.workspace.datasets import Dataset
from core.workspace.layers import all_layers, class_counts, truth_timelines

LABELLED = {None: "none", False: "tags", True: "events"}


def split_table(dataset: Dataset) -> list[dict[str, str | int]]:
    timed, groups = truth_timelines(dataset), defaultdict(list)
    for each in dataset.recordings():
        groups[each.split, each.domain, LABELLED[timed.get(each.path)]].append(each.seconds)
    return [
        {
            **dict(zip(["Split", "Domain", "Truth"], key, strict=True)),
            "Recordings": len(lengths),
            "Length": duration(sum(lengths)),
        }
        for key, lengths in sorted(groups.items())
    ]


def class_table(dataset: Dataset) -> list[dict[str, str | int]]:
    """The labels of each class in each imported layer and each run."""
    layers = [layer for layer in reversed(all_layers(dataset)) if layer.kind != "corrections"]
    counts = {layer.name: class_counts(dataset, layer) for layer in layers}
    return [
        {"Class": name, **{layer: found.get(name, 0) for layer, found in counts.items()}}
        for name in dataset.classes()
    ]
