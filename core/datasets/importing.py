"""Import: read everything first, then store it in one transaction."""

from dataclasses import dataclass
from pathlib import Path

from core.audio.decode import AudioError, probe
from core.audio.recording import Recording
from core.datasets.annotations import Annotations, Skipped
from core.datasets.desed import find_desed
from core.datasets.folder import find_folder
from core.datasets.layout import Layout
from core.datasets.splits import set_aside
from core.errors import EarmarkError
from core.labels.matching import FileMatcher
from core.labels.table import Kind, digest
from core.progress import Progress, counted, duration, silent
from core.workspace.datasets import Dataset, find_dataset
from core.workspace.history import dataset_runs
from core.workspace.layers import ensure_layer, insert_labels, stacked_labels, stored_layers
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
    layout = find_desed(path) or find_folder(path)
    dataset = find_dataset(workspace, name)
    if dataset and dataset.root != layout.root:
        raise EarmarkError(f"Dataset {name} is the folder {dataset.root}; choose another name.")

    annotations = Annotations(notes=layout.notes)
    given = annotations.read_given(labels.expanduser()) if labels else []
    known = {recording.path: recording for recording in (dataset.recordings() if dataset else [])}
    recordings = known | probe_new(layout, known, annotations.skipped, progress)
    if not recordings:
        causes = "".join(f": {file}: {reason}" for file, reason in annotations.skipped[:1])
        raise EarmarkError(f"There is no audio in {path} that can be read{causes}.")
    seconds = {path: recording.seconds for path, recording in recordings.items()}
    for part in layout.parts:
        for table in annotations.read_all([part.labels] if part.labels else []):
            inside = (file.relative_to(layout.root).as_posix() for file in part.audio)
            annotations.add(table, FileMatcher(p for p in inside if p in seconds), seconds)
    matcher = FileMatcher(seconds if given else [])
    for table in given:
        annotations.add(table, matcher, seconds)

    kind = kind or annotations.default_kind()
    rows = annotations.rows(kind, dataset.classes() if dataset else [], seconds)
    held = choose_validation(dataset, recordings, annotations, kind, hold_out)
    recordings |= {path: recordings[path]._replace(split="validation") for path in held}
    if not rows and not (dataset and dataset.classes()):
        annotations.notes.append(
            f"Dataset {name} has no labels yet: import a label file, or mark sounds in Review."
        )
    source = str(labels.expanduser().resolve() if labels else layout.root)
    with workspace.transaction() as database:
        statement = "INSERT OR IGNORE INTO datasets (name, root, simulated) VALUES (?, ?, ?)"
        database.execute(statement, (name, str(layout.root), simulated))
        (number,) = database.execute("SELECT id FROM datasets WHERE name = ?", (name,)).fetchone()
        database.executemany(
            "INSERT OR REPLACE INTO recordings VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(number, *recording) for recording in recordings.values()],
        )
        imports = [x for x in (stored_layers(dataset) if dataset else []) if x.digest]
        content = f"{kind} {digest(rows)}"
        if rows and content not in [layer.digest for layer in imports[:1]]:
            layer_name = f"import-{len(imports) + 1}"
            layer, _ = ensure_layer(database, number, layer_name, kind, source, content)
            insert_labels(database, number, layer, rows)
    return ImportReport(
        name,
        layout.name,
        len(recordings),
        len(recordings) - len(known),
        sum(seconds.values()),
        len(annotations.labels),
        annotations.skipped,
        annotations.notes,
    )


def probe_new(
    layout: Layout, known: dict[str, Recording], skipped: list[Skipped], progress: Progress
) -> dict[str, Recording]:
    files = [(file, part) for part in layout.parts for file in part.audio]
    found = {}
    for index, (file, part) in enumerate(files):
        progress("Reading recordings", index, len(files))
        path = file.relative_to(layout.root).as_posix()
        try:
            path.encode()
            if path not in known:
                found[path] = Recording(path, *probe(file), part.split, part.domain)
        except AudioError as error:
            skipped.append(Skipped(path, error.reason))
        except UnicodeEncodeError:
            skipped.append(Skipped(ascii(path), "its name is not valid Unicode; rename it"))
    return found


def choose_validation(
    dataset: Dataset | None,
    recordings: dict[str, Recording],
    annotations: Annotations,
    kind: Kind,
    share: float | None,
) -> set[str]:
    """Recordings to score runs on, if there are none yet: timed, true and never learnt from."""
    if any(recording.split == "validation" for recording in recordings.values()):
        return set()
    used = set()
    if dataset:
        used = {label.timeline for label in stacked_labels(dataset) if label.kind == "corrections"}
        for run in dataset_runs(dataset):
            used |= {recording["path"] for recording in run.read("recordings")}
    candidates = [
        path
        for path, timed in annotations.timed.items()
        if timed and kind == "truth" and path not in used
        if (recordings[path].split, recordings[path].domain) == ("train", "real")
    ]
    held = set_aside(candidates, share) if candidates else set()
    if held:
        note = (
            f"Set aside for validation, and never learnt from: {counted(len(held), 'recording')}."
        )
        annotations.notes.append(note)
    elif share:
        annotations.notes.append(
            "Nothing was set aside: that takes two or more recordings with timed, true labels "
            "that no run has learnt from. Import the folder under a new name to start afresh."
        )
    return held
