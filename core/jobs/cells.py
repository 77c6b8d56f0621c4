"""Runs a study's cells side by side. Two processes of one thread do twice the work of one, where
one process of two threads does half as much again."""

import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor, wait

from core.errors import EarmarkError
from core.jobs.reporter import Reporter
from core.progress import Progress
from core.recipes.config import EventsConfig
from core.recipes.events import run_events
from core.recipes.material import load_features, load_targets
from core.training.device import choose_device, core_count
from core.workspace.runs import Run

# What each method adds to the time of a step, as a share of a step without any.
COSTS = {"none": 0, "ict": 0.7, "ict-cross": 0.7, "sct": 1.0, "scmt": 1.7}


def config_of(run: Run) -> EventsConfig:
    return EventsConfig(**run.read("config"))


def step_cost(cell: Run) -> float:
    return 1 + sum(COSTS[method] for method in config_of(cell).methods)


def end_with_the_study() -> None:
    """However the study's worker ends, it leaves no process behind."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)  # the cells take every core, so the editor has to go first


def run_chain(cells: list[Run]) -> None:
    for cell in cells:
        with cell.worker_lock():
            Reporter(cell).carry_out(run_events)


def chains_of(cells: list[Run]) -> list[list[Run]]:
    """Cells that share stage 1 follow each other. Seeds finish in turn, the slowest cells first."""
    chains: dict[object, list[Run]] = {}
    for cell in sorted(cells, key=lambda cell: (config_of(cell).seed, -step_cost(cell))):
        chains.setdefault(cell.linked("stage_one"), []).append(cell)
    return list(chains.values())


def work_done(chains: list[list[Run]], config: EventsConfig) -> tuple[int, int]:
    """Done and in all, in steps of the cheapest cell."""
    done = total = 0.0
    for chain in chains:
        for place, cell in enumerate(chain):
            first, cost = config.stage_one_steps * bool(place), step_cost(cell)
            done += cost * max(0, cell.status().step - first)
            total += cost * (config.steps - first)
    return int(done), int(total) + 1


def run_cells(run: Run, progress: Progress) -> None:
    config = config_of(run)
    cells = [Run(run.folder / name) for name in run.read("wanted")]
    chains = chains_of([cell for cell in cells if not cell.is_done])
    load_targets(run, load_features(run, config.spectrum, progress)[0])  # once, for all of them
    on_cpu = choose_device(config.device).type == "cpu"
    count = min(config.side_by_side, core_count(), len(chains)) if on_cpu else 1
    if count > 1:
        os.environ["OMP_NUM_THREADS"] = str(core_count() // count)
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(max(1, count), spawn, end_with_the_study) as pool:
        futures = [pool.submit(run_chain, chain) for chain in chains]
        while wait(futures, timeout=1).not_done:
            progress("Training the cells", *work_done(chains, config))
    for cell in cells:
        if not cell.is_done:
            raise EarmarkError(f"Its cell {cell.folder.name} stopped: {cell.status().error}")
