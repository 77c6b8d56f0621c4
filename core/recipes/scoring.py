"""Score label files against each other."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from core.errors import EarmarkError
from core.evaluation.events import Events, event_table, numbering
from core.evaluation.metrics import all_counts, f1_scores
from core.evaluation.psds import psds
from core.evaluation.sweep import Detections, from_operating_points, from_scores
from core.files import visible_files
from core.labels.contents import Table
from core.labels.frame_scores import FrameScores, has_frame_scores, read_frame_scores
from core.labels.matching import FileMatcher, unify_classes
from core.labels.reading import TABLE_SUFFIXES, read_table
from core.labels.table import Label
from core.progress import counted


def read_events(path: Path) -> Table:
    table = read_table(path)
    if not table.is_timed or table.format == "diary":
        raise EarmarkError(f"{path} has no onset and offset columns, so it cannot be scored.")
    for label in (label for label in table.labels if not label.name):
        raise EarmarkError(f"{path} has an event with no class, at {label.onset:g} s.")
    return table


def read_durations(path: Path) -> dict[str, float]:
    files = read_table(path).files
    durations = {name: seconds for name, seconds in files.items() if seconds and seconds > 0}
    if not files or len(durations) < len(files):
        raise EarmarkError(f"{path} needs a filename and a duration above 0 in each row.")
    return durations


class Reference:
    """The truth, to whose recordings and classes estimates are matched. Recordings get numbers.

    Those in the truth are scored, and those in the durations as having no events.
    """

    def __init__(self, truth: Path, durations: Path | None) -> None:
        table = read_events(truth)
        self.path, self.seconds = truth, read_durations(durations) if durations else {}
        listed, _ = FileMatcher(self.seconds).match_all(table.files)
        self.without_duration = [name for name in table.files if name not in listed]
        recordings = [*table.files, *(self.seconds.keys() - listed.values())]
        self.numbers = numbering(recordings)
        labels, self.notes = unify_classes(table.labels, [])
        self.classes = numbering(label.name for label in labels)
        self.events = event_table(labels, self.numbers, self.classes)
        self.refused: dict[str, str] = {}

    def match(self, names: Iterable[str], source: Path) -> dict[str, int]:
        matched, self.refused = FileMatcher(self.numbers).match_all(dict.fromkeys(names))
        if self.refused and not matched:
            raise EarmarkError(f"{source} names none of the recordings in {self.path}.")
        return {name: self.numbers[recording] for name, recording in matched.items()}

    def class_numbers(self, spelt: Sequence[str]) -> dict[str, int]:
        """However they are spelt. Classes that the truth lacks get numbers after its own."""
        unified, remarks = unify_classes([Label("", 0, 0, name) for name in spelt], self.classes)
        self.notes += remarks
        known = dict(self.classes)
        numbers = [known.setdefault(label.name, len(known)) for label in unified]
        return dict(zip(spelt, numbers, strict=True))

    def estimates(self, paths: Sequence[Path], source: Path) -> list[Events]:
        tables = [read_events(path) for path in paths]
        numbers = self.match((name for table in tables for name in table.files), source)
        spelt = {label.name for table in tables for label in table.labels}
        classes = self.class_numbers(sorted(spelt))
        return [event_table(table.labels, numbers, classes) for table in tables]

    def detections(self, folder: Path) -> Callable[[int], Detections]:
        """From a file for each threshold, or from a file of frame scores for each recording."""
        if not (paths := visible_files(folder, TABLE_SUFFIXES)):
            raise EarmarkError(f"{folder} names none of the recordings in {self.path}.")
        if not has_frame_scores(paths[0]):
            found = from_operating_points(self.estimates(paths, folder))
            return lambda name: found[found.name == name]
        tables = self.frame_scores(paths, folder)
        spelt = self.class_numbers(list(next(iter(tables.values())).columns))
        headings = {number: heading for heading, number in spelt.items()}
        lacking = [name for name, number in self.classes.items() if number not in headings]
        if len(lacking) == len(self.classes):
            raise EarmarkError(f"No column of {paths[0]} is named after a class in {self.path}.")
        self.notes += [
            f"Class {name} has no scores, so it counts as never found." for name in lacking
        ]
        edges = {number: table.edges for number, table in tables.items()}
        return lambda name: from_scores(
            name,
            {n: table.columns[headings[name]] for n, table in tables.items() if name in headings},
            edges,
        )

    def frame_scores(self, paths: Sequence[Path], folder: Path) -> dict[int, FrameScores]:
        files = {path.relative_to(folder).as_posix(): read_frame_scores(path) for path in paths}
        for name, table in files.items():
            if table.columns.keys() != next(iter(files.values())).columns.keys():
                raise EarmarkError(f"{folder / name} has other classes than {paths[0]}.")
        tables = {number: files[name] for name, number in self.match(files, folder).items()}
        if lacking := [name for name, number in self.numbers.items() if number not in tables]:
            count = counted(len(lacking), "recording")
            raise EarmarkError(f"{folder} has no scores for {count}, such as {lacking[0]}.")
        return tables


def score_files(truth: Path, estimate: Path, durations: Path | None = None) -> dict[str, Any]:
    """F1 for a file of events, or PSDS for a folder."""
    reference = Reference(truth, durations)
    if not estimate.is_dir():
        scores = f1_scores(all_counts(reference.events, *reference.estimates([estimate], estimate)))
    elif missing := reference.without_duration:
        raise EarmarkError(f"PSDS needs the duration of {missing[0]}; give it in --durations.")
    else:
        hours = sum(reference.seconds.values()) / 3600
        scores, _ = psds(
            reference.events, list(reference.classes), reference.detections(estimate), hours
        )
    refused = reference.refused.items()
    skipped = [{"file": name, "reason": f"{why} in {truth.name}"} for name, why in refused]
    return {**scores, "skipped": skipped, "notes": reference.notes}
