"""Which clips Review steps through, and in which order."""

import hashlib
import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from core.audio.clips import Clip, clips_of
from core.labels.intervals import Intervals
from core.labels.layers import merged_classes
from core.labels.table import Label
from core.review.clips import scored_events
from core.workspace.activities import activities, coverage_of
from core.workspace.datasets import Dataset
from core.workspace.layers import stacked_labels, truth_timelines, whole_layer
from core.workspace.log import clip_notes, clip_states
from core.workspace.runs import Run

BLIND, BLIND_CLIPS = "Blind test", 100
SOURCES = ("Unlabelled", "Tagged", "Labelled", "Synthetic", "Validation", "Test", BLIND)
STATES = {"Any": ..., "To do": None, "Done": "finish", "Unsure": "unsure", "With a note": ...}
GIVEN = ("Tagged", "Labelled", "Synthetic", "Validation")  # whose imported labels can be audited
ORDERS = ("In order of time", "Shuffled", "Least sure first", "Surest first", "Runs disagree most")
SMART, CHECKS = "Smart", "Spot checks only"  # these follow the corrections: see ordering.py
ANY_SCORE = (0.0, 1.0)
MOST_CANDIDATES = 4800


class Choice(NamedTuple):
    """What narrows and orders a queue. Scores are `layer`'s, and `other` is compared to it."""

    layer: str | None = None
    other: str | None = None
    name: str | None = None
    scores: tuple[float, float] = ANY_SCORE
    state: str = "Any"
    order: str = ORDERS[0]

    def fits(self, label: Label) -> bool:
        in_range = label.score is not None and self.scores[0] <= label.score <= self.scores[1]
        return self.name in (None, label.name) and (in_range or self.scores == ANY_SCORE)


def queues(dataset: Dataset, of_activities: bool = False) -> dict[str, list[Clip]]:
    """The clips by their split and, for training, by how they were labelled."""
    if of_activities:
        return {"All days": clips} if (clips := coverage_of(dataset).clips) else {}
    timed = truth_timelines(dataset)
    found: dict[str, list[Clip]] = defaultdict(list)
    for each in dataset.recordings():
        name = {None: "Unlabelled", False: "Tagged", True: "Labelled"}[timed.get(each.path)]
        name = "Synthetic" if each.domain == "synthetic" else name
        found[name if each.split == "train" else each.split.capitalize()] += clips_of(each)
    found[BLIND] = blind_sample(dataset) if "Blind" in found else []
    return {name: found[name] for name in SOURCES if found[name]}


def blind_sample(dataset: Dataset) -> list[Clip]:
    """In a fixed random order, so that however many are done, they are a fair sample. It grows by
    a hundred whenever it has been worked through."""
    clips = [clip for x in dataset.recordings() if x.split == "blind" for clip in clips_of(x)]
    clips.sort(key=lambda clip: hashlib.sha256(repr(clip[:2]).encode()).digest())
    states = clip_states(dataset)
    return clips[: BLIND_CLIPS * (1 + sum(clip[:2] in states for clip in clips) // BLIND_CLIPS)]


def in_clips(
    labels: Iterable[Label], clips: Sequence[Clip], absent_too: bool = False
) -> Iterator[tuple[Clip, Label]]:
    ordered = sorted(clips)
    ends = [(clip.timeline, clip.offset) for clip in ordered]
    for label in (label for label in labels if label.present or absent_too):
        first = bisect_right(ends, (label.timeline, label.onset))
        for clip in ordered[first : bisect_left(ordered, (label.timeline, label.offset))]:
            yield clip, label


def by_clip(
    labels: Iterable[Label], clips: Sequence[Clip], absent_too: bool = False
) -> dict[Clip, list[Label]]:
    groups = defaultdict(list)
    for clip, label in in_clips(labels, clips, absent_too):
        groups[clip].append(label)
    return groups


def model_labels(dataset: Dataset, name: str | None) -> list[Label]:
    scored = scored_events(Run(dataset.workspace.runs_folder / name)) if name else {}
    found = [label for some in scored.values() for label in some]
    return whole_layer(dataset, name) + merged_classes(found, dataset.renames())


def stacked(dataset: Dataset, layer: str | None, of_activities: bool) -> list[Label]:
    return activities(dataset, layer) if of_activities else stacked_labels(dataset, layer)


def disputed_seconds(clip: Clip, ours: Sequence[Label], theirs: Sequence[Label]) -> float:
    """How long one side has a class that the other has not."""
    total = 0.0
    for own, other in ((ours, theirs), (theirs, ours)):
        heard: dict[str, Intervals] = defaultdict(Intervals)
        for label in other:
            heard[label.name].add(label.onset, label.offset)
        for label in own:
            span = max(label.onset, clip.onset), min(label.offset, clip.offset)
            total += sum(end - start for start, end in heard[label.name].gaps(*span))
    return total


def narrowed(
    dataset: Dataset, clips: Sequence[Clip], choice: Choice, of_activities: bool
) -> list[Clip]:
    if choice.state == "With a note":
        notes = clip_notes(dataset)
        clips = [clip for clip in clips if clip[:2] in notes]
    elif choice.state != "Any":
        states = clip_states(dataset)
        clips = [clip for clip in clips if states.get(clip[:2]) == STATES[choice.state]]
    is_narrow = choice.name or choice.scores != ANY_SCORE
    by_model = is_narrow or choice.order in ORDERS[2:]
    guesses = by_clip(
        filter(choice.fits, model_labels(dataset, choice.layer) if by_model else []), clips
    )
    if is_narrow:
        given = by_clip(filter(choice.fits, stacked(dataset, None, of_activities)), clips)
        clips = [clip for clip in clips if clip in guesses or clip in given]

    def scores(clip: Clip) -> list[float]:
        return [label.score or 0 for label in guesses.get(clip, [])]

    match choice.order:
        case "Shuffled":
            return sorted(clips, key=lambda clip: zlib.crc32(repr(clip).encode()))
        case "Least sure first":
            return sorted(clips, key=lambda clip: min(scores(clip), default=2))
        case "Surest first":
            return sorted(clips, key=lambda clip: -max(scores(clip), default=-1))
        case "Runs disagree most":
            others = by_clip(filter(choice.fits, model_labels(dataset, choice.other)), clips)
            apart = {x: disputed_seconds(x, guesses.get(x, []), others.get(x, [])) for x in clips}
            return sorted(filter(apart.get, clips), key=lambda clip: -apart[clip])
    return list(clips)


def candidates(
    dataset: Dataset, clips: Sequence[Clip], choice: Choice, of_activities: bool
) -> list[Label]:
    """The model's labels in these clips that nobody has judged, cut to their clips."""
    open_ones = (x for x in stacked(dataset, choice.layer, of_activities) if x.is_guess)
    groups = by_clip(filter(choice.fits, open_ones), clips)
    found = [
        x._replace(onset=max(x.onset, clip.onset), offset=min(x.offset, clip.offset))
        for clip in clips
        for x in groups.get(clip, [])
    ]
    if choice.order in ORDERS[2:4]:
        found.sort(key=lambda label: label.score or 0, reverse=choice.order == "Surest first")
    return found[:MOST_CANDIDATES]
