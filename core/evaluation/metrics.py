"""The DCASE F1 scores. Events are tables with timeline, onset, offset and name."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from core.evaluation.pairs import covered_share, groups, merged, within
from core.labels.table import Label

COLLAR = 0.2  # seconds
OFFSET_SHARE = 0.2  # of the true event's length
INTERSECTION = 0.5  # the share of a detection, and of a true event, that must be covered


def event_table(labels: Iterable[Label]) -> pd.DataFrame:
    rows = [label[:4] for label in labels if label.is_event]
    types = {"timeline": str, "onset": float, "offset": float, "name": str}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def match_events(truth: pd.DataFrame, estimate: pd.DataFrame, by: list[str]) -> np.ndarray:
    """For each true event, the row of the estimate that a maximum matching gives it, or -1."""
    true_group, estimated_group = groups(truth, estimate, by)
    onsets, offsets = truth.onset.to_numpy(), truth.offset.to_numpy()
    near = onsets - 2 * COLLAR, onsets + 2 * COLLAR
    rows, columns = within(true_group, *near, estimated_group, estimate.onset.to_numpy())
    tolerance = np.maximum(COLLAR, OFFSET_SHARE * (offsets - onsets))
    fits = np.abs(onsets[rows] - estimate.onset.to_numpy()[columns]) <= COLLAR
    fits &= np.abs(offsets[rows] - estimate.offset.to_numpy()[columns]) <= tolerance[rows]
    graph = csr_array(
        (np.ones(fits.sum()), (rows[fits], columns[fits])), shape=(len(truth), len(estimate))
    )
    return maximum_bipartite_matching(graph, perm_type="column")


def tally(hits: pd.Series, true: pd.Series, found: pd.Series) -> pd.DataFrame:
    """Counts and F1 for each class that is in the truth or in the estimate."""
    table = pd.DataFrame({"hits": hits, "true": true, "found": found}).fillna(0).astype(int)
    table["f1"] = (2 * table.hits / (table.true + table.found)).fillna(0)
    return table.sort_index()


def event_counts(truth: pd.DataFrame, estimate: pd.DataFrame) -> pd.DataFrame:
    matched = match_events(truth, estimate, ["timeline", "name"]) >= 0
    return tally(*(events.name.value_counts() for events in (truth[matched], truth, estimate)))


def segment_counts(truth: pd.DataFrame, estimate: pd.DataFrame) -> pd.DataFrame:
    """Counts of one-second cells; an event covers every cell that it touches."""
    true, found = (
        merged(events.assign(onset=np.floor(events.onset), offset=np.ceil(events.offset)))
        for events in (truth, estimate)
    )

    def cells(events: pd.DataFrame, share: np.ndarray | int = 1) -> pd.Series:
        return ((events.offset - events.onset) * share).round().groupby(events.name).sum()

    return tally(cells(true, covered_share(true, found)), cells(true), cells(found))


def intersection_counts(truth: pd.DataFrame, estimate: pd.DataFrame) -> pd.DataFrame:
    truth = merged(truth)
    passes = covered_share(estimate, truth) >= INTERSECTION
    detected = truth[covered_share(truth, estimate[passes]) >= INTERSECTION]
    found = pd.concat([detected, estimate[~passes]])
    return tally(*(events.name.value_counts() for events in (detected, truth, found)))


COUNTERS = {"event": event_counts, "segment": segment_counts, "intersection": intersection_counts}


def macro(counts: pd.DataFrame) -> float:
    return float(counts.f1.mean()) if len(counts) else 0.0


def micro(counts: pd.DataFrame) -> float:
    return float(2 * counts.hits.sum() / max(1, counts.true.sum() + counts.found.sum()))


def summarise(counts: Mapping[str, pd.DataFrame]) -> dict[str, float]:
    return {
        "event_f1": macro(counts["event"]),
        "event_f1_micro": micro(counts["event"]),
        "segment_f1": macro(counts["segment"]),
        "segment_f1_micro": micro(counts["segment"]),
        "intersection_f1": macro(counts["intersection"]),
    }


def f1_scores(truth: pd.DataFrame, estimate: pd.DataFrame) -> dict[str, float]:
    return summarise({unit: count(truth, estimate) for unit, count in COUNTERS.items()})
