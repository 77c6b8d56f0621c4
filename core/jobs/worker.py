"""The process behind one run: `python -m core.jobs.worker RUN_FOLDER`."""

import os
import sys
import threading
import time
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from core.errors import in_words
from core.workspace.runs import TRAINING, Run, runs_in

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
        step = done if stage == TRAINING else self.status.step
        self.update(stage=stage, fraction=done / total, seconds_left=left, step=step)

    def stop_when_cancelled(self) -> None:
        while not self.run.cancel_request.exists():
            time.sleep(POLL_SECONDS)
        with self.writing:
            if self.status.active:
                self.update(state="cancelled", seconds_left=None)
                os._exit(0)  # safe at any moment, since every file is written atomically


def machine_lock() -> FileLock:
    """A run takes all cores but one, so one runs at a time, whichever workspace it is in."""
    return FileLock(platformdirs.user_cache_path("earmark", ensure_exists=True) / "machine.lock")


def has_earlier_run(run: Run) -> bool:
    queued_at = run.status().queued_at
    others = (other.status() for other in runs_in(run.folder.parent))
    return any(other.state == "queued" and other.queued_at < queued_at for other in others)


def work(run: Run) -> None:
    reporter = Reporter(run)
    if reporter.status.state == "done":  # resumed twice at once
        return
    threading.Thread(target=reporter.stop_when_cancelled, daemon=True).start()
    try:
        while has_earlier_run(run):
            time.sleep(POLL_SECONDS)
        with machine_lock():
            reporter.update(state="running", stage="Starting", fraction=0)
            from core.recipes.events import run_events  # a waiting worker stays small

            run_events(run, reporter.progress)
            reporter.update(state="done", stage="", seconds_left=None, step=reporter.status.steps)
    except Exception as error:
        traceback.print_exc()
        reporter.update(state="failed", error=in_words(error), seconds_left=None)


if __name__ == "__main__":
    job = Run(Path(sys.argv[1]))
    with job.worker_lock():
        work(job)
