"""Writing DCASE's tables, with tabs or for a spreadsheet."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from core.labels.table import Label, by_timeline
from core.labels.text import decimal, quoted, write_rows


def write_events(
    path: Path,
    events: Sequence[Label],
    silent: Iterable[str],
    spreadsheet: bool = False,
    scores: bool = False,
) -> None:
    """Write events, and a row with empty cells for each recording in which there are none. A
    spreadsheet also gets the channels and frequencies, if there are any."""
    header = ["filename", "onset", "offset", "event_label", *["score"] * scores]
    details = spreadsheet and any(x.channel or x.has_band for x in events)
    header += ["channel", "low_hz", "high_hz"] * details
    table = [
        [x.timeline, decimal(x.onset), decimal(x.offset), x.name]
        + [decimal(x.score)] * scores
        + ([str(x.channel + 1), decimal(x.low), decimal(x.high)] if details else [])
        for x in sorted(events, key=lambda event: event[:4])
    ]
    table += [[file, *[""] * (len(header) - 1)] for file in silent]
    table.sort(key=lambda row: row[0])
    write_rows(path, [header, *table], spreadsheet)


def join_tags(names: Iterable[str]) -> str:
    return ",".join(quoted(x) if re.search('[,;"]', x) else x for x in names)


def write_tags(
    path: Path, tags: Sequence[Label], spreadsheet: bool = False, silent: Iterable[str] = ()
) -> None:
    table = [[file, join_tags(x.name for x in group)] for file, group in by_timeline(tags).items()]
    table += [[file, ""] for file in silent]
    write_rows(path, [["filename", "event_labels"], *sorted(table)], spreadsheet)
