"""DCASE tables: events, tags, durations and lists of files, also as spreadsheets save them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from core.errors import EarmarkError
from core.files import atomic
from core.labels.table import Label, by_timeline

SUFFIXES = {".tsv", ".csv", ".txt"}
SEPARATORS = "\t;,|"
HEADINGS = {
    "file": ["filename", "file", "audiofile"],
    "onset": ["onset", "eventonset", "start", "starttime"],
    "offset": ["offset", "eventoffset", "end", "endtime"],
    "name": ["eventlabel", "label", "class"],
    "tags": ["eventlabels", "labels", "tags"],
    "score": ["score", "confidence"],
    "duration": ["duration"],
}
COLUMN_OF = {heading: column for column, headings in HEADINGS.items() for heading in headings}
HEADERLESS = {4: ["file", "onset", "offset", "name"], 5: ["file", "", "onset", "offset", "name"]}
NOTHING = {"", "nan", "NaN", "NA", "N/A"}
FOOTERS = {"total", "```"}
FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass
class Table:
    """A label file. Timelines are file names as it spells them, and tags have no length yet."""

    path: Path
    columns: list[str]
    labels: list[Label] = field(default_factory=list)
    files: dict[str, float | None] = field(default_factory=dict)  # with durations, if given

    @cached_property
    def is_timed(self) -> bool:
        return "onset" in self.columns

    @cached_property
    def has_labels(self) -> bool:
        return self.is_timed or "tags" in self.columns


def read_lines(path: Path) -> list[str]:
    if not path.is_file():
        raise EarmarkError(f"There is no label file at {path}.")
    try:
        return path.read_text(encoding="utf-8-sig").replace("\0", "").splitlines(keepends=True)
    except UnicodeDecodeError as error:
        raise EarmarkError(f"{path} is not UTF-8 text; save it as UTF-8.") from error


def read_table(path: Path) -> Table:
    lines = read_lines(path)
    try:
        start, separator, columns = find_columns(path, lines)
        table = Table(path, columns)
        for line, cells in rows(lines, start, separator):
            try:
                add_row(table, cells)
            except ValueError as error:
                raise EarmarkError(f"{path}, line {line}: {error}.") from error
    except csv.Error as error:
        raise EarmarkError(f"{path} is not a table: {error}.") from error
    return table


def rows(lines: Sequence[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    for row in reader:
        cells = [cell.replace("\n", " ").strip() for cell in row]
        if any(cells):
            yield start + reader.line_num, cells


def find_columns(path: Path, lines: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line of data, the separator, and what each column holds."""
    for index, line in enumerate(lines[:200]):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator), [])
            if "file" in (columns := [column_named(cell) for cell in cells]):
                return index + 1, separator, checked(path, columns)
            while cells and not cells[-1].strip():
                cells.pop()
            if len(cells) in HEADERLESS and all(map(is_number, cells[-3:-1])):
                # Above the first event may stand a title, or recordings that have no events.
                start = index
                while start and re.fullmatch(r"(.*\.\w{3,4})?\W*", lines[start - 1]):
                    start -= 1
                if not is_number(cells[0]):
                    return start, separator, HEADERLESS[len(cells)]
    raise EarmarkError(
        f"{path} is not a DCASE table: it needs the columns filename, onset, offset and "
        "event_label, or filename and event_labels, separated by tabs, commas or semicolons. "
        "A diary needs Class, Start time and Stop time."
    )


@lru_cache(1 << 16)
def column_named(heading: str) -> str:
    return COLUMN_OF.get(re.sub(r"\(s\)|[\W_]", "", heading.lower()), "")


def checked(path: Path, columns: list[str]) -> list[str]:
    for column in filter(None, columns):
        if columns.count(column) > 1:
            raise EarmarkError(f"{path} has more than one {HEADINGS[column][0]} column.")
    timed = "onset" in columns or "offset" in columns
    same, other = ("name", "tags") if timed else ("tags", "name")
    if same not in columns:
        columns = [same if column == other else column for column in columns]
    for column, heading in {"onset": "onset", "offset": "offset", "name": "event_label"}.items():
        if timed and column not in columns:
            raise EarmarkError(f"{path} has no {heading} column.")
    return columns


