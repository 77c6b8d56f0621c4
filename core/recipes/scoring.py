"""Score label files against each other."""

from pathlib import Path
from typing import Any

import pandas as pd

from core.errors import EarmarkError
from core.evaluation.metrics import event_table, f1_scores
from core.evaluation.psds import psds
from core.evaluation.sweep import from_operating_points
from core.files import visible_files
from core.labels.dcase import SUFFIXES, Table, read_table
from core.labels.matching import FileMatcher, unify_classes


def read_events(path: Path) -> Table:
    table = read_table(path)
    if not table.is_timed:
        raise EarmarkError(f"{path} has no onset and offset columns, so it cannot be scored.")
    return table


def read_durations(path: Path) -> dict[str, float]:
    files = read_table(path).files
    durations = {name: seconds for name, seconds in files.items() if seconds and seconds > 0}
    if not files or len(durations) < len(files):
        raise EarmarkError(f"{path} needs a filename and a duration above 0 in each row.")
    return durations


def score_files(truth: Path, estimate: Path, durations: Path | None = None) -> dict[str, Any]:
    """F1 for a file of events, or PSDS for a folder that has one for each threshold.

    The recordings in the truth are scored, and those in the durations as having no events.
    """
    reference = read_events(truth)
    seconds = read_durations(durations) if durations else {}
    listed, _ = FileMatcher(seconds).match_all(reference.files)
    recordings = [*reference.files, *(seconds.keys() - listed.values())]
    labels, notes = unify_classes(reference.labels, [])
    classes = {label.name for label in labels}

    paths = visible_files(estimate, SUFFIXES) if estimate.is_dir() else [estimate]
    tables = [read_events(path) for path in paths]
    names = dict.fromkeys(name for table in tables for name in table.files)
    matched, refused = FileMatcher(recordings).match_all(names)
    if not tables or (names and not matched):
        raise EarmarkError(f"{estimate} names none of the recordings in {truth}.")

    def events(table: Table) -> pd.DataFrame:
        unified, remarks = unify_classes(table.labels, classes)
        notes.extend(remark for remark in remarks if remark not in notes)
        found = event_table(unified)
        return found.assign(timeline=found.timeline.map(matched)).dropna()

    true, estimates = event_table(labels), [events(table) for table in tables]
    if not estimate.is_dir():
        scores = f1_scores(true, estimates[0])
    elif missing := [name for name in reference.files if name not in listed]:
        raise EarmarkError(f"PSDS needs the duration of {missing[0]}; give it in --durations.")
    else:
        found, hours = from_operating_points(estimates), sum(seconds.values()) / 3600
        scores, _ = psds(true, lambda name: found[found.name == name], hours)
    skipped = [{"file": name, "reason": f"{why} in {truth.name}"} for name, why in refused.items()]
    return {**scores, "skipped": skipped, "notes": notes}
