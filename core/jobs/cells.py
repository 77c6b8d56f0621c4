"""Runs a study's cells."""

from core.errors import EarmarkError
from core.jobs.reporter import Reporter
from core.parallel import side_by_side
from core.progress import Progress
from core.recipes.activity.students import run_activity
from core.recipes.caching import computed_features
from core.recipes.config import EventsConfig
from core.recipes.events import run_events
from core.recipes.material import load_targets
from core.training.device import choose_device
from core.workspace.runs import TRAINING, Run

# What each method adds to the time of a step, as a share of a step without any.
COSTS = {"none": 0, "ict": 0.7, "ict-cross": 0.7, "sct": 1.0, "scmt": 1.7}


def config_of(run: Run) -> EventsConfig:
    return EventsConfig(**run.read("config"))


def step_cost(cell: Run) -> float:
    return 1 + sum(COSTS[method] for method in config_of(cell).methods)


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
    load_targets(run, computed_features(run, config.spectrum, progress)[0])  # once, for all of them
    on_cpu = choose_device(config.device).type == "cpu"
    side_by_side(
        run_chain,
        [(chain,) for chain in chains],
        config.side_by_side if on_cpu else 1,
        lambda _: progress("Training the cells", *work_done(chains, config)),
    )
    for cell in cells:
        check_done(cell)


def check_done(cell: Run) -> None:
    if not cell.is_done:
        raise EarmarkError(f"Its cell {cell.folder.name} stopped: {cell.status().error}")


def run_in_turn(run: Run, progress: Progress) -> None:
    """The cells of the self-training study, each of which has its folds side by side."""
    cells = [cell for name in run.read("wanted") if not (cell := Run(run.folder / name)).is_done]

    def run_cell(cell: Run, own: Progress) -> None:
        def both(stage: str, done: int, total: int) -> None:
            own(stage, done, total)
            if stage == TRAINING:
                stage, done = "Training the cells", 1000 * cells.index(cell) + 1000 * done // total
                total = 1000 * len(cells)
            progress(stage, done, total)

        run_activity(cell, both)

    for cell in cells:
        with cell.worker_lock():
            Reporter(cell).carry_out(run_cell)
        check_done(cell)
