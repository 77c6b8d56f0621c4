"""Whether each class sounds in a recording at all."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.evaluation.metrics import tally
from core.labels.table import Label

TAG_THRESHOLD = 0.5


def average_precision(present: pd.Series, scores: pd.Series) -> float:
    """Σ (Rₙ − Rₙ₋₁)·Pₙ over the distinct scores, uninterpolated."""
    ranks = present.groupby(scores).agg(["sum", "size"]).iloc[::-1]
    precision = ranks["sum"].cumsum() / ranks["size"].cumsum()
    return float(precision @ ranks["sum"] / max(1, present.sum()))


def tag_counts(
    truth: Sequence[Label], scores: Mapping[str, np.ndarray], classes: Sequence[str]
) -> pd.DataFrame:
    """Counts, F1 and average precision. A class that the model does not know scores 0."""
    rows = pd.DataFrame(truth, columns=Label._fields)
    pairs = rows.groupby(["timeline", "name"], as_index=False).present.any()
    known = {name: index for index, name in enumerate(classes)}
    pairs["score"] = [
        scores[timeline][known[name]] if name in known else 0
        for timeline, name in zip(pairs.timeline, pairs.name, strict=True)
    ]
    true, found = pairs.present, pairs.score > TAG_THRESHOLD
    counts = tally(*(pairs.name[some].value_counts() for some in (true & found, true, found)))
    precisions = {
        name: average_precision(group.present, group.score) if name in known else 0.0
        for name, group in pairs[pairs.name.isin(pairs.name[true])].groupby("name")
    }
    return counts.assign(average_precision=pd.Series(precisions, dtype=float))
