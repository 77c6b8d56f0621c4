from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.evaluation.metrics import match_events


def confusion(truth: pd.DataFrame, estimate: pd.DataFrame, classes: Sequence[str]) -> np.ndarray:
    """Event counts with true classes down and found classes across.

    The diagonal holds event F1's hits. What is left is matched by the same collars across classes.
    The extra last column counts missed events, and the extra last row spurious ones.
    """
    index = pd.Index(classes)
    matrix = np.zeros((len(classes) + 1, len(classes) + 1), int)
    for by in (["timeline", "name"], ["timeline"]):
        partner = match_events(truth, estimate, by)
        paired = partner[partner >= 0]
        cells = truth.name[partner >= 0], estimate.name.iloc[paired]
        np.add.at(matrix, tuple(index.get_indexer(names) for names in cells), 1)
        truth, estimate = truth[partner < 0], estimate[~np.isin(np.arange(len(estimate)), paired)]
    np.add.at(matrix[:, -1], index.get_indexer(truth.name), 1)
    np.add.at(matrix[-1], index.get_indexer(estimate.name), 1)
    return matrix
