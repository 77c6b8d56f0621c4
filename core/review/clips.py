"""The clips that Review steps through, and what it shows on each."""

import zlib

from core.audio.clips import Clip, clips_of
from core.labels.activities import is_clock
from core.labels.layers import SLIVER_SECONDS
from core.labels.table import Label, crop
from core.workspace.activities import activities, coverage_of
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


def activity_queues(dataset: Dataset) -> dict[str, list[Clip]]:
    """The first comes to every activity soonest."""
    clips = coverage_of(dataset).clips
    shuffled = sorted(clips, key=lambda clip: zlib.crc32(repr(clip).encode()))
    return {"Spread over all days": shuffled, "In order of time": clips} if clips else {}


def clip_labels(dataset: Dataset, clip: Clip, predictions: str | None) -> list[Label]:
    if is_clock(clip.timeline):
        return activities(dataset, predictions, clip=clip)
    # A little more than the clip, since corrections just outside it can make an event a sliver.
    during = clip.onset - SLIVER_SECONDS, clip.offset + SLIVER_SECONDS
    labels = stacked_labels(dataset, predictions, clip.timeline, during)
    present = crop([label for label in labels if label.present], clip.onset, clip.offset)
    timed = {label.name for label in present if label.is_event}  # which leaves a tag nothing to say
    return sorted((x for x in present if x.is_event or x.name not in timed), key=lambda x: x[:4])
