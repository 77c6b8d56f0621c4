"""The local queue. It has no server: each run has a detached worker that waits for its turn."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import core
from core.errors import EarmarkError
from core.workspace.runs import Run, Status

# By default glibc hands large blocks back to the system and fetches them again in every step.
ALLOCATOR = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**32)}
CANCEL_SECONDS = 10
HOME = Path(core.__file__).parents[1]  # from here, Python finds `core` even if it is not installed


def environment() -> dict[str, str]:
    variables = ALLOCATOR | os.environ
    if models := variables.get("EARMARK_MODELS"):  # the worker starts in another folder
        variables["EARMARK_MODELS"] = str(Path(models).expanduser().absolute())
    return variables


def submit(run: Run) -> None:
    """Start the run's worker, after its tagger's. It outlives this process, and its terminal."""
    if run.awaited:
        ensure(run.awaited)
    run.cancel_request.unlink(missing_ok=True)
    status = run.status()
    run.set_status(replace(status, state="queued", stage="", error="", queued_at=time.time()))
    with (run.folder / "worker.log").open("ab") as log:
        subprocess.Popen(
            [sys.executable, "-m", "core.jobs.worker", str(run.folder)],
            cwd=HOME,
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )


def ensure(run: Run) -> None:
    """Submit a run that may be done already, or at work."""
    if not run.is_done and not run.has_worker():
        submit(run)


def wait(run: Run, watch: Callable[[Status], object] = lambda status: None) -> Status:
    while (status := run.status()).active:
        watch(status)
        time.sleep(0.2)
    return status


def cancel(run: Run) -> None:
    if not (status := run.status()).active:
        raise EarmarkError(f"{run.name} cannot be cancelled: its state is {status.state}.")
    run.cancel_request.touch()
    if (tagger := run.awaited) and tagger.status().active:
        cancel(tagger)
    deadline = time.monotonic() + CANCEL_SECONDS
    while (run.status().active or run.has_worker()) and time.monotonic() < deadline:
        time.sleep(0.1)


def resume(run: Run) -> None:
    """Queue a stopped run again. It goes on from its last checkpoint."""
    if (status := run.status()).active or status.state == "done":
        raise EarmarkError(f"{run.name} cannot be resumed: its state is {status.state}.")
    submit(run)
