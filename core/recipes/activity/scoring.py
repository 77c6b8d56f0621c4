"""Scores of activities at 10 s and at 1 s, from counts that are summed over the folds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from core.audio.clips import Clip
from core.audio.coverage import NONE
from core.evaluation.classification import confusion_counts, f1_by_class
from core.labels.table import Label
from core.recipes.activity.home import Home
from core.recipes.outputs import finish, read_arrays, write_arrays
from core.workspace.runs import Run

SPANS = ("10s", "1s")


class Scored(NamedTuple):
    """One model's activities, for each clip and each second, where it had not heard the fold."""

    role: str
    input: str
    round: int
    clips: np.ndarray
    seconds: np.ndarray


def truths(home: Home) -> dict[str, np.ndarray]:
    seconds = home.seconds("truth")
    return dict(zip(SPANS, (home.coverage.per_clip(seconds), seconds), strict=True))


def finish_run(
    home: Home, scored: Sequence[Scored], labels: Sequence[Label], skipped: list, **facts: Any
) -> None:
    rows, arrays, truth = [], {}, truths(home)
    for each in scored:
        row: dict[str, Any] = {"role": each.role, "input": each.input or None, "round": each.round}
        row |= {"classes": {}, "confusion": {}}
        for span, found in zip(SPANS, (each.clips, each.seconds), strict=True):
            counts = confusion_counts(truth[span], found, len(home.classes))
            scores = f1_by_class(counts, home.classes)
            row[f"f1_{span}"] = sum(scores.values()) / max(1, len(scores))
            row["classes"][span], row["confusion"][span] = scores, counts.tolist()
            arrays[f"{each.round} {span}"] = found
        rows.append(row)
    write_arrays(home.run, "found", arrays)
    home.run.write_labels("pseudo_labels", labels)
    metrics = {f"f1_{span}": rows[-1][f"f1_{span}"] for span in SPANS} if rows else {}
    validated = int(np.sum(rows[-1]["confusion"]["10s"])) if rows else 0
    facts |= {"validated": validated, "labelled": len(labels), "skipped": skipped}
    finish(home.run, {"metrics": metrics, "rows": rows}, home.run.read_labels("truth"), **facts)


def in_cell(run: Run, round: int, span: str, true: int, found: int, most: int = 600) -> list[Clip]:
    """The clips or seconds that a cell of a confusion matrix counts, evenly thinned to `most`."""
    home, guesses = Home(run), read_arrays(run, "found")[f"{round} {span}"]
    places = np.flatnonzero((truths(home)[span] == true) & (guesses == found) & (guesses != NONE))
    some = places[:: 1 + (len(places) - 1) // most].tolist() if len(places) else []
    return [home.coverage.clips[x] if span == "10s" else home.coverage.second(x) for x in some]
