"""Launching studies and their maps, for the page and the command alike."""

from collections.abc import Mapping
from typing import Any

from core.jobs import queue
from core.recipes.study.grid import Grid, grid_configs, prepare_study
from core.recipes.study.projection import mapped_runs, umap_job
from core.workspace.datasets import Dataset
from core.workspace.runs import Run


def launch_study(dataset: Dataset, preset: str, settings: Mapping[str, Any], seeds: int) -> Grid:
    grid = prepare_study(dataset, grid_configs(preset, settings, seeds))
    if not grid.is_done and not grid.study.has_worker():
        queue.submit(grid.study)
    return grid


def launch_umap(source: Run) -> Run | None:
    """The job that makes the maps that a study or a run lacks, if it lacks any."""
    if all(run.has("umap") for run in mapped_runs(source)):
        return None
    job = umap_job(source)
    if not job.status().active:
        queue.submit(job)
    return job
