"""Which runs a workspace has."""

from pathlib import Path

from core.errors import EarmarkError
from core.workspace.datasets import Dataset
from core.workspace.runs import Run, runs_in
from core.workspace.store import Workspace


def new_run(dataset: Dataset) -> Run:
    """A folder under a name that is never given again, even if the folder is deleted."""
    with dataset.workspace.transaction() as database:
        number = database.execute("INSERT INTO runs (dataset) VALUES (?)", (dataset.id,)).lastrowid
    folder = dataset.workspace.runs_folder / f"run-{number}"
    folder.mkdir(parents=True)
    return Run(folder)


def dataset_runs(dataset: Dataset) -> list[Run]:
    """Newest first."""
    rows = dataset.workspace.query("SELECT 'run-' || id FROM runs WHERE dataset = ?", dataset.id)
    names = {name for (name,) in rows}
    return [run for run in runs_in(dataset.workspace.runs_folder) if run.name in names]


def done_runs(dataset: Dataset) -> list[Run]:
    """Newest first."""
    return [run for run in dataset_runs(dataset) if run.status().state == "done"]


def open_run(workspace: Workspace, name: str) -> Run:
    """The run with this name, or the run folder at this path."""
    for folder in (workspace.runs_folder / name, Path(name)):
        if (folder / "status.json").is_file():
            return Run(folder.resolve())
    raise EarmarkError(f"There is no run named {name}; `earmark jobs` lists them.")
