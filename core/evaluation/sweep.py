"""Hits and false alarms at every threshold at once.

A detection here has two more columns: it exists at the thresholds t with low < t <= high.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.ndimage import minimum_filter1d

from core.evaluation.pairs import overlaps

CROSS_TRIGGER = 0.3  # the share of a false detection that another class must cover


def from_operating_points(estimates: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(
        [estimate.assign(low=index - 1, high=index) for index, estimate in enumerate(estimates)]
    )


def run_starts(scores: np.ndarray, longest: int) -> np.ndarray:
    """For each frame, where the run of scores that are at least as high as its own starts."""
    starts = np.arange(len(scores))
    for power in reversed(range(longest.bit_length())):
        size = 2**power
        lowest = minimum_filter1d(scores, size, mode="nearest", origin=(size - 1) // 2)
        starts -= size * (lowest[starts - 1] >= scores) * (scores > -np.inf)
    return starts


def from_scores(scores: Mapping[int, np.ndarray], edges: Mapping[int, np.ndarray]) -> pd.DataFrame:
    """Every run that one class's frame scores make at some threshold, in numbered recordings.

    `edges` has the times of a recording's frames, one more than there are scores.
    """
    # One array for all, with a wall before each recording that no run gets past.
    joined = np.concatenate([[-np.inf], *(np.r_[column, -np.inf] for column in scores.values())])
    times = np.concatenate([[0], *(edges[number] for number in scores)]).round(6)
    sizes = [len(column) + 1 for column in scores.values()]
    timelines, longest = np.repeat([0, *scores], [1, *sizes]), max(sizes, default=1)
    first, end = run_starts(joined, longest), len(joined) - run_starts(joined[::-1], longest)[::-1]
    frames = np.flatnonzero(joined > -np.inf)
    frames = frames[np.unique(first[frames] * len(joined) + end[frames], return_index=True)[1]]
    first, end = first[frames], end[frames]
    runs = pd.DataFrame({"timeline": timelines[first], "onset": times[first], "offset": times[end]})
    runs = runs.assign(low=np.maximum(joined[first - 1], joined[end]), high=joined[frames])
    return runs[runs.offset > runs.onset]


def shares_under(detections: pd.DataFrame, truth: pd.DataFrame, classes: pd.Index) -> np.ndarray:
    """How much of each detection lies under each class's truth, as (detections, classes)."""
    rows, others, seconds = overlaps(detections, truth, ["timeline"])
    cells = rows * len(classes) + classes.get_indexer(truth.name)[others]
    under = np.bincount(cells, seconds, len(detections) * len(classes)).reshape(-1, len(classes))
    lengths = (detections.offset - detections.onset).to_numpy()[:, None]
    return (under / np.maximum(lengths, 1e-12)).round(9)


def while_present(detections: pd.DataFrame, **amounts: np.ndarray) -> pd.DataFrame:
    """What is gained as the threshold falls to each detection's high, and lost at its low."""
    changes = {name: np.r_[amount, -amount] for name, amount in amounts.items()}
    return pd.DataFrame({"threshold": np.r_[detections.high, detections.low], **changes})


def hit_changes(truth: pd.DataFrame, passing: pd.DataFrame, criterion: float) -> pd.DataFrame:
    """+1 where a true event becomes covered enough as the threshold falls, −1 where it ceases."""
    events, rows, seconds = overlaps(truth, passing, ["timeline"])
    lengths = (truth.offset - truth.onset).to_numpy()
    changes = while_present(passing.iloc[rows], share=seconds / lengths[events])
    shares = changes.groupby([np.r_[events, events], "threshold"]).share.sum().iloc[::-1]
    hit = (shares.groupby(level=0).cumsum().round(9) >= criterion).astype(int)
    return (hit - hit.groupby(level=0).shift(fill_value=0)).rename("hits").reset_index("threshold")


def sweep(
    truth: pd.DataFrame, name: str, detections: pd.DataFrame, criteria: Sequence[float]
) -> list[pd.DataFrame]:
    """For each criterion, one class's counts by falling threshold. `truth` must be merged.

    `crossed` is the cross-triggers per hour of another class's truth, averaged over those classes.
    """
    true_hours = (truth.offset - truth.onset).groupby(truth.name).sum() / 3600
    under, own = shares_under(detections, truth, true_hours.index), true_hours.index == name
    crossed = (under[:, ~own] >= CROSS_TRIGGER) @ (1 / true_hours.to_numpy()[~own])
    crossed /= max(1, len(own) - 1)
    tables = []
    for criterion in criteria:
        false = under[:, own.argmax()] < criterion
        changes = pd.concat(
            [
                hit_changes(truth[truth.name == name], detections[~false], criterion),
                while_present(
                    detections[false], false=np.ones(false.sum()), crossed=crossed[false]
                ),
            ]
        )
        counts = changes.groupby("threshold").sum().iloc[::-1].cumsum().round(9)
        tables.append(counts[counts.index > -np.inf])
    return tables
