"""How far a network holds real clips from synthetic ones."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import TSNE
from sklearn.metrics import balanced_accuracy_score, silhouette_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

FEWEST_CLIPS = FOLDS = 5  # of each domain


def tsne(embeddings: np.ndarray) -> np.ndarray:
    perplexity = min(30, (len(embeddings) - 1) / 3)
    # Clips that are all alike, such as silence, have no principal axes to start from.
    start = "pca" if np.ptp(embeddings, axis=0).any() else "random"
    return TSNE(perplexity=perplexity, init=start, random_state=0).fit_transform(embeddings)


def umap(embeddings: np.ndarray) -> np.ndarray:
    from umap import UMAP  # it compiles for many seconds

    neighbours = min(15, len(embeddings) - 1)
    return UMAP(neighbours, init="pca", random_state=0, n_jobs=1).fit_transform(embeddings)


def compact(embeddings: np.ndarray) -> np.ndarray:
    """The same distances, in no more dimensions than there are clips."""
    if embeddings.shape[1] <= len(embeddings):
        return embeddings
    centred = embeddings - embeddings.mean(axis=0)
    squares, axes = np.linalg.eigh((centred @ centred.T).astype(float))
    return (axes * np.sqrt(squares.clip(0))).astype(np.float32)


def silhouette(points: np.ndarray, is_real: np.ndarray) -> float:
    """The mean of (b − a) / max(a, b), where a and b are a point's mean distances to its own and
    to the other domain. Near 0 the domains are mixed, near 1 apart."""
    return float(silhouette_score(points, is_real))


def probe(embeddings: np.ndarray, is_real: np.ndarray, recordings: Sequence[str]) -> np.ndarray:
    """Whether a linear classifier takes each clip for real, having learnt from other folds.

    A recording's clips stay in one fold, where there are enough recordings for that.
    """
    groups = np.array(recordings)
    if min(len(set(groups[side])) for side in (is_real, ~is_real)) < FOLDS:
        groups = np.arange(len(groups))
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    folds = StratifiedGroupKFold(FOLDS)
    return cross_val_predict(model, embeddings, is_real, groups=groups, cv=folds)


def gap(embeddings: np.ndarray, is_real: np.ndarray, guesses: np.ndarray) -> dict[str, float]:
    """The two measures that need no map. Chance gives the probe 0.5, however unequal the counts."""
    return {
        "silhouette_raw": silhouette(embeddings, is_real),
        "domain_accuracy": float(balanced_accuracy_score(is_real, guesses)),
    }


def has_both(is_real: np.ndarray) -> bool:
    return bool(min(is_real.sum(), (~is_real).sum()) >= FEWEST_CLIPS)
