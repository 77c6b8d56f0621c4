import numpy as np

from core.evaluation.events import Events
from core.evaluation.metrics import match_events


def confused_events(truth: Events, estimate: Events, classes: int) -> tuple[Events, np.ndarray]:
    """Each event once, and the (true, found) cell of each.

    The diagonal holds event F1's hits. What is left is matched by the same collars across classes.
    The extra last column holds missed events, and the extra last row spurious ones.
    """
    events, found = [], []
    for by_class in (True, False):
        partner = match_events(truth, estimate, by_class)
        paired = partner[partner >= 0]
        events.append(truth[partner >= 0])
        found.append(estimate.name[paired])
        truth, estimate = truth[partner < 0], estimate[~np.isin(np.arange(len(estimate)), paired)]
    rows = [*(some.name for some in events), truth.name, np.full(len(estimate), classes)]
    columns = [*found, np.full(len(truth), classes), estimate.name]
    cells = np.c_[np.concatenate(rows), np.concatenate(columns)]
    return Events.joined([*events, truth, estimate]), cells


def confusion(truth: Events, estimate: Events, classes: int) -> np.ndarray:
    """Event counts with true classes down and found classes across."""
    matrix = np.zeros((classes + 1, classes + 1), int)
    np.add.at(matrix, tuple(confused_events(truth, estimate, classes)[1].T), 1)
    return matrix
