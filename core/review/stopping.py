"""When to stop: the errors left among the clips not yet heard, from the spot checks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from core.audio.clips import Clip
from core.review.opinions import model_view
from core.review.queues import in_clips
from core.workspace.datasets import Dataset
from core.workspace.layers import corrected_labels
from core.workspace.log import finishes
from core.workspace.runs import Run

FEWEST_CHECKS, PAUSE_SECONDS = 10, 60


class Left(NamedTuple):
    """With its 95% interval."""

    errors: float
    low: float
    high: float


def errors_left(errors: np.ndarray, is_check: np.ndarray, unheard: int) -> Left:
    """`errors` has the count for each clip, in the order in which they were heard.

    A check is drawn from the clips not heard by then, which held the errors that are left now and
    those found since. So the likelihood of each number left is known, however the other clips
    were chosen. The interval is of the likelihood ratio, widened if errors come in bunches.
    """
    found_since = np.cumsum(errors[::-1])[::-1][is_check]
    drawn_from, counts = (unheard + np.arange(len(errors), 0, -1))[is_check], errors[is_check]
    candidates = unheard * (counts.max() + 1) * np.linspace(0, 1, 1500)[:, None] ** 2
    rates = (candidates + found_since) / drawn_from
    likelihoods = (xlogy(counts, rates) - rates).sum(axis=1)
    bunching = max(1, counts.var() / max(counts.mean(), 1e-9))
    plausible = candidates[likelihoods >= likelihoods.max() - bunching * 1.96**2 / 2, 0]
    return Left(
        float(candidates[likelihoods.argmax(), 0]), float(plausible[0]), float(plausible[-1])
    )


class Session(NamedTuple):
    """The clips of a queue that were finished since its model was made, in that order."""

    minutes: np.ndarray  # listened by the end of each
    errors: np.ndarray  # of (clips, classes): where the model's tag was wrong
    is_check: np.ndarray
    unheard: int

    def left(self, column: int | None = None) -> Left | None:
        if not self.unheard:
            return Left(0, 0, 0)
        if self.is_check.sum() < FEWEST_CHECKS:
            return None
        errors = self.errors.sum(axis=1) if column is None else self.errors[:, column].astype(int)
        left = errors_left(errors, self.is_check, self.unheard)
        return left if column is None else Left(*(min(x, self.unheard) for x in left))


def session_of(dataset: Dataset, layer: str, clips: Sequence[Clip]) -> Session:
    """Clips that were finished earlier do not count, since the model may have learnt them."""
    run, places = Run(dataset.workspace.runs_folder / layer), {clip[:2]: clip for clip in clips}
    began = run.read("manifest").get("last_edit", 0) if run.has("manifest") else 0
    done = [row for row in finishes(dataset) if row.place in places]
    rows = [row for row in done if row.number > began]
    heard, classes = [places[row.place] for row in rows], dataset.classes()
    shown, _ = model_view(dataset, layer, heard, classes, corrected_only=True)
    truth, numbers = np.zeros_like(shown), {clip: number for number, clip in enumerate(heard)}
    for clip, label in in_clips(corrected_labels(dataset), heard):
        truth[numbers[clip], classes.index(label.name)] = True
    seconds = np.diff([row.made for row in rows], prepend=[row.made - 10 for row in rows[:1]])
    minutes = np.cumsum(seconds.clip(0, PAUSE_SECONDS)) / 60
    checks = np.array([row.is_check for row in rows], bool)
    return Session(minutes, shown != truth, checks, len(clips) - len(done))
