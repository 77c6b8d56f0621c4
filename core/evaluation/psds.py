"""The polyphonic sound detection score, and the curves that come from the same sweep."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.evaluation.events import Events
from core.evaluation.metrics import INTERSECTION
from core.evaluation.pairs import merged
from core.evaluation.sweep import Detections, Sweep, sweep

MOST_FALSE_PER_HOUR = 100
CURVE_POINTS = 100


class Scenario(NamedTuple):
    intersection: float  # the detection and the ground truth criterion
    cross_trigger_cost: float


SCENARIOS = {"psds1": Scenario(0.7, 0), "psds2": Scenario(0.1, 0.5)}


def best_up_to(limits: np.ndarray, costs: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each limit, the highest value that costs no more, or 0."""
    order = np.argsort(costs)
    best = np.maximum.accumulate(np.r_[0, values[order]])
    return best[np.searchsorted(costs[order], limits, "right")]


def roc(points: Sequence[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """From each class's rates and recalls: the rates at which the PSD-ROC steps, and its height
    from there on, which is the classes' mean recall less their standard deviation."""
    rates = np.concatenate([rate for rate, _ in points])
    grid = np.unique(np.r_[0, rates])
    staircases = [best_up_to(grid, rate, recall) for rate, recall in points]
    return grid, np.maximum(np.mean(staircases, axis=0) - np.std(staircases, axis=0), 0)


def precision_recall(counts: Sweep, true: int) -> dict[str, list[float]]:
    """The best precision that reaches each recall."""
    recall, precision = counts.hits / true, counts.hits / np.maximum(counts.hits + counts.false, 1)
    levels = np.linspace(0, recall.max(initial=0), CURVE_POINTS // 2)
    reached = best_up_to(-levels, -recall, precision)
    return {"recall": levels.round(4).tolist(), "precision": reached.round(4).tolist()}


def psds(
    truth: Events, classes: Sequence[str], detections: Callable[[int], Detections], hours: float
) -> tuple[dict[str, float], dict[str, Any]]:
    """PSDS1 and PSDS2, and their curves. `detections` gives those of a class, by its number."""
    truth = merged(truth[truth.length > 0])
    if not len(truth):
        return dict.fromkeys(SCENARIOS, 0.0), {}
    criteria = [INTERSECTION, *(scenario.intersection for scenario in SCENARIOS.values())]
    points: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {key: [] for key in SCENARIOS}
    curves: dict[str, Any] = {"precision_recall": {}}
    for name, true in zip(*np.unique(truth.name, return_counts=True), strict=True):
        halves, *sweeps = sweep(truth, name, detections(name), criteria)
        curves["precision_recall"][classes[name]] = precision_recall(halves, true)
        for (key, scenario), counts in zip(SCENARIOS.items(), sweeps, strict=True):
            rate = counts.false / hours + scenario.cross_trigger_cost * counts.crossed
            counted = rate < MOST_FALSE_PER_HOUR  # few of all, which saves most of the memory
            points[key].append((rate[counted], counts.hits[counted] / true))
    scores = {}
    for key in SCENARIOS:
        grid, heights = roc(points[key])
        widths = np.diff(grid, append=MOST_FALSE_PER_HOUR)
        scores[key] = float(heights @ widths / MOST_FALSE_PER_HOUR)
        shown = np.linspace(0, MOST_FALSE_PER_HOUR, CURVE_POINTS + 1)
        curves[key] = heights[np.searchsorted(grid, shown, "right") - 1].round(4).tolist()
    return scores, curves
