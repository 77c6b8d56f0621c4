"""The process behind one run: `python -m core.jobs.worker RUN_FOLDER`."""

import sys
import threading
import time
from pathlib import Path

import platformdirs
from filelock import FileLock

from core.jobs.reporter import POLL_SECONDS, Reporter
from core.progress import Progress
from core.workspace.runs import Run, runs_in


def run_recipe(run: Run, progress: Progress) -> None:
    """Each is imported only now, so that a waiting worker stays small."""
    match run.recipe:
        case "events":
            from core.recipes.events import run_events as recipe
        case "tagger":
            from core.recipes.tagger import run_tagger as recipe
        case "finder":
            from core.recipes.finder import run_finder as recipe
        case "index":
            from core.recipes.indexing import run_index as recipe
        case "predict":
            from core.recipes.predicting import run_predict as recipe
        case "study":
            from core.jobs.cells import run_cells as recipe
        case "teach":
            from core.recipes.activity.teaching import run_teach as recipe
        case "activity":
            from core.recipes.activity.students import run_activity as recipe
        case "self-training":
            from core.jobs.cells import run_in_turn as recipe
        case "projection":
            from core.recipes.study.projection import run_umap as recipe
    recipe(run, progress)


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
    if run.recipe == "projection":  # it is brief, and someone is waiting at a page
        return reporter.carry_out(run_recipe)
    while has_earlier_run(run) or (run.awaited and run.awaited.status().active):
        time.sleep(POLL_SECONDS)
    with machine_lock():
        reporter.carry_out(run_recipe)


if __name__ == "__main__":
    job = Run(Path(sys.argv[1]))
    with job.worker_lock():
        work(job)
