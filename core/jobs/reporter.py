import os
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from core.errors import in_words
from core.progress import Progress
from core.workspace.runs import TRAINING, Run

POLL_SECONDS = 0.25


class Reporter:
    """Keeps the run's status file up to date."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.status = run.status()
        self.writing = threading.RLock()
        self.written_at = time.monotonic()
        self.stage_start = (0.0, 0)

    def update(self, **changes: Any) -> None:
        with self.writing:
            now = time.monotonic()
            worked = (now - self.written_at) * (self.status.state == "running")
            self.status = replace(self.status, seconds=self.status.seconds + worked, **changes)
            self.run.set_status(self.status)
            self.written_at = now

    def progress(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        # The pace is taken from the first unit done, which leaves out warming up and resuming.
        if stage != self.status.stage or not self.stage_start[1]:
            self.stage_start = now, done
        elif now - self.written_at < POLL_SECONDS and done < total:
            return
        since, first = self.stage_start
        left = (now - since) * (total - done) / (done - first) if done > first else None
        step, steps = (done, total) if stage == TRAINING else (self.status.step, self.status.steps)
        if cells := [cell.status() for cell in self.run.cells()]:
            step, steps = sum(x.step for x in cells), sum(x.steps for x in cells)
        self.update(stage=stage, fraction=done / total, seconds_left=left, step=step, steps=steps)

    def stop_when_cancelled(self) -> None:
        while not self.run.cancel_request.exists():
            time.sleep(POLL_SECONDS)
        with self.writing:
            if self.status.active:
                self.update(state="cancelled", seconds_left=None)
                os._exit(0)  # safe at any moment, since every file is written atomically

    def carry_out(self, recipe: Callable[[Run, Progress], None]) -> None:
        try:
            self.update(state="running", stage="Starting", fraction=0, error="")
            recipe(self.run, self.progress)
            self.update(state="done", stage="", seconds_left=None, step=self.status.steps)
        except Exception as error:
            traceback.print_exc()
            self.update(state="failed", error=in_words(error), seconds_left=None)
