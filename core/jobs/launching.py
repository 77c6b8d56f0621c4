"""Launching runs, studies and their maps, for the page and the command alike."""

from collections.abc import Mapping
from typing import Any

from core.jobs import queue
from core.recipes.activity.config import activity_config
from core.recipes.activity.prepare import prepare_activity, prepare_teach
from core.recipes.activity.study import prepare_self_training
from core.recipes.activity.tagged import prepare_any_tagger
from core.recipes.config import load_config
from core.recipes.prepare import prepare_run
from core.recipes.study.cells import Grid
from core.recipes.study.grid import grid_configs, prepare_study
from core.recipes.study.projection import mapped_runs, umap_job
from core.workspace.datasets import Dataset
from core.workspace.runs import Run


def launch(recipe: str, dataset: Dataset, preset: str, settings: Mapping[str, Any]) -> Run:
    match recipe:
        case "events":
            run = prepare_run(dataset, load_config(preset, settings))
        case "tagger":
            run = prepare_any_tagger(dataset, preset, settings)
        case "teach":
            run = prepare_teach(dataset, activity_config(preset, settings))
        case "activity":
            run = prepare_activity(dataset, activity_config(preset, settings))
    queue.ensure(run)
    return run


def launch_study(dataset: Dataset, preset: str, settings: Mapping[str, Any], seeds: int) -> Grid:
    return launched(prepare_study(dataset, grid_configs(preset, settings, seeds)))


def launch_self_training(
    dataset: Dataset, preset: str, settings: Mapping[str, Any], seeds: int
) -> Grid:
    return launched(prepare_self_training(dataset, preset, settings, seeds))


def launched(grid: Grid) -> Grid:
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
