"""What the Timeline shows: lanes along the audio, its days, and the hours of each activity."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.audio.coverage import NONE, Coverage
from core.labels.activities import DAY, NIGHT, WALL, clock_of, wall_time
from core.labels.table import Label

Day = tuple[int, int, str]  # from and to which second of the audio, and its title
Lane = list[tuple[int, int, int, float | None]]  # the same, with a class's number and confidence


def lane(coverage: Coverage, labels: Iterable[Label], classes: Sequence[str]) -> Lane:
    spans = ((coverage.span(label), label) for label in labels if label.name in classes)
    return [
        (at.start, at.stop, classes.index(x.name), x.score) for at, x in spans if at.stop > at.start
    ]


def days_along(coverage: Coverage) -> list[Day]:
    """From night to night. Without a clock, each session stands for a day."""
    days: dict[tuple, Day] = {}
    for clock, onset, offset in coverage.stretches:
        if clock != clock_of(WALL):
            days[clock,] = (
                coverage.position(clock, -np.inf),
                coverage.position(clock, np.inf),
                clock[1:],
            )
            continue
        for number in range(int(onset - NIGHT) // DAY, int(offset - 1 - NIGHT) // DAY + 1):
            first, end = (coverage.position(clock, NIGHT + DAY * x) for x in (number, number + 1))
            days[number,] = first, end, f"{wall_time(DAY * number):%a %d %b}"
    return list(days.values())


def seconds_spent(lanes: Sequence[Lane], days: Sequence[Day], classes: int) -> np.ndarray:
    """Of (days, classes). Later lanes lie over earlier ones."""
    found = np.full(days[-1][1], NONE)
    for first, end, number, _ in (row for rows in lanes for row in rows):
        found[first:end] = number
    return np.array([np.bincount(found[a:b] + 1, minlength=classes + 1)[1:] for a, b, _ in days])
