"""One line of the table."""

import time
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.commands import peak_memory


class Row(NamedTuple):
    interface: str
    feature: str
    seconds: float
    peak_mb: int | None = None
    peer_seconds: float | None = None

    def __str__(self) -> str:
        memory = f"{self.peak_mb:6,} MB" if self.peak_mb else ""
        line = f"{self.interface:8} {self.feature:52} {self.seconds:8.3f} s {memory:9}"
        if self.peer_seconds:
            line += f"  peer {self.peer_seconds:.3f} s: {self.peer_seconds / self.seconds:.1f}×"
        return line.rstrip()


def timed(interface: str, feature: str, work: Callable[[], object]) -> Row:
    with peak_memory(own=interface == "Python") as peak:
        start = time.perf_counter()
        work()
        seconds = time.perf_counter() - start
    return Row(interface, feature, seconds, peak())
