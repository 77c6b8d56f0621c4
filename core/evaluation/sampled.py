"""Scores from a random sample of clips, with intervals by the bootstrap."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core.audio.clips import Clip
from core.evaluation.metrics import event_counts, segment_counts
from core.evaluation.report import scored_events
from core.labels.table import Label, by_timeline, crop

RESAMPLES = 2000
# Clips of one recording resemble each other, so whole recordings are drawn if there are enough.
FEWEST_RECORDINGS = 10


def interval(values: np.ndarray) -> list[float] | None:
    """The first value, which is the sample's own, and the middle 95% of the rest."""
    if np.isnan(values[0]):
        return None
    return [float(values[0]), *np.nanquantile(values[1:], [0.025, 0.975]).tolist()]


def widened(score: list[float] | None, count: int) -> list[float] | None:
    """To Wilson's interval for this many cases. The bootstrap alone would claim certainty where a
    few cases happen to agree."""
    if not score:
        return None
    (value, low, high), pull = score, 1.96**2 / count
    reach = np.sqrt(pull * value * (1 - value) + pull**2 / 4)
    ends = [float((value + pull / 2 + sign * reach) / (1 + pull)) for sign in (-1, 1)]
    return [value, max(0, min(low, ends[0])), min(1, max(high, ends[1]))]


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)


def sampled_scores(
    clips: Sequence[Clip], truth: Sequence[Label], found: Sequence[Label]
) -> dict[str, Any]:
    """Each score is [value, low, high]. Those of a class are by one-second segments."""

    def by_clip(labels: Sequence[Label]) -> list[Label]:
        groups = by_timeline(labels)
        return [
            label._replace(timeline=str(index))
            for index, clip in enumerate(clips)
            for label in crop(groups.get(clip.timeline, []), clip.onset, clip.offset)
        ]

    true, estimate, numbers, classes = scored_events(by_clip(truth), by_clip(found))
    by_recording = len({clip.timeline for clip in clips}) >= FEWEST_RECORDINGS
    result: dict[str, Any] = {
        "resampled": "recordings" if by_recording else "clips",
        "metrics": {},
        "classes": {},
    }
    if not classes:
        return result
    keys = [clips[int(x)].timeline if by_recording else x for x in numbers]
    groups = np.unique(keys, return_inverse=True)[1]
    size = groups.max() + 1
    draws = np.random.default_rng(0).multinomial(size, [1 / size] * size, RESAMPLES)
    weights = np.r_[np.ones((1, size)), draws]
    # With a class of its own for each group and class, the counts come out by both.
    events = [replace(x, name=groups[x.timeline] * len(classes) + x.name) for x in (true, estimate)]
    metrics = {}
    for key, count in (("event_f1", event_counts), ("segment_f1", segment_counts)):
        counts = np.array([np.pad(x, (0, size * len(classes) - len(x))) for x in count(*events)])
        counts = counts.reshape(3, size, -1)
        hits, real, claimed = weights @ counts
        f1 = ratio(2 * hits, real + claimed)
        metrics[key] = interval(ratio(np.nansum(f1, axis=1), (~np.isnan(f1)).sum(axis=1)))
    scores = {
        "precision": (ratio(hits, claimed), counts[2]),
        "recall": (ratio(hits, real), counts[1]),
        "f1": (f1, counts[1] + counts[2]),
    }
    by_class = {
        name: {"events": int((true.name == index).sum())}
        | {
            key: widened(interval(values[:, index]), int(np.count_nonzero(cases[:, index])))
            for key, (values, cases) in scores.items()
        }
        for index, name in enumerate(classes)
    }
    return result | {"metrics": metrics, "classes": by_class}
