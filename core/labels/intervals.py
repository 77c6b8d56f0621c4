from bisect import bisect_left, bisect_right
from collections.abc import Iterator


class Intervals:
    """A union of intervals, kept as its sorted edges: start, end, start, end, …"""

    def __init__(self) -> None:
        self.edges: list[float] = []

    def __iter__(self) -> Iterator[tuple[float, float]]:
        return zip(self.edges[::2], self.edges[1::2], strict=True)

    def add(self, start: float, end: float) -> None:
        if end <= start:
            return
        left, right = bisect_left(self.edges, start), bisect_right(self.edges, end)
        self.edges[left:right] = [start] * (left % 2 == 0) + [end] * (right % 2 == 0)

    def gaps(self, start: float, end: float) -> list[tuple[float, float]]:
        """The parts of an interval, or the point, that lie outside the union."""
        left, right = bisect_right(self.edges, start), bisect_left(self.edges, end)
        if start == end:
            return [] if left % 2 else [(start, end)]
        points = [start, *self.edges[left:right], end]
        return list(zip(points[left % 2 :: 2], points[left % 2 + 1 :: 2], strict=False))
