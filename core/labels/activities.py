"""Activities: labels on a clock, of which one holds at a time."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from core.labels.intervals import Intervals
from core.labels.table import Label, Seconds

# The session of all recordings whose names say when they began. It counts seconds from EPOCH.
WALL = "wall clock"
EPOCH = datetime(1970, 1, 1)
DAY = 86_400
NIGHT = 4 * 3600  # when a day begins, unless more is known


def clock_of(session: str) -> str:
    """No path within a dataset starts with a slash, so the two kinds of timeline never clash."""
    return f"/{session}"


def is_clock(timeline: str) -> bool:
    return timeline.startswith("/")


def on_wall_clock(time: datetime) -> Seconds:
    """As written. Recorders' file names have no time zone, so neither has the clock."""
    return (time.replace(tzinfo=None) - EPOCH).total_seconds()


def wall_time(seconds: Seconds) -> datetime:
    return EPOCH + timedelta(seconds=seconds)


def stack_activities(layers: Iterable[list[Label]]) -> list[Label]:
    """Flatten layers, given from the top down. An activity replaces all that it covers, as does,
    within a layer, one that starts later. An absence only takes its own class away."""
    taken: dict[str, Intervals] = defaultdict(Intervals)
    refused: dict[tuple[str, str], Intervals] = defaultdict(Intervals)
    result = []
    for layer in layers:
        for label in sorted(layer, key=lambda x: (not x.present, -x.onset, x.offset)):
            if not label.present:
                refused[label.timeline, label.name].add(label.onset, label.offset)
                continue
            for gap in taken[label.timeline].gaps(label.onset, label.offset):
                for onset, offset in refused[label.timeline, label.name].gaps(*gap):
                    result.append(label._replace(onset=onset, offset=offset, is_tag=False))
                    taken[label.timeline].add(onset, offset)
    return sorted(result, key=lambda label: label[:2])


def merged(labels: Iterable[Label], across: Seconds = 0) -> list[Label]:
    """One row for as long as an activity goes on, with its mean score. Gaps to `across` close."""
    result: list[Label] = []
    for label in sorted(labels, key=lambda label: label[:2]):
        last = result[-1] if result else None
        if last and last.timeline == label.timeline and 0 <= label.onset - last.offset <= across:
            if last.name == label.name:
                result[-1] = last._replace(offset=label.offset, score=mean_score(last, label))
                continue
            result[-1] = last._replace(offset=label.onset)
        result.append(label)
    return result


def mean_score(a: Label, b: Label) -> float | None:
    if a.score is None or b.score is None:
        return None
    return a.score + (b.score - a.score) * (b.offset - b.onset) / (b.offset - a.onset)
