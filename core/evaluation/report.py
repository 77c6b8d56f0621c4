"""Everything that Results shows of a run. A class counts in the recordings heard for it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.evaluation.confusion import confusion
from core.evaluation.decoding import Decoder
from core.evaluation.metrics import COUNTERS, event_table, macro, summarise
from core.evaluation.psds import psds
from core.evaluation.sweep import from_scores
from core.evaluation.tagging import tag_counts
from core.labels.table import Label, Seconds

Scores = Mapping[str, np.ndarray]  # by recording


def scored_events(truth: Sequence[Label], events: Sequence[Label]) -> list[pd.DataFrame]:
    """The true and the found events, as tables."""
    heard = {(label.timeline, label.name) for label in truth if not label.is_tag}
    return [event_table(truth), event_table(x for x in events if (x.timeline, x.name) in heard)]


def event_report(truth: Sequence[Label], events: Sequence[Label]) -> dict[str, Any]:
    true, found = scored_events(truth, events)
    counts = {unit: count(true, found) for unit, count in COUNTERS.items()}
    classes = list(counts["event"].index)
    return {
        "metrics": summarise(counts),
        "classes": {f"{unit}_f1": table.f1.to_dict() for unit, table in counts.items()},
        "confusion": {"classes": classes, "counts": confusion(true, found, classes).tolist()},
    }


def threshold_report(
    truth: Sequence[Label], frames: Scores, seconds: Mapping[str, Seconds], decoder: Decoder
) -> dict[str, Any]:
    """PSDS and the curves, exactly: over every threshold of the median-filtered scores."""
    heard = {(label.timeline, label.name) for label in truth if not label.is_tag}
    timelines = sorted({timeline for timeline, _ in heard})
    edges = {
        number: (np.arange(len(frames[name]) + 1) * decoder.frame_seconds).clip(max=seconds[name])
        for number, name in enumerate(timelines)
    }

    def detections(name: str) -> pd.DataFrame:
        known = list(decoder.lengths)
        columns = {
            number: decoder.smoothed(frames[timeline][:, known.index(name)], name)
            for number, timeline in enumerate(timelines)
            if name in known and (timeline, name) in heard
        }
        return from_scores(columns, edges)

    true = event_table(truth)
    true["timeline"] = pd.Index(timelines).get_indexer(true.timeline)
    metrics, curves = psds(true, detections, sum(seconds[name] for name in timelines) / 3600)
    return {"metrics": metrics, "curves": curves}


def tag_report(truth: Sequence[Label], tags: Scores, classes: Sequence[str]) -> dict[str, Any]:
    counts = tag_counts(truth, tags, classes)
    precisions = counts.average_precision.dropna()
    return {
        "metrics": {"tag_f1": macro(counts), "tag_map": precisions.sum() / max(1, len(precisions))},
        "classes": {"tag_f1": counts.f1.to_dict(), "tag_map": precisions.to_dict()},
    }


def joined(*reports: Mapping[str, Any]) -> dict[str, Any]:
    """One report, in which later ones have the last word."""
    result: dict[str, Any] = {"metrics": {}, "classes": {}}
    for report in reports:
        for key, value in report.items():
            result[key] = result.get(key, {}) | value if isinstance(value, dict) else value
    return result
