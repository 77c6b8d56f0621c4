"""Which node made a recording, and when, from its path."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, takewhile
from pathlib import PurePosixPath
from statistics import median

from core.audio.recording import Recording
from core.labels.activities import WALL
from core.labels.clock import STAMP, stamp

DATE_FOLDER = re.compile(r"(19|20)\d\d([-_.]?\d\d){0,2}")
ONLY_NODE = "recorder"
CHAIN_SECONDS = 2.1  # a file that starts this near to the end of the one before goes on from it
NEIGHBOURS = 7


def name_parts(path: str) -> list[str]:
    """What could name a file's node: its folders, but for dates, and what precedes its stamp."""
    *folders, name = PurePosixPath(path).parts
    parts, in_date = [], False
    for folder in folders:
        in_date = bool(DATE_FOLDER.fullmatch(folder) or (in_date and re.fullmatch(r"\d\d", folder)))
        parts += [folder] * (not in_date)
    prefix = name[: match.start()].strip(" -_.") if (match := STAMP.search(name)) else ""
    return parts + [prefix] * bool(prefix)


def node_names(recordings: Sequence[Recording]) -> list[str]:
    """As few parts as tell apart the files that were made at the same time. So folders that only
    follow each other, such as one for each memory card, are one node."""
    parts = [name_parts(recording.path) for recording in recordings]
    common = len(list(takewhile(lambda same: len({*same}) == 1, zip(*parts, strict=False))))
    candidates = (
        ["/".join(own[common:depth] or own[:common][-1:]) or ONLY_NODE for own in parts]
        for depth in range(common, max(map(len, parts)) + 1)
    )
    return min(candidates, key=lambda names: clashes(recordings, names))


def clashes(recordings: Sequence[Recording], names: Sequence[str]) -> int:
    """How often a node would make two recordings at once."""
    rows = sorted((name, x.start, x.seconds) for x, name in zip(recordings, names, strict=True))
    return sum(
        name == other and later - start < max(seconds - CHAIN_SECONDS, seconds / 2)
        for (name, start, seconds), (other, later, _) in pairwise(rows)
    )


def steadied(recordings: Sequence[Recording]) -> list[Recording]:
    """One node's recordings, with the jitter taken out of their stamps.

    In a chain of files, each lags behind the sum of the lengths before it by the median lag of its
    neighbours. That follows a slow sample clock and lost samples, but no single late stamp.
    """
    chains: list[list[Recording]] = []
    for each in sorted(recordings, key=lambda recording: recording.start):
        if not chains or abs(each.start - chains[-1][-1].end) > CHAIN_SECONDS:
            chains.append([])
        chains[-1].append(each)
    result = []
    for chain in chains:
        before = [0, *accumulate(each.seconds for each in chain)]
        lags = [each.start - length for each, length in zip(chain, before, strict=False)]
        for index, each in enumerate(chain):
            reach = min(NEIGHBOURS, index, len(chain) - 1 - index)
            start = before[index] + median(lags[index - reach : index + reach + 1])
            result.append(each._replace(start=round(start, 3)))
    return result


def placed(recordings: Iterable[Recording]) -> list[Recording]:
    """Put recordings with a stamp on the wall clock, and the rest each in a session of its own.
    A session or a node that the layout has given stays."""
    result, stamped = [], []
    for each in recordings:
        if each.session:
            result.append(each)
        elif (start := stamp(each.path)) is None:
            result.append(each._replace(node=each.node or ONLY_NODE, session=each.path))
        else:
            stamped.append(each._replace(session=WALL, start=start))
    by_node = defaultdict(list)
    for each, name in zip(stamped, node_names(stamped) if stamped else [], strict=True):
        by_node[each.node or name].append(each)
    return result + [x._replace(node=name) for name, own in by_node.items() for x in steadied(own)]