def add_row(table: Table, cells: list[str]) -> None:
    columns = table.columns
    if any(extra := cells[len(columns) :]):
        if columns[-1] != "tags":
            raise ValueError(f"it has more cells than the {len(columns)} columns")
        cells[len(columns) - 1] += "," + ",".join(filter(None, extra))
    row = dict(zip(columns, cells, strict=False))
    file = as_text(row.get("file", ""))
    if not file:
        raise ValueError("the file name is missing")
    if file not in table.files and (column_named(file) == "file" or file.lower() in FOOTERS):
        return  # the header again, where files were joined, or a line below the table
    has_duration = "duration" in columns and not table.has_labels
    table.files[file] = number(row, "duration") if has_duration else None
    score = number(row, "score") if row.get("score", "") not in NOTHING else None
    if not table.is_timed:
        for tag in split_tags(row.get("tags", "")):
            table.labels.append(Label(file, 0, 0, as_text(tag), is_tag=True, score=score))
    elif not {row.get("onset", ""), row.get("offset", ""), row.get("name", "")} <= NOTHING:
        onset, offset = number(row, "onset"), number(row, "offset")
        if not 0 <= onset <= offset:
            raise ValueError(f"an event cannot run from {onset:g} s to {offset:g} s")
        if not row.get("name"):
            raise ValueError("the event has no class")
        table.labels.append(Label(file, onset, offset, as_text(row["name"]), True, False, score))


def split_tags(cell: str) -> list[str]:
    """At commas and semicolons, but for those within a quoted name."""
    found = re.findall(r'\s*"((?:[^"]|"")*)"|([^,;]+)', cell)
    return [name for quoted, bare in found if (name := quoted.replace('""', '"') or bare.strip())]


def join_tags(names: Iterable[str]) -> str:
    quote = '"{}"'.format
    return ",".join(quote(x.replace('"', '""')) if re.search('[,;"]', x) else x for x in names)


def as_number(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def is_number(text: str) -> bool:
    return math.isfinite(as_number(text))


def number(row: dict[str, str], column: str) -> float:
    if not math.isfinite(value := as_number(text := row.get(column, ""))):
        raise ValueError(f'the {column} "{text}" is not a plain number, such as 12.5')
    return value


def as_text(cell: str) -> str:
    """Take off the apostrophe that keeps a spreadsheet from running a cell."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_STARTS) else cell


def table_bytes(table: Iterable[Sequence[str]], spreadsheet: bool) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="," if spreadsheet else "\t", lineterminator="\n")
    for row in table:
        writer.writerow("'" * (spreadsheet and c.startswith(FORMULA_STARTS)) + c for c in row)
    return text.getvalue().encode("utf-8-sig" if spreadsheet else "utf-8")


def write_rows(path: Path, table: Iterable[Sequence[str]], spreadsheet: bool) -> None:
    with atomic(path) as draft:
        draft.write_bytes(table_bytes(table, spreadsheet))


def write_events(
    path: Path,
    events: Sequence[Label],
    silent: Iterable[str],
    spreadsheet: bool = False,
    scores: bool = False,
) -> None:
    """Write events, and a row with empty cells for each recording in which there are none."""
    header = ["filename", "onset", "offset", "event_label", "score"][: 5 if scores else 4]
    table = [
        [
            x.timeline,
            str(round(x.onset, 6)),
            str(round(x.offset, 6)),
            x.name,
            str(round(x.score or 0, 4)),
        ]
        for x in sorted(events, key=lambda event: event[:4])
    ]
    table += [[file, "", "", "", ""] for file in silent]
    table.sort(key=lambda row: row[0])
    write_rows(path, [header, *(row[: len(header)] for row in table)], spreadsheet)


def write_tags(path: Path, tags: Sequence[Label], spreadsheet: bool = False) -> None:
    table = [
        [file, join_tags(sorted({tag.name for tag in group}))]
        for file, group in sorted(by_timeline(tags).items())
    ]
    write_rows(path, [["filename", "event_labels"], *table], spreadsheet)
