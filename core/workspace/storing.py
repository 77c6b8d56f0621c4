"""Writing layers of labels into the store."""

import sqlite3
from collections.abc import Sequence

from core.labels.table import Kind, Label


def ensure_layer(
    database: sqlite3.Connection,
    dataset: int,
    name: str,
    kind: Kind,
    source: str,
    digest: str | None = None,
) -> tuple[int, bool]:
    """The layer's id, and whether it is new."""
    added = database.execute(
        "INSERT OR IGNORE INTO layers (dataset, name, kind, source, digest) VALUES (?, ?, ?, ?, ?)",
        (dataset, name, kind, source, digest),
    ).rowcount
    found = database.execute("SELECT id FROM layers WHERE dataset=? AND name=?", (dataset, name))
    return found.fetchone()[0], bool(added)


def imported_digests(database: sqlite3.Connection, dataset: int) -> list[str]:
    """Oldest first."""
    statement = "SELECT digest FROM layers WHERE dataset = ? AND digest IS NOT NULL ORDER BY id"
    return [digest for (digest,) in database.execute(statement, (dataset,))]


def source_classes(database: sqlite3.Connection, dataset: int, source: str) -> set[str]:
    statement = """SELECT name FROM classes WHERE id IN (SELECT class FROM labels WHERE layer IN
        (SELECT id FROM layers WHERE dataset = ? AND source = ?))"""
    return {name for (name,) in database.execute(statement, (dataset, source))}


def insert_labels(
    database: sqlite3.Connection,
    dataset: int,
    layer: int,
    labels: Sequence[Label],
    edit: int | None = None,
) -> None:
    database.executemany(
        "INSERT OR IGNORE INTO classes (dataset, name) VALUES (?, ?)",
        [
            (dataset, name)
            for name in sorted({label.name for label in labels}, key=lambda x: (x.casefold(), x))
        ],
    )
    classes = dict(database.execute("SELECT name, id FROM classes WHERE dataset = ?", (dataset,)))
    database.executemany(
        """INSERT INTO labels (layer, edit, class, timeline, onset, "offset", present, is_tag,
        score, channel, low_hertz, high_hertz) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        ((layer, edit, classes[x.name], *x[:3], *x[4:7], *x[8:]) for x in labels),
    )
