"""The one label table. Imports, runs and corrections all speak in these rows."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

Seconds = float
Kind = Literal["truth", "partial", "predictions", "corrections", "inferred"]


class Label(NamedTuple):
    """What one layer says of one class over a stretch of one timeline.

    A row that is not `present` covers its stretch: the class is absent there, except under the
    same layer's present rows. Where there is no row, nobody has looked.
    A tag says that the class sounds somewhere in its stretch, but not when.
    """

    timeline: str
    onset: Seconds
    offset: Seconds
    name: str
    present: bool = True
    is_tag: bool = False
    score: float | None = None
    kind: Kind = "truth"
    channel: int = 0
    low: float | None = None  # hertz
    high: float | None = None

    @property
    def has_band(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def is_guess(self) -> bool:
        """A model's, or carried over from a correction elsewhere: nobody has heard it."""
        return self.kind in ("predictions", "inferred")

    @property
    def is_event(self) -> bool:
        return self.present and not self.is_tag


def by_timeline(labels: Iterable[Label]) -> dict[str, list[Label]]:
    groups = defaultdict(list)
    for label in labels:
        groups[label.timeline].append(label)
    return dict(groups)


def crop(labels: Iterable[Label], onset: Seconds, offset: Seconds) -> list[Label]:
    return [
        label._replace(onset=max(label.onset, onset), offset=min(label.offset, offset))
        for label in labels
        if label.onset < offset and label.offset > onset
    ]


def digest(labels: Iterable[Label]) -> str:
    """The same for the same labels, in any order."""
    return hashlib.sha256("".join(sorted(map(repr, labels))).encode()).hexdigest()
