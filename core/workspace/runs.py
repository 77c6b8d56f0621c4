"""A run is a folder. With the audio, it is all that a worker needs."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from core.files import atomic, read_json, write_json
from core.labels.table import Label
from core.progress import duration

State = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]
# How long a worker may take from being started to holding its lock.
START_SECONDS = 20
TRAINING = "Training"  # the stage whose units are steps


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
        return self.folder.name

    @property
    def cancel_request(self) -> Path:
        return self.folder / "cancel"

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
        return list(map(Label, *(columns[field] for field in Label._fields)))

    def log_losses(self, step: int, losses: dict[str, float]) -> None:
        with (self.folder / "losses.jsonl").open("a") as file:
            file.write(json.dumps({"step": step, **losses}) + "\n")

    def losses(self) -> list[dict[str, float]]:
        path = self.folder / "losses.jsonl"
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
    runs = [Run(path.parent) for path in folder.glob("run-*/status.json")]
    return sorted(runs, key=lambda run: (len(run.name), run.name), reverse=True)
