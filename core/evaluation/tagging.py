"""Whether each class sounds in a recording at all."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.labels.table import Label

TAG_THRESHOLD = 0.5


def average_precision(present: np.ndarray, scores: np.ndarray) -> float:
    """Σ (Rₙ − Rₙ₋₁)·Pₙ over the distinct scores, uninterpolated."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    hits = np.bincount(ranks, present)
    return float(hits @ (hits.cumsum() / np.bincount(ranks).cumsum()) / present.sum())


def tag_scores(
    truth: Sequence[Label],
    scores: Mapping[str, np.ndarray],
    classes: Sequence[str],
    complete: bool = False,
) -> dict[str, dict[str, float]]:
    """Each class's F1 and average precision. One that the model does not know scores 0.

    If the truth is `complete`, its recordings lack every class that it does not give them.
    """
    lacking = dict.fromkeys({label.timeline for label in truth} if complete else [], False)
    columns = {name: column for column, name in enumerate(classes)}
    heard: dict[str, dict[str, bool]] = {name: {} for name in sorted({x.name for x in truth})}
    for label in sorted(truth, key=lambda label: label.present):
        heard[label.name][label.timeline] = label.present
    f1, precision = {}, {}
    for name, labelled in heard.items():
        recordings = lacking | labelled
        present, known = np.array(list(recordings.values())), name in classes
        given = np.array([scores[x][columns[name]] if known else 0 for x in recordings])
        found = given > TAG_THRESHOLD
        if total := present.sum() + found.sum():
            f1[name] = float(2 * (present & found).sum() / total)
        if present.any():
            precision[name] = average_precision(present, given) if known else 0.0
    return {"tag_f1": f1, "tag_map": precision}
