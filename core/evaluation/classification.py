"""Scores where each clip has one class."""

from collections.abc import Sequence

import numpy as np


def confusion_counts(truth: np.ndarray, found: np.ndarray, classes: int) -> np.ndarray:
    """True classes down, and found ones across. A clip that lacks either is negative there."""
    both = (truth >= 0) & (found >= 0)
    cells = truth[both].astype(int) * classes + found[both]
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def f1_by_class(counts: np.ndarray, classes: Sequence[str]) -> dict[str, float]:
    """2·TP / (2·TP + FP + FN), for the classes that the truth has."""
    true, found = counts.sum(axis=1), counts.sum(axis=0)
    return {
        name: float(2 * counts[k, k] / (true[k] + found[k]))
        for k, name in enumerate(classes)
        if true[k]
    }
