import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from core.labels.activities import clock_of

Split = Literal["train", "validation", "test"]
Domain = Literal["real", "synthetic"]


class Recording(NamedTuple):
    """An audio file where its owner keeps it.

    Its path in the dataset names its own timeline, which holds sound events. Activities lie on the
    clock of its session, which it may share with other recordings and nodes.
    """

    path: str
    seconds: float
    rate: int
    channels: int
    split: Split = "train"
    domain: Domain = "real"
    node: str = ""
    session: str = ""  # its own path, if it shares none
    start: float = 0  # on the clock

    @property
    def clock(self) -> str:
        return clock_of(self.session)

    @property
    def end(self) -> float:
        return self.start + self.seconds


def by_node(recordings: Iterable[Recording]) -> dict[str, list[Recording]]:
    nodes = defaultdict(list)
    for each in sorted(recordings, key=lambda recording: natural(recording.node)):
        nodes[each.node].append(each)
    return dict(nodes)


def natural(name: str) -> list[str]:
    """Sorts Node2 before Node10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
