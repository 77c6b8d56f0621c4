"""Events as plain arrays. Loading pandas would take longer than scoring a whole data set does."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.labels.table import Label


@dataclass(frozen=True)
class Events:
    """Timelines and classes are numbers, the same in all tables that are compared."""

    timeline: np.ndarray
    onset: np.ndarray
    offset: np.ndarray
    name: np.ndarray

    def __len__(self) -> int:
        return len(self.onset)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @property
    def length(self) -> np.ndarray:
        return self.offset - self.onset

    @classmethod
    def joined(cls, tables: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(x).values() for x in tables), strict=True)))


def numbering(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(sorted(set(names)))}


def event_table(
    labels: Iterable[Label], timelines: Mapping[str, int], classes: Mapping[str, int]
) -> Events:
    """The events on those timelines."""
    rows = [x for x in labels if x.is_event and x.timeline in timelines]
    return Events(
        np.array([timelines[x.timeline] for x in rows], int),
        np.array([x.onset for x in rows], float),
        np.array([x.offset for x in rows], float),
        np.array([classes[x.name] for x in rows], int),
    )
