"""A run is a folder. With the audio, it is all that a worker needs."""

import json
import os
import re
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from core.files import atomic, read_json, write_json
from core.labels.table import Label
from core.progress import duration

FORMAT = 3
State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]
# How long a worker may take from being started to holding its lock.
START_SECONDS = 20
TRAINING = "Training"  # the stage whose units are steps
LOSSES = "losses.jsonl"


@dataclass(frozen=True)
class Status:
    state: State
    stage: str = ""
    fraction: float = 0  # of the stage
    step: int = 0
    steps: int = 0
    seconds_left: float | None = None
    seconds: float = 0  # spent working, not waiting
    queued_at: float = 0
    error: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def doing(self) -> str:
        """What an active run is at, in words."""
        if self.state == "queued":
            return "Waiting for its turn on this machine"
        steps = f", step {self.step:,} of {self.steps:,}" if self.stage == TRAINING else ""
        left = f", about {duration(self.seconds_left)} left" if self.seconds_left else ""
        return self.stage + steps + left


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def name(self) -> str:
        return f"{self.folder.parent.name}/{self.folder.name}" if self.is_cell else self.folder.name

    @property
    def is_cell(self) -> bool:
        return Run(self.folder.parent).has("manifest")

    @property
    def is_study(self) -> bool:
        return self.folder.name.startswith("study-")

    @property
    def is_on_activities(self) -> bool:
        return self.recipe in ("teach", "activity", "self-training")

    @property
    def is_done(self) -> bool:
        return self.has("status") and self.read("status")["state"] == "done"

    @property
    def is_readable(self) -> bool:
        return self.read("manifest")["format"] == FORMAT

    @property
    def recipe(self) -> str:
        return self.read("manifest")["recipe"]

    def linked(self, key: str) -> Path | None:
        """A folder that the manifest names, relative to this one."""
        path = self.read("manifest").get(key)
        return path and Path(os.path.normpath(self.folder / path))

    @property
    def awaited(self) -> "Run | None":
        """The tagger or teacher that has to finish first, until this run has taken its labels."""
        folder = None if (self.folder / "targets.parquet").exists() else self.linked("awaits")
        return Run(folder) if folder else None

    def cells(self) -> list["Run"]:
        """Those that are done or wanted. Others keep their progress until they are wanted again."""
        wanted = self.read("wanted") if self.has("wanted") else []
        cells = [Run(path.parent) for path in sorted(self.folder.glob("*_seed*/status.json"))]
        return [cell for cell in cells if cell.folder.name in wanted or cell.is_done]

    @property
    def cancel_request(self) -> Path:
        return self.folder / "cancel"

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.json").exists()

    def read(self, name: str) -> Any:
        return read_json(self.folder / f"{name}.json")

    def write(self, name: str, value: Any) -> None:
        write_json(self.folder / f"{name}.json", value)

    def write_labels(self, name: str, labels: Sequence[Label]) -> None:
        import pandas as pd

        with atomic(self.folder / f"{name}.parquet") as draft:
            pd.DataFrame(labels, columns=Label._fields).to_parquet(draft)

    def read_labels(self, name: str) -> list[Label]:
        from pyarrow import parquet

        columns = parquet.ParquetFile(self.folder / f"{name}.parquet").read().to_pydict()
        return list(map(Label, *columns.values()))

    def log_losses(self, step: int, losses: dict[str, float]) -> None:
        with (self.folder / LOSSES).open("a") as file:
            file.write(json.dumps({"step": step, **losses}) + "\n")

    def losses(self) -> list[dict[str, float]]:
        path = self.folder / LOSSES
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        # A resumed run logs again the steps since its checkpoint.
        return list({row["step"]: row for row in map(json.loads, lines)}.values())

    def worker_lock(self) -> FileLock:
        """Held by the worker while it lives. The system frees it however the worker dies."""
        return FileLock(self.folder / "worker.lock")

    def has_worker(self) -> bool:
        try:
            with self.worker_lock().acquire(timeout=0):
                return False
        except Timeout:
            return True

    def set_status(self, status: Status) -> None:
        self.write("status", asdict(status))

    def status(self) -> Status:
        status = Status(**self.read("status"))
        starting = status.state == "queued" and time.time() - status.queued_at < START_SECONDS
        if not status.active or starting or self.has_worker():
            return status
        status = Status(**self.read("status"))  # the worker may have finished just now
        if not status.active:
            return status
        cause = "Its worker was killed, or the machine was restarted or ran out of memory."
        return replace(status, state="interrupted", error=cause)


def runs_in(folder: Path) -> list[Run]:
    """Newest first."""
    names = [path.parent.name for path in folder.glob("*/status.json")]
    numbered = [
        match for name in names if (match := re.fullmatch(r"(?:run|study|predict)-(\d+)", name))
    ]
    runs = [Run(folder / match[0]) for match in sorted(numbered, key=lambda match: -int(match[1]))]
    return [run for run in runs if run.is_readable]
