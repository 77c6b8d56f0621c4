"""A dataset in a few small tables."""

from collections import defaultdict
from collections.abc import Collection

from core.audio.coverage import Coverage, missing_notes
from core.audio.recording import MIXED, Recording, by_node
from core.labels.activities import WALL
from core.progress import counted, duration
from core.workspace.activities import activities, has_activities
from core.workspace.datasets import Dataset
from core.workspace.layers import all_layers, class_counts, stacked_labels, truth_timelines

LABELLED = {None: "none", False: "tags", True: "events"}


def split_table(dataset: Dataset) -> list[dict[str, str | int]]:
    timed, groups = truth_timelines(dataset), defaultdict(list)
    for each in dataset.recordings():
        truth = "activities" if each.clock in timed else LABELLED[timed.get(each.path)]
        groups[each.split, each.domain, truth].append(each.seconds)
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
    layers = [
        layer
        for layer in reversed(all_layers(dataset))
        if layer.kind not in ("corrections", "inferred")
    ]
    counts = {layer.name: class_counts(dataset, layer) for layer in layers}
    return [
        {"Class": name, **{layer: found.get(name, 0) for layer, found in counts.items()}}
        for name in dataset.classes()
    ]


def event_lengths(dataset: Dataset) -> dict[str, list[float]]:
    """Of each class's imported and corrected events and activities. A tag's length is 0."""
    labels = stacked_labels(dataset) + (activities(dataset) if has_activities(dataset) else [])
    lengths = defaultdict(list)
    for label in (x for x in labels if x.present and not x.timeline.startswith(MIXED)):
        lengths[label.name].append(label.is_event * (label.offset - label.onset))
    return dict(lengths)


def node_table(dataset: Dataset) -> list[dict[str, str | int]]:
    return [
        {
            "Node": node,
            "Channels": max(each.channels for each in own),
            "Recordings": len(own),
            "Length": duration(sum(each.seconds for each in own)),
        }
        for node, own in by_node(x for x in dataset.recordings() if x.domain == "real").items()
    ]


def describe_nodes(recordings: Collection[Recording]) -> list[str]:
    """What the import made of the files' names."""
    if not (shared := [each for each in recordings if each.session != each.path]):
        return []
    nodes, whole = by_node(shared), Coverage.of(shared)
    notes = [
        f"{counted(len(nodes), 'node')} ({', '.join(nodes)}) heard {duration(whole.seconds)}, in "
        f"{counted(len(whole.stretches), 'unbroken span')}."
    ]
    if shared[0].session == WALL and (rest := len(recordings) - len(shared)):
        notes.append(
            f"Off the clock, with no date and time in the name: {counted(rest, 'recording')}."
        )
    return notes + missing_notes(shared)
