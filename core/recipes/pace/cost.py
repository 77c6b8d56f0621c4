"""What a run will take on this machine."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple


class Cost(NamedTuple):
    """In seconds."""

    fixed: float  # starting, features, teachers and scores
    round: float  # labelling the audio
    step: float
    # More for each step, up to so many: a tagger's training, or the choosing of a checkpoint.
    capped: Sequence[tuple[float, float]] = ()
    by_round: bool = False  # whether each round takes all the steps, not a share

    def seconds(self, steps: int, rounds: int) -> float:
        capped = sum(each * min(steps, most) for each, most in self.capped)
        taken = steps * (rounds if self.by_round else 1)
        return self.fixed + rounds * self.round + taken * self.step + capped

    def steps_in(self, seconds: float, rounds: int) -> int:
        return bisect_right(range(1, 10**9), seconds, key=lambda n: self.seconds(n, rounds))
