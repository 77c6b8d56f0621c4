"""From a teacher's scores to activities: the random forest, its folds, and the context."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import convolve1d
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from core.audio.cache import CachedFeatures
from core.audio.coverage import NONE

MOST_ROWS = 60_000  # more than SINS has clips; for seconds, it bounds the forest's memory
AT_ONCE = 20_000


class Examples(NamedTuple):
    """Clips or seconds. Where no node heard one, its scores are NaN."""

    scores: CachedFeatures
    labels: np.ndarray
    folds: np.ndarray

    def rows(self, chosen: np.ndarray) -> np.ndarray:
        """The scores at these ascending places, without holding the others in memory."""
        blocks = np.split(chosen, np.flatnonzero(np.diff(chosen // AT_ONCE)) + 1)
        return np.concatenate([self.scores.read(x[0], x[-1] - x[0] + 1)[x - x[0]] for x in blocks])


class Guesses(NamedTuple):
    scores: np.ndarray  # (clips or seconds, classes), all 0 where there is no guess

    @staticmethod
    def none(count: int, classes: int) -> "Guesses":
        return Guesses(np.zeros((count, classes), np.float32))

    @property
    def confidence(self) -> np.ndarray:
        return self.scores.max(axis=1).astype(np.float16)

    @property
    def found(self) -> np.ndarray:
        return np.where(self.scores.any(axis=1), self.scores.argmax(axis=1), NONE).astype(np.int16)


@dataclass(frozen=True)
class Forests:
    trees: int
    leaf_size: int
    seed: int
    threads: int = 1
    linear: bool = False  # a logistic regression on an embedding takes the forest's place

    def fit(self, examples: Examples, without: Sequence[int]) -> Any:
        """On the labelled examples of all other folds, if there are any."""
        chosen = np.flatnonzero((examples.labels != NONE) & ~np.isin(examples.folds, without))
        if not len(chosen):
            return None
        chosen = thinned(chosen, examples.labels[chosen], np.random.default_rng(self.seed))
        rows, labels = examples.rows(chosen), examples.labels[chosen]
        if not (heard := ~np.isnan(rows[:, 0])).any():
            return None
        if self.linear and len(np.unique(labels[heard])) > 1:
            return linear_mapping(rows[heard], labels[heard])
        # A leaf that holds more examples than most classes have could never be one class's.
        few = np.quantile(np.unique(labels[heard], return_counts=True)[1], 0.25)
        return RandomForestClassifier(
            self.trees,
            min_samples_leaf=int(np.clip(few // 3, 1, self.leaf_size)),
            class_weight="balanced",
            random_state=self.seed,
            n_jobs=self.threads,
        ).fit(rows[heard], labels[heard])


def linear_mapping(rows: np.ndarray, labels: np.ndarray) -> Pipeline:
    def roots(values: np.ndarray) -> np.ndarray:
        return np.sign(values) * np.sqrt(np.abs(values))

    known = roots(rows)
    mean, deviation = known.mean(axis=0), known.std(axis=0) + 0.05
    standard = FunctionTransformer(lambda values: (roots(values) - mean) / deviation)
    regression = LogisticRegression(C=0.01, class_weight="balanced", max_iter=300)
    with threadpool_limits(1):  # more only wait for each other, and change the last bits
        return make_pipeline(standard, regression).fit(rows, labels)


def thinned(places: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Past MOST_ROWS, the common classes give up examples."""
    if len(places) <= MOST_ROWS:
        return places
    classes = np.unique(labels)
    each = [rng.permutation(places[labels == x])[: MOST_ROWS // len(classes)] for x in classes]
    return np.sort(np.concatenate(each))


def guess(forest: Any, examples: Examples, fold: int, into: Guesses) -> None:
    places = np.flatnonzero(examples.folds == fold)
    for first in range(0, len(places), AT_ONCE) if forest is not None else []:
        some = places[first : first + AT_ONCE]
        if (heard := ~np.isnan((rows := examples.rows(some))[:, 0])).any():
            into.scores[np.ix_(some[heard], forest.classes_)] = forest.predict_proba(rows[heard])


def median_of_three(found: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """A clip whose two neighbours agree takes their label, unless a gap lies between them."""
    before, own, after = found[:-2], found[1:-1], found[2:]
    outvoted = (before == after) & (before != NONE) & (own != NONE) & follows[1:-1] & follows[2:]
    result = found.copy()
    result[1:-1] = np.where(outvoted, before, own)
    return result


def around(values: np.ndarray, follows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted sum of each row and its neighbours, which no gap parts from it."""
    stretches = np.split(values, np.flatnonzero(~follows[1:]) + 1)
    return np.concatenate([convolve1d(x, weights, axis=0, mode="constant") for x in stretches])


def in_context(guesses: Guesses, follows: np.ndarray, reach: int) -> np.ndarray:
    """Activities last, so each clip is labelled by the scores within reach of it, of which the
    nearer count more. With no reach it is the published median of three labels."""
    if not reach:
        return median_of_three(guesses.found, follows)
    summed = around(guesses.scores, follows, np.bartlett(2 * reach + 3))
    return Guesses(summed * guesses.scores.any(axis=1, keepdims=True)).found


def agreement(found: np.ndarray, follows: np.ndarray, reach: int) -> np.ndarray:
    """The share of the labelled clips within reach of each, itself too, that have its label."""
    own = (found[:, None] == np.arange(found.max() + 1)).astype(float)
    near = around(own, follows, np.ones(2 * reach + 1))
    return (near * own).sum(axis=1) / np.maximum(near.sum(axis=1), 1)
