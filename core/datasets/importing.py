"""Import: read everything first, then store it in one transaction."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path

from core.audio.decode import AudioError, probe
from core.audio.recording import Recording
from core.datasets.annotations import Annotations, Skipped
from core.datasets.audioset import find_audioset
from core.datasets.desed import find_desed
from core.datasets.folder import find_folder
from core.datasets.layout import Layout
from core.datasets.sins import find_sins, find_task5
from core.datasets.splits import choose_validation
from core.datasets.stamps import placed
from core.datasets.summary import describe_nodes
from core.errors import EarmarkError
from core.labels.activities import is_clock
from core.labels.matching import FileMatcher
from core.labels.table import Kind, digest
from core.progress import Progress, counted, duration, silent
from core.workspace.datasets import class_names, find_dataset, open_dataset, store_recordings
from core.workspace.layers import ensure_layer, imported_digests, insert_labels, source_classes
from core.workspace.store import Workspace


@dataclass(frozen=True)
class ImportReport:
    dataset: str
    layout: str
    recordings: int
    new_recordings: int
    seconds: float
    labels: int
    skipped: list[Skipped]
    notes: list[str]

    @property
    def summary(self) -> str:
        return (
            f"{self.dataset} has {counted(self.recordings, 'recording')} "
            f"({self.new_recordings:,} new, {duration(self.seconds)} in all); "
            f"{counted(self.labels, 'label')} read."
        )


def import_dataset(
    workspace: Workspace,
    path: Path,
    name: str,
    labels: Path | None = None,
    kind: Kind | None = None,
    hold_out: float | None = None,
    simulated: bool = False,
    progress: Progress = silent,
) -> ImportReport:
    """Add a file or folder as a dataset. Importing it again adds what is new."""
    if not (name := name.strip()):
        raise EarmarkError("A dataset needs a name.")
    if hold_out is not None and not 0 <= hold_out < 1:
        raise EarmarkError(f"The share to set aside must be from 0 to under 1, not {hold_out:g}.")
    path = path.expanduser().resolve()
    labels = labels.expanduser().resolve() if labels else None
    layout, labels = recognise(path, labels)
    dataset = find_dataset(workspace, name)

    skipped: list[Skipped] = []
    own_kind = layout.kind or (None if labels else kind)
    own = Annotations(layout.root, own_kind, skipped, layout.notes, layout.labels)
    given = Annotations(labels or path, kind, skipped, own.notes)
    tables = given.read_source() if labels else []
    known = {recording.path: recording for recording in (dataset.recordings() if dataset else [])}
    found = probe_all(layout, known, skipped, progress)
    if dataset and dataset.root != layout.root:
        if not has_moved(dataset.root, known, found):
            raise EarmarkError(f"Dataset {name} is the folder {dataset.root}; choose another name.")
        own.notes.append(f"Dataset {name} has moved from {dataset.root}, with all its labels.")
    recordings = known | found
    if not recordings:
        cause = "".join(f": {file}: {reason}" for file, reason in skipped[:1])
        raise EarmarkError(f"There is no audio in {path} that can be read{cause}.")

    given.check_clock(recordings.values())
    own.notes += describe_nodes(recordings.values())

    seconds = {path: recording.seconds for path, recording in recordings.items()}
    own.labels = [x for x in own.labels if is_clock(x.timeline) or x.timeline in seconds]
    own.labels = [x._replace(offset=seconds[x.timeline]) if x.is_tag else x for x in own.labels]
    for part in layout.parts:
        for table in own.read_all([part.labels] if part.labels else []):
            inside = (file.relative_to(layout.root).as_posix() for file in part.audio)
            own.add(table, FileMatcher(path for path in inside if path in seconds), seconds)
    matcher = FileMatcher(seconds if tables else [])
    for table in tables:
        given.add(table, matcher, seconds)
    for held in choose_validation(dataset, recordings, given if labels else own, hold_out):
        recordings[held] = recordings[held]._replace(split="validation")

    with workspace.transaction() as database:
        number = store_recordings(
            database, name, layout.root, simulated, recordings.values(), layout.calendar
        )
        # A layout's own labels are read with every import, and must not bury later ones each time.
        store_layer(database, number, own, seconds, to_top=False)
        store_layer(database, number, given, seconds, to_top=True)
    if not open_dataset(workspace, name).classes():
        own.notes.append(
            f"Dataset {name} has no labels yet: import a label file, or mark sounds in Review."
        )
    counts = len(recordings), len(recordings) - len(known), sum(seconds.values())
    labelled = len(own.labels) + len(given.labels)
    return ImportReport(name, layout.name, *counts, labelled, skipped, own.notes)


def recognise(path: Path, labels: Path | None) -> tuple[Layout, Path | None]:
    """The layout, and the labels that were given, unless the layout has read them as its own."""
    if layout := find_sins(path, labels) or find_audioset(path, labels):
        return layout, None if layout.labels else labels
    return find_task5(path) or find_desed(path) or find_folder(path), labels


def probe_all(
    layout: Layout, known: dict[str, Recording], skipped: list[Skipped], progress: Progress
) -> dict[str, Recording]:
    files = [(file, part) for part in layout.parts for file in part.audio]
    found = {}
    for index, (file, part) in enumerate(files):
        progress("Reading recordings", index, len(files))
        path = file.relative_to(layout.root).as_posix()
        try:
            path.encode()
            split = known[path].split if path in known else part.split
            found[path] = Recording(
                path, *probe(file), split, part.domain, *layout.places.get(file, ())
            )
        except AudioError as error:
            skipped.append(Skipped(path, error.reason))
        except UnicodeEncodeError:
            skipped.append(Skipped(ascii(path), "its name is not valid Unicode; rename it"))
    for each in placed(found.values()):
        # Labels lie on the clock, so a recording keeps its place there whatever is added.
        same = known.get(each.path, each)
        found[each.path] = each._replace(session=same.session, start=same.start)
    return found


def has_moved(old: Path, known: dict[str, Recording], found: dict[str, Recording]) -> bool:
    """Whether the recordings are gone from their folder, and all of them have been found again."""
    return all(
        path in found and found[path][:4] == each[:4] and not (old / path).exists()
        for path, each in known.items()
    )


def store_layer(
    database: sqlite3.Connection,
    dataset: int,
    annotations: Annotations,
    seconds: dict[str, float],
    to_top: bool,
) -> None:
    """Add the labels as a layer, unless one that is just like it is there (or is on top)."""
    source, kind = str(annotations.source), annotations.kind
    earlier = source_classes(database, dataset, source)
    rows = annotations.rows(class_names(database, dataset), earlier, seconds)
    content = f"{kind} {digest(rows)}"
    stored = imported_digests(database, dataset)
    if rows and content not in (stored[-1:] if to_top else stored):
        name = f"import-{len(stored) + 1}"
        layer, _ = ensure_layer(database, dataset, name, kind, source, content)
        insert_labels(database, dataset, layer, rows)
