"""The append-only log of corrections."""

import uuid
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from core.errors import EarmarkError
from core.labels.activities import is_clock
from core.labels.table import Label, Seconds
from core.workspace.datasets import Dataset
from core.workspace.layers import ensure_layer, insert_labels

Action = Literal["accept", "reject", "relabel", "draw", "resize", "finish", "undo"]


class Mark(NamedTuple):
    name: str
    onset: Seconds
    offset: Seconds
    present: bool
    is_tag: bool = False


@dataclass(frozen=True)
class Edit:
    """One stroke of a reviewer on one clip, as the stretches that it rules present or absent.

    It refers to no model's event, so it holds whichever model labels the audio next.
    """

    action: Action
    timeline: str
    onset: Seconds
    offset: Seconds
    marks: list[Mark] = field(default_factory=list)
    undoes: str | None = None
    uid: str = field(default_factory=lambda: uuid.uuid4().hex)


def extent(dataset: Dataset, timeline: str) -> tuple[Seconds, Seconds]:
    if not is_clock(timeline):
        return 0, dataset.recording(timeline).seconds + 0.001
    statement = (
        "SELECT min(start), max(start + seconds) FROM recordings WHERE dataset=? AND session=?"
    )
    ((start, end),) = dataset.workspace.query(statement, dataset.id, timeline[1:])
    if start is None:
        raise EarmarkError(f"Dataset {dataset.name} has no session {timeline[1:]}.")
    return min(start, round(start)), max(end, round(end))  # clips have whole seconds


def append_edit(dataset: Dataset, edit: Edit, author: str) -> None:
    """Store an edit durably. Sending the same edit again changes nothing."""
    start, end = extent(dataset, edit.timeline)
    for mark in edit.marks:
        if not mark.name.strip():
            raise EarmarkError("A class needs a name.")
        if not start <= mark.onset < mark.offset <= end:
            raise EarmarkError(f"{mark.onset} to {mark.offset} s is not within {edit.timeline}.")
    labels = [Label(edit.timeline, **mark._asdict()) for mark in edit.marks]
    with dataset.workspace.transaction() as database:
        stored = "SELECT 1 FROM edits WHERE uid = ?"
        if database.execute(stored, (edit.uid,)).fetchone():
            return
        if edit.undoes is not None and not database.execute(stored, (edit.undoes,)).fetchone():
            raise EarmarkError("The correction to undo is not in the log.")
        clip = edit.timeline, edit.onset, edit.offset
        row = database.execute(
            """INSERT INTO edits (uid, dataset, action, timeline, onset, "offset", undoes, author)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            (edit.uid, dataset.id, edit.action, *clip, edit.undoes, author),
        )
        layer, _ = ensure_layer(database, dataset.id, "corrections", "corrections", "Review")
        insert_labels(database, dataset.id, layer, labels, row.lastrowid)


def edit_count(dataset: Dataset) -> int:
    statement = "SELECT count(*) FROM standing_edits WHERE dataset = ?"
    return dataset.workspace.query(statement, dataset.id)[0][0]


def finished_clips(dataset: Dataset) -> set[tuple[str, Seconds]]:
    statement = "SELECT timeline, onset FROM standing_edits WHERE dataset=? AND action='finish'"
    return set(dataset.workspace.query(statement, dataset.id))
