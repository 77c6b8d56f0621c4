"""The polyphonic sound detection score, from one estimate for each threshold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.evaluation.metrics import intersect
from core.evaluation.pairs import merged, overlaps

MOST_FALSE_PER_HOUR = 100


class Scenario(NamedTuple):
    intersection: float  # the detection and the ground truth criterion
    cross_trigger: float
    cross_trigger_cost: float
    instability_cost: float


SCENARIOS = {"psds1": Scenario(0.7, 0.3, 0, 1), "psds2": Scenario(0.1, 0.3, 0.5, 1)}


def operating_point(
    truth: pd.DataFrame, estimate: pd.DataFrame, hours: float, scenario: Scenario
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's effective false positives per hour, and its recall."""
    true_hours = (truth.offset - truth.onset).groupby(truth.name).sum() / 3600
    classes = true_hours.index
    detected, false = intersect(truth, estimate[estimate.name.isin(classes)], scenario.intersection)
    false_class, true_class = classes.get_indexer(false.name), classes.get_indexer(truth.name)
    rate = np.bincount(false_class, minlength=len(classes)) / hours
    if scenario.cross_trigger_cost and len(classes) > 1:
        rows, others, seconds = overlaps(false, truth, ["timeline"])
        under = np.zeros((len(false), len(classes)))
        np.add.at(under, (rows, true_class[others]), seconds)
        lengths = (false.offset - false.onset).to_numpy()[:, None]
        triggers = (under / np.maximum(lengths, 1e-12)).round(9) >= scenario.cross_trigger
        triggers[np.arange(len(false)), false_class] = False
        per_hour = np.bincount(false_class, triggers @ (1 / true_hours.to_numpy()), len(classes))
        rate = rate + scenario.cross_trigger_cost * per_hour / (len(classes) - 1)
    hits = np.bincount(classes.get_indexer(detected.name), minlength=len(classes))
    return rate, hits / np.bincount(true_class)


def psds(
    truth: pd.DataFrame, estimates: Sequence[pd.DataFrame], hours: float, scenario: Scenario
) -> float:
    truth = merged(truth[truth.offset > truth.onset])
    if truth.empty:
        return 0.0
    points = [operating_point(truth, estimate, hours, scenario) for estimate in estimates]
    rates, recalls = (np.array(values) for values in zip(*points, strict=True))
    grid = np.unique([0, *rates[rates < MOST_FALSE_PER_HOUR], MOST_FALSE_PER_HOUR])
    staircases = np.where(rates <= grid[:-1, None, None], recalls, 0).max(axis=1)
    curve = staircases.mean(axis=1) - scenario.instability_cost * staircases.std(axis=1)
    return float(np.maximum(curve, 0) @ np.diff(grid) / MOST_FALSE_PER_HOUR)
