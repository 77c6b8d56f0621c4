"""A linear classifier on YAMNet's embedding, which learns a sound from a few seconds of it."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from core.teachers.sliding import EMBEDDING

SMOOTHED = 5  # rows
REACH = 0.7
Group = np.ndarray  # rows that count as one, however many they are


class Probes:
    """One for each class. `usual` has rows from anywhere in the place."""

    def __init__(self, usual: np.ndarray, classes: int) -> None:
        roots = np.sqrt(usual[:, EMBEDDING], dtype=np.float32)
        self.mean, self.deviation = roots.mean(axis=0), roots.std(axis=0) + 0.05
        self.weights = np.zeros((len(self.mean), classes), np.float32)
        self.biases = np.full(classes, -20, np.float32)

    def directions(self, rows: np.ndarray) -> np.ndarray:
        standard = (np.sqrt(rows[:, EMBEDDING], dtype=np.float32) - self.mean) / self.deviation
        return standard / (np.linalg.norm(standard, axis=1, keepdims=True) + 1e-6)

    def fit(self, index: int, present: Sequence[Group], absent: Sequence[Group]) -> None:
        """Both sides weigh the same. It is held back so hard that it hardly minds if the sound is
        in a few of the absent rows, which may therefore be drawn from unlabelled audio."""
        sides = [[group for group in side if len(group)] for side in (absent, present)]
        if not all(sides):
            return
        groups = [(x, target, len(side)) for target, side in enumerate(sides) for x in side]
        model = LogisticRegression(C=400).fit(
            self.directions(np.concatenate([rows for rows, _, _ in groups])),
            np.concatenate([np.full(len(rows), target) for rows, target, _ in groups]),
            np.concatenate(
                [np.full(len(rows), 1 / count / len(rows)) for rows, _, count in groups]
            ),
        )
        self.weights[:, index], self.biases[index] = model.coef_[0], model.intercept_[0]

    def calibrate(
        self, index: int, examples: Sequence[Group], usual: np.ndarray, score: float
    ) -> None:
        """Give this score to what gets most of the way from the usual to a typical example. A brief
        or a frequent sound would otherwise never reach it."""
        peaks = [uniform_filter1d(self.logits(x)[:, index], SMOOTHED).max() for x in examples]
        low, high = np.median(self.logits(usual)[:, index]), np.median(peaks)
        self.biases[index] += logit(np.clip(score, 0.01, 0.99)) - low - REACH * (high - low)

    def logits(self, rows: np.ndarray) -> np.ndarray:
        return self.directions(rows) @ self.weights + self.biases


def smoothed(logits: np.ndarray) -> np.ndarray:
    return expit(uniform_filter1d(logits, SMOOTHED, axis=0))
