from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.evaluation.metrics import match_events


def confused_events(
    truth: pd.DataFrame, estimate: pd.DataFrame, classes: Sequence[str]
) -> pd.DataFrame:
    """Each event once, with the row (`true`) and the column (`found`) of its cell.

    The diagonal holds event F1's hits. What is left is matched by the same collars across classes.
    The extra last column holds missed events, and the extra last row spurious ones.
    """
    number, none = pd.Index(classes).get_indexer, len(classes)
    parts = []
    for by in (["timeline", "name"], ["timeline"]):
        partner = match_events(truth, estimate, by)
        paired, hit = partner[partner >= 0], truth[partner >= 0]
        parts.append(hit.assign(true=number(hit.name), found=number(estimate.name.iloc[paired])))
        truth, estimate = truth[partner < 0], estimate[~np.isin(np.arange(len(estimate)), paired)]
    parts.append(truth.assign(true=number(truth.name), found=none))
    parts.append(estimate.assign(true=none, found=number(estimate.name)))
    return pd.concat(parts, ignore_index=True)


def confusion(truth: pd.DataFrame, estimate: pd.DataFrame, classes: Sequence[str]) -> np.ndarray:
    """Event counts with true classes down and found classes across."""
    events = confused_events(truth, estimate, classes)
    matrix = np.zeros((len(classes) + 1, len(classes) + 1), int)
    np.add.at(matrix, (events.true.to_numpy(), events.found.to_numpy()), 1)
    return matrix
