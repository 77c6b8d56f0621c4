"""How far a network holds real clips from synthetic ones."""

import numpy as np
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score

FEWEST_CLIPS = 5  # of each domain


def project(embeddings: np.ndarray) -> np.ndarray:
    perplexity = min(30, (len(embeddings) - 1) / 3)
    # Clips that are all alike, such as silence, have no principal axes to start from.
    start = "pca" if np.ptp(embeddings, axis=0).any() else "random"
    return TSNE(perplexity=perplexity, init=start, random_state=0).fit_transform(embeddings)


def silhouette(points: np.ndarray, is_real: np.ndarray) -> float:
    """The mean of (b − a) / max(a, b), where a and b are a point's mean distances to its own and
    to the other domain. Near 0 the domains are mixed, near 1 apart."""
    return float(silhouette_score(points, is_real))
