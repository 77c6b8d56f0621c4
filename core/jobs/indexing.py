"""The job that builds a dataset's index. It lies with the features, and is as safe to delete."""

import shutil
import time
from functools import lru_cache

from filelock import FileLock

from core.jobs import queue
from core.recipes.prepare import manifest_for
from core.review.index import Index, index_key, indexed, open_index
from core.workspace.datasets import Dataset
from core.workspace.runs import Run, Status


@lru_cache(4)
def job_for(dataset: Dataset, edition: int, state: tuple) -> Run:
    key = index_key(indexed(dataset.recordings()), dataset.expansion, edition)
    return Run(dataset.workspace.cache / f"index-{dataset.id}-{key}")


def index_job(dataset: Dataset) -> Run:
    """For the dataset as it is now. It may not have been launched."""
    statement = """SELECT split, count(*), total(seconds), min(path) FROM recordings
        WHERE dataset = ? GROUP BY split"""
    ((edition,),) = dataset.workspace.query("SELECT edition FROM datasets WHERE id = ?", dataset.id)
    return job_for(dataset, edition, tuple(dataset.workspace.query(statement, dataset.id)))


def ready_index(dataset: Dataset) -> Index | None:
    return open_index(job) if (job := index_job(dataset)).is_done else None


def launch_index(dataset: Dataset) -> Run:
    job = index_job(dataset)
    job.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(job.folder / "launch.lock"):
        if not job.has("status"):
            job.write("manifest", manifest_for(dataset) | {"recipe": "index", "notes": []})
            job.write("config", {"expansion": dataset.expansion})
            job.write("recordings", [each._asdict() for each in indexed(dataset.recordings())])
            job.set_status(Status("queued", queued_at=time.time()))
            queue.submit(job)
        elif not job.is_done and not job.status().active:
            queue.submit(job)
    for old in map(Run, dataset.workspace.cache.glob(f"index-{dataset.id}-*")):
        if old != job and not old.has_worker():
            shutil.rmtree(old.folder, ignore_errors=True)
    return job
