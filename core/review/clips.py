"""The clips that Review steps through, and what it shows on each."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from core.audio.recording import Recording
from core.labels.layers import SLIVER_SECONDS
from core.labels.table import Label, Seconds, crop
from core.workspace.datasets import Dataset
from core.workspace.layers import stacked_labels, truth_timelines

CLIP_SECONDS = 10
SHORTEST_SECONDS = 1  # a shorter end joins the clip before it


class Clip(NamedTuple):
    timeline: str
    onset: Seconds
    offset: Seconds


def clips_of(recording: Recording) -> list[Clip]:
    count = max(1, math.ceil((recording.seconds - SHORTEST_SECONDS) / CLIP_SECONDS))
    onsets = [float(index * CLIP_SECONDS) for index in range(count)]
    spans = zip(onsets, [*onsets[1:], recording.seconds], strict=True)
    return [Clip(recording.path, *span) for span in spans]


def clip_at(recording: Recording, second: Seconds) -> Clip:
    return [clip for clip in clips_of(recording) if clip.onset <= round(second)][-1]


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
    return sorted(
        crop([x for x in labels if x.present], clip.onset, clip.offset), key=lambda x: x[:4]
    )


def find_clip(
    clips: Mapping[str, list[Clip]], timeline: str | None, at: str
) -> tuple[str, Clip | None]:
    """The queue and the clip that a link points to, or else the first queue."""
    second = int(at) if at.isdecimal() else 0
    for name, queue in clips.items():
        for clip in queue:
            if clip.timeline == timeline and clip.onset <= second < clip.offset:
                return name, clip
    return next(iter(clips)), None
