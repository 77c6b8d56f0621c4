"""What `earmark study` prints and writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from core.errors import EarmarkError
from core.files import atomic
from core.jobs.launching import launch_umap
from core.recipes.activity import tables as activity
from core.recipes.study.cells import Grid
from core.recipes.study.comparison import cell_rows, difference_table, footnote, summary_table
from core.recipes.study.projection import mapped_runs, panels
from core.recipes.study.publishing import FIGURES, as_csv, as_figure, as_latex
from core.terminal.output import show, wait_for
from core.workspace.datasets import Dataset
from core.workspace.runs import Run


def report_study(
    dataset: Dataset, grid: Grid, files: Sequence[Path], kind: str, colouring: str, as_json: bool
) -> None:
    finish(grid)
    rows = cell_rows(grid.cells)
    for file in files:
        if file.suffix.lower() in FIGURES:
            content = figure(dataset, grid, kind, colouring, file.suffix)
        elif file.suffix.lower() == ".csv":
            content = as_csv(rows)
        else:
            content = as_latex(rows, dataset.simulated)
        with atomic(file) as draft:
            draft.write_bytes(content)
    tables = [x for x in (summary_table(rows), difference_table(rows)) if not x.empty]
    text = [*(table.to_string(index=False) for table in tables), footnote(rows, dataset.simulated)]
    show(result_of(dataset, grid, rows), "\n\n".join(text), as_json)


def report_self_training(
    dataset: Dataset, grid: Grid, files: Sequence[Path], as_json: bool
) -> None:
    finish(grid)
    rows = activity.result_rows(grid.cells)
    for file in files:
        with atomic(file) as draft:
            draft.write_bytes(activity.as_file(rows, dataset.simulated, file.suffix))
    text = [
        f"On {title}:\n{stacked_headings(activity.f1_table(rows, span)).to_string(index=False)}"
        for span, title in activity.SPAN_TITLES.items()
    ]
    text.append(activity.footnote(rows, dataset.simulated))
    show(result_of(dataset, grid, rows), "\n\n".join(text), as_json)


def stacked_headings(table: pd.DataFrame) -> pd.DataFrame:
    headings = [(*heading.split(", ", 1), "")[:2] for heading in table.columns]
    return table.set_axis(pd.MultiIndex.from_tuples(headings), axis=1)


def finish(grid: Grid) -> None:
    if not grid.is_done:
        show({"notes": grid.study.read("manifest")["notes"]}, "", False)
        wait_for(grid.study)


def result_of(dataset: Dataset, grid: Grid, rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    result = {"study": grid.study.name, "seconds": grid.study.status().seconds, "rows": rows}
    return result | {
        "simulated": dataset.simulated,
        "skipped": grid.cells[0].read("results")["skipped"],
    }


def figure(dataset: Dataset, grid: Grid, kind: str, colouring: str, suffix: str) -> bytes:
    """Of the lowest seed, and of the FP-CRNN if there are two models."""

    def choice(cell: Run) -> tuple[int, bool]:
        return cell.read("config")["seed"], cell.read("config")["model"] != "fp-crnn"

    if kind == "umap" and (job := launch_umap(grid.study)):
        wait_for(job)
    mapped = [cell for cell in grid.cells if cell in mapped_runs(grid.study)]
    if not mapped:
        raise EarmarkError(f"There is no map to draw: {dataset.name} has fewer than five clips.")
    shown = panels([cell for cell in mapped if choice(cell) == min(map(choice, mapped))], kind)
    return as_figure(shown, colouring, dataset.classes(), dataset.simulated, suffix)
