import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from core.audio.clips import Clip
from core.audio.recording import Recording
from core.errors import EarmarkError
from core.workspace.store import Workspace

RECORDINGS = f"SELECT {', '.join(Recording._fields)} FROM recordings WHERE dataset = ?"


class Calendar(NamedTuple):
    """What a layout knows of its wall clock."""

    nights: Sequence[float] = ()  # when one day ends and the next begins
    excluded: Sequence[Sequence[float]] = ()  # stretches that are neither learnt from nor scored


@dataclass(frozen=True)
class Dataset:
    workspace: Workspace
    id: int
    name: str
    root: Path
    simulated: bool

    def classes(self) -> list[str]:
        with self.workspace.connect() as database:
            return class_names(database, self.id)

    def recordings(self) -> list[Recording]:
        rows = self.workspace.query(f"{RECORDINGS} ORDER BY path", self.id)
        return [Recording(*row) for row in rows]

    def recording(self, path: str) -> Recording:
        for row in self.workspace.query(f"{RECORDINGS} AND path = ?", self.id, path):
            return Recording(*row)
        raise EarmarkError(f"Dataset {self.name} has no recording {path}.")

    def recordings_during(self, clip: Clip) -> list[Recording]:
        """Of all nodes, on a clock."""
        statement = f"{RECORDINGS} AND session = ? AND start < ? AND start + seconds > ?"
        rows = self.workspace.query(statement, self.id, clip.timeline[1:], clip.offset, clip.onset)
        return [Recording(*row) for row in rows]

    def size(self) -> tuple[int, float]:
        """Its recordings, and their seconds."""
        return self.workspace.query(
            "SELECT count(*), total(seconds) FROM recordings WHERE dataset = ?", self.id
        )[0]

    def shares_clocks(self) -> bool:
        statement = "SELECT 1 FROM recordings WHERE dataset = ? AND session != path LIMIT 1"
        return bool(self.workspace.query(statement, self.id))

    def calendar(self) -> Calendar:
        ((stored,),) = self.workspace.query("SELECT calendar FROM datasets WHERE id = ?", self.id)
        return Calendar(**json.loads(stored))


def class_names(database: sqlite3.Connection, dataset: int) -> list[str]:
    """In the order in which they came, so that a class keeps its key and its colour."""
    rows = database.execute("SELECT name FROM classes WHERE dataset = ? ORDER BY id", (dataset,))
    return [name for (name,) in rows]


def store_recordings(
    database: sqlite3.Connection,
    name: str,
    root: Path,
    simulated: bool,
    recordings: Iterable[Recording],
    calendar: Calendar,
) -> int:
    """Add recordings to a dataset, which is made if it is new, and return its id."""
    statement = """INSERT INTO datasets (name, root, simulated, calendar) VALUES (?, ?, ?, ?)
        ON CONFLICT (name) DO UPDATE SET root = excluded.root, calendar = excluded.calendar"""
    database.execute(statement, (name, str(root), simulated, json.dumps(calendar._asdict())))
    (dataset,) = database.execute("SELECT id FROM datasets WHERE name = ?", (name,)).fetchone()
    database.executemany(
        "INSERT OR REPLACE INTO recordings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        ((dataset, *recording) for recording in recordings),
    )
    return dataset


def all_datasets(workspace: Workspace) -> list[Dataset]:
    """Newest first."""
    rows = workspace.query("SELECT id, name, root, simulated FROM datasets ORDER BY id DESC")
    return [Dataset(workspace, id, name, Path(root), bool(flag)) for id, name, root, flag in rows]


def find_dataset(workspace: Workspace, name: str) -> Dataset | None:
    return next((dataset for dataset in all_datasets(workspace) if dataset.name == name), None)


def open_dataset(workspace: Workspace, name: str) -> Dataset:
    if dataset := find_dataset(workspace, name):
        return dataset
    names = ", ".join(dataset.name for dataset in all_datasets(workspace))
    hint = f"the workspace has {names}" if names else "import one first"
    raise EarmarkError(f"There is no dataset named {name}; {hint}.")
