"""The clips that Review steps through, and what it shows on each."""

from core.audio.clips import Clip, clips_of
from core.labels.layers import SLIVER_SECONDS
from core.labels.table import Label, crop
from core.workspace.datasets import Dataset
from core.workspace.layers import stacked_labels, truth_timelines


def queues(dataset: Dataset) -> dict[str, list[Clip]]:
    """The training clips by how they were labelled. Evaluation data is in no queue."""
    timed = truth_timelines(dataset)
    found: dict[str, list[Clip]] = {"Unlabelled": [], "Tagged": [], "Labelled": [], "Synthetic": []}
    for recording in dataset.recordings():
        if recording.split != "train":
            continue
        name = {None: "Unlabelled", False: "Tagged", True: "Labelled"}[timed.get(recording.path)]
        found["Synthetic" if recording.domain == "synthetic" else name] += clips_of(recording)
    return {name: clips for name, clips in found.items() if clips}


def clip_labels(dataset: Dataset, clip: Clip, predictions: str | None) -> list[Label]:
    # A little more than the clip, since corrections just outside it can make an event a sliver.
    during = clip.onset - SLIVER_SECONDS, clip.offset + SLIVER_SECONDS
    labels = stacked_labels(dataset, predictions, clip.timeline, during)
    present = crop([label for label in labels if label.present], clip.onset, clip.offset)
    timed = {label.name for label in present if label.is_event}  # which leaves a tag nothing to say
    return sorted((x for x in present if x.is_event or x.name not in timed), key=lambda x: x[:4])
