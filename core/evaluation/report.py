from collections.abc import Sequence
from typing import Any

from core.evaluation.confusion import confusion
from core.evaluation.metrics import event_counts, event_table, f1_scores
from core.labels.table import Label


def report(truth: Sequence[Label], events: Sequence[Label]) -> dict[str, Any]:
    """Everything that Results shows. A class counts in the recordings that were heard for it."""
    heard = {(label.timeline, label.name) for label in truth}
    true = event_table(truth)
    found = event_table(event for event in events if (event.timeline, event.name) in heard)
    counts = event_counts(true, found)
    return {
        "metrics": f1_scores(true, found),
        "classes": counts.to_dict("index"),
        "confusion": confusion(true, found, list(counts.index)).tolist(),
    }
