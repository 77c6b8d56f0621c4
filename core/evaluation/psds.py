"""The polyphonic sound detection score, and the curves that come from the same sweep."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core.evaluation.metrics import INTERSECTION
from core.evaluation.pairs import merged
from core.evaluation.sweep import sweep

MOST_FALSE_PER_HOUR = 100
CURVE_POINTS = 100


class Scenario(NamedTuple):
    intersection: float  # the detection and the ground truth criterion
    cross_trigger_cost: float


SCENARIOS = {"psds1": Scenario(0.7, 0), "psds2": Scenario(0.1, 0.5)}


def roc(points: Sequence[tuple[pd.Series, pd.Series]]) -> tuple[np.ndarray, np.ndarray]:
    """From each class's rates and recalls: the rates at which the PSD-ROC steps, and its height
    from there on, which is the classes' mean recall less their standard deviation."""
    rates = np.concatenate([rate for rate, _ in points])
    grid = np.unique(np.r_[0, rates[rates < MOST_FALSE_PER_HOUR]])
    staircases = []
    for rate, recall in points:
        order = np.argsort(rate.to_numpy())
        best = np.maximum.accumulate(np.r_[0, recall.to_numpy()[order]])
        staircases.append(best[np.searchsorted(rate.to_numpy()[order], grid, "right")])
    return grid, np.maximum(np.mean(staircases, axis=0) - np.std(staircases, axis=0), 0)


def precision_recall(counts: pd.DataFrame, true: int) -> dict[str, list[float]]:
    """The best precision that reaches each recall."""
    recall, precision = counts.hits / true, counts.hits / (counts.hits + counts.false)
    levels = np.linspace(0, recall.max() if len(recall) else 0, CURVE_POINTS // 2)
    order = np.argsort(recall.to_numpy())
    best = np.fmax.accumulate(np.r_[precision.to_numpy()[order], 0][::-1])[::-1]
    reached = best[np.searchsorted(recall.to_numpy()[order], levels)]
    return {"recall": levels.round(4).tolist(), "precision": reached.round(4).tolist()}


def psds(
    truth: pd.DataFrame, detections: Callable[[str], pd.DataFrame], hours: float
) -> tuple[dict[str, float], dict[str, Any]]:
    """PSDS1 and PSDS2, and their curves. `detections` gives a class's, as `sweep` takes them."""
    truth = merged(truth[truth.offset > truth.onset])
    if truth.empty:
        return dict.fromkeys(SCENARIOS, 0.0), {}
    criteria = [INTERSECTION, *(scenario.intersection for scenario in SCENARIOS.values())]
    points: dict[str, list[tuple[pd.Series, pd.Series]]] = {key: [] for key in SCENARIOS}
    curves: dict[str, Any] = {"precision_recall": {}}
    for name, true in truth.name.value_counts().sort_index().items():
        halves, *tables = sweep(truth, name, detections(name), criteria)
        curves["precision_recall"][name] = precision_recall(halves, true)
        for (key, scenario), counts in zip(SCENARIOS.items(), tables, strict=True):
            rate = counts.false / hours + scenario.cross_trigger_cost * counts.crossed
            points[key].append((rate, counts.hits / true))
    scores = {}
    for key in SCENARIOS:
        grid, heights = roc(points[key])
        widths = np.diff(grid, append=MOST_FALSE_PER_HOUR)
        scores[key] = float(heights @ widths / MOST_FALSE_PER_HOUR)
        shown = np.linspace(0, MOST_FALSE_PER_HOUR, CURVE_POINTS + 1)
        curves[key] = heights[np.searchsorted(grid, shown, "right") - 1].round(4).tolist()
    return scores, curves
