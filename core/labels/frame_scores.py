"""Frame scores as DCASE systems write them: a table for each recording, named after it, with the
columns onset and offset and then one for each class."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.errors import EarmarkError
from core.labels.dcase import SEPARATORS, column_named, read_lines, rows


class FrameScores(NamedTuple):
    edges: np.ndarray  # in seconds: each frame's onset, and the last one's offset
    columns: dict[str, np.ndarray]


def find_header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    """The first line of data, the separator and the classes, if these are frame scores."""
    for index, line in enumerate(lines[:200]):
        for separator in SEPARATORS:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]
            named = [column_named(cell) for cell in cells]
            if named[:2] == ["onset", "offset"] and not {"file", "name"} & {*named}:
                return index + 1, separator, list(filter(None, cells[2:]))
    return None


def has_frame_scores(path: Path) -> bool:
    return find_header(read_lines(path)) is not None


def read_frame_scores(path: Path) -> FrameScores:
    lines = read_lines(path)
    if not (header := find_header(lines)):
        raise EarmarkError(f"{path} is not a table of onset, offset and a score for each class.")
    start, separator, classes = header
    width, numbers = 2 + len(classes), []
    for line, cells in rows(lines, start, separator):
        try:
            numbers.append([float(cells[index].replace(",", ".")) for index in range(width)])
        except (ValueError, IndexError) as error:
            raise EarmarkError(f"{path}, line {line}: it should have {width} numbers.") from error
    table = np.array(numbers).reshape(-1, width)
    edges = np.r_[table[:, 0], table[-1:, 1]]
    follow = np.allclose(edges[1:], table[:, 1], atol=1e-3) and (np.diff(edges) >= 0).all()
    if not len(table) or not np.isfinite(table).all() or not follow:
        raise EarmarkError(f"{path} needs frames that follow each other, with finite scores.")
    return FrameScores(edges, dict(zip(classes, table[:, 2:].T, strict=True)))
