"""Everything that Results shows of a run. A class counts in the recordings heard for it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.evaluation.confusion import confusion
from core.evaluation.decoding import Decoder
from core.evaluation.events import Events, event_table, numbering
from core.evaluation.metrics import all_counts, f1_scores
from core.evaluation.psds import psds
from core.evaluation.sweep import Detections, from_scores
from core.evaluation.tagging import tag_scores
from core.labels.table import Label, Seconds

Scores = Mapping[str, np.ndarray]  # by recording


class Scored(NamedTuple):
    truth: Events
    estimate: Events
    timelines: list[str]  # by their numbers, as are the classes
    classes: list[str]


def heard_in(truth: Sequence[Label]) -> set[tuple[str, str]]:
    return {(label.timeline, label.name) for label in truth if not label.is_tag}


def scored_events(truth: Sequence[Label], events: Sequence[Label]) -> Scored:
    heard = heard_in(truth)
    events = [x for x in events if (x.timeline, x.name) in heard]
    timelines = numbering(timeline for timeline, _ in heard)
    classes = numbering(x.name for x in (*truth, *events) if x.is_event)
    true, found = (event_table(labels, timelines, classes) for labels in (truth, events))
    return Scored(true, found, list(timelines), list(classes))


def event_report(truth: Sequence[Label], events: Sequence[Label]) -> dict[str, Any]:
    true, found, _, classes = scored_events(truth, events)
    counts = all_counts(true, found)
    return {
        "metrics": f1_scores(counts),
        "classes": {key: {classes[n]: f1 for n, f1 in x.f1.items()} for key, x in counts.items()},
        "confusion": {"classes": classes, "counts": confusion(true, found, len(classes)).tolist()},
    }


def threshold_report(
    truth: Sequence[Label], frames: Scores, seconds: Mapping[str, Seconds], decoder: Decoder
) -> dict[str, Any]:
    """PSDS and the curves, exactly: over every threshold of the median-filtered scores."""
    (true, _, timelines, classes), heard = scored_events(truth, []), heard_in(truth)
    edges = {
        number: (np.arange(len(frames[name]) + 1) * decoder.frame_seconds).clip(max=seconds[name])
        for number, name in enumerate(timelines)
    }

    def detections(index: int) -> Detections:
        name, known = classes[index], list(decoder.lengths)
        columns = {
            number: decoder.smoothed(frames[timeline][:, known.index(name)], name)
            for number, timeline in enumerate(timelines)
            if name in known and (timeline, name) in heard
        }
        return from_scores(index, columns, edges)

    hours = sum(seconds[name] for name in timelines) / 3600
    metrics, curves = psds(true, classes, detections, hours)
    return {"metrics": metrics, "curves": curves}


def tag_report(
    truth: Sequence[Label], tags: Scores, classes: Sequence[str], complete: bool = False
) -> dict[str, Any]:
    scores = tag_scores(truth, tags, classes, complete)
    means = {key: sum(each.values()) / max(1, len(each)) for key, each in scores.items()}
    return {"metrics": means, "classes": scores}


def joined(*reports: Mapping[str, Any]) -> dict[str, Any]:
    """One report, in which later ones have the last word."""
    result: dict[str, Any] = {"metrics": {}, "classes": {}}
    for report in reports:
        for key, value in report.items():
            result[key] = result.get(key, {}) | value if isinstance(value, dict) else value
    return result
