"""A queue's order as the corrections come in. What does not change with them is kept."""

import hashlib
import threading
from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np
from threadpoolctl import threadpool_limits

from core.audio.clips import Clip
from core.audio.recording import MIXED
from core.review.audit import doubts_of
from core.review.index import Index
from core.review.learner import Known, known_in
from core.review.opinions import opinions_of
from core.review.queues import ANY_SCORE, CHECKS, GIVEN, Choice, narrowed, queues
from core.review.ranking import CHECK, Pick, Ranking, with_checks
from core.workspace.datasets import Dataset
from core.workspace.layers import (
    IMPORTED,
    corrected_labels,
    prediction_layers,
    stacked_labels,
    state_of,
)
from core.workspace.log import Place, clip_states, latest_number

HEAD = 60
ONE_AT_A_TIME = threading.Lock()


@lru_cache(2)
def imported(dataset: Dataset, index: Index, state: tuple) -> Known:
    return known_in(index, stacked_labels(dataset, kinds=IMPORTED), dataset.classes())


def known_now(dataset: Dataset, index: Index) -> Known:
    heard = known_in(index, corrected_labels(dataset), dataset.classes())
    return imported(dataset, index, state_of(dataset)).under(heard)


def random_order(clips: Sequence[Clip]) -> np.ndarray:
    """The same each time, so that a spot check stays one until it is heard."""
    keys = [hashlib.sha256(repr(("check", clip[:2])).encode()).digest() for clip in clips]
    return np.array(sorted(range(len(clips)), key=keys.__getitem__), int)


def audited(dataset: Dataset, index: Index) -> dict[Clip, tuple[float, str]]:
    """The clips with imported labels, the most doubtful first."""
    return audit_of(dataset, index, state_of(dataset))


@lru_cache(2)
def audit_of(dataset: Dataset, index: Index, state: tuple) -> dict[Clip, tuple[float, str]]:
    reasons = doubts_of(index, imported(dataset, index, state), dataset.classes())
    order = sorted(reasons, key=lambda number: -reasons[number][0])
    # Mixed clips are learnt from, but their labels hold by construction.
    return {
        index.clips[n]: reasons[n] for n in order if not index.clips[n].timeline.startswith(MIXED)
    }


class Orderer:
    def __init__(
        self, dataset: Dataset, index: Index | None, source: str, choice: Choice, activities: bool
    ) -> None:
        self.dataset, self.index, self.learnt_at = dataset, index, -1
        sources = queues(dataset, activities)
        own = narrowed(dataset, sources[source], choice._replace(state="Any"), activities)
        self.clips = index.clips[: index.real] if index else sources[source]
        self.numbers = {clip[:2]: number for number, clip in enumerate(self.clips)}
        self.pool = np.array([self.numbers[clip[:2]] for clip in own], int)[random_order(own)]
        is_whole = (
            not choice.name and choice.scores == ANY_SCORE and choice.state in ("Any", "To do")
        )
        self.has_checks = is_whole and not activities
        self.only_checks = choice.order == CHECKS
        named = [choice.layer, choice.other, *prediction_layers(dataset, activities)]
        layers = list(dict.fromkeys(filter(None, named)))[: 2 * bool(choice.layer)]
        classes = dataset.classes()
        self.ranking = Ranking(*opinions_of(dataset, layers, self.clips, classes), classes)

    def upcoming(self, passed: Collection[Place], place: int) -> list[tuple[Clip, str]]:
        is_open = np.ones(len(self.clips), bool)
        gone = (self.numbers.get(x) for x in (*clip_states(self.dataset), *passed))
        is_open[[number for number in gone if number is not None]] = False
        pool = self.pool[is_open[self.pool]]
        if self.only_checks:
            reason = CHECK if self.has_checks else "No spot check, since the queue is narrowed"
            picks = [Pick(number, reason) for number in pool[:HEAD]]
        else:
            if self.index and self.learnt_at != (latest := latest_number(self.dataset)):
                self.ranking.learn(self.index, known_now(self.dataset, self.index))
                self.learnt_at = latest
            checks = pool[: 2 * HEAD * self.has_checks].tolist()
            picks = with_checks(self.ranking.head(np.sort(pool), HEAD), checks, place)
        return [(self.clips[number], reason) for number, reason in picks]


@lru_cache(3)
def orderer(state: tuple, *arguments: object) -> Orderer:
    return Orderer(*arguments)  # type: ignore[arg-type]


def upcoming(
    dataset: Dataset,
    index: Index | None,
    source: str,
    choice: Choice,
    activities: bool = False,
    passed: Collection[Place] = (),
    place: int = 0,
) -> list[tuple[Clip, str]]:
    """The clips to hear from a place in the queue on, each with why. `passed` are left out."""
    with ONE_AT_A_TIME, threadpool_limits(1):  # the editor needs a core too
        if not dataset.classes():
            return []
        if source in GIVEN:
            gone, own = {*clip_states(dataset), *passed}, {*queues(dataset)[source]}
            doubts = audited(dataset, index) if index else {}
            some = [clip for clip in doubts if clip in own and clip[:2] not in gone]
            return [
                (clip, f"{doubts[clip][1]} in the imported labels") for clip in some[: 10 * HEAD]
            ]
        arguments = dataset, None if activities else index, source, choice, activities
        return orderer(state_of(dataset), *arguments).upcoming(passed, place)
