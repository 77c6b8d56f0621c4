"""The commands that score, and take results out. Each imports what it needs, to start quickly."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from core.progress import counted
from core.terminal.options import Data, Json, Out, RunName, To, dataset_named
from core.terminal.output import progress_bar, score_lines, show, show_second
from core.workspace.history import open_run
from core.workspace.store import Workspace

commands = typer.Typer()


@commands.command()
def predict(
    run: RunName,
    audio: Annotated[list[Path], Argument(help="Files or folders, or - for a live WAV stream.")],
    out: Out,
    to: To = None,
    stream: Annotated[
        bool,
        Option("--stream", help="An activity for each second, from what was heard until then."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Find the events, or the activities, in audio of any length.

    If it is stopped, the same command goes on after the files whose events it has found.
    """
    from core.recipes.predicting import found_in, predict

    if audio == [Path("-")]:
        from core.recipes.activity.streaming import follow_input

        result = follow_input(open_run(Workspace(), run), out, partial(show_second, as_json))
    else:
        with progress_bar() as progress:
            result = predict(open_run(Workspace(), run), audio, out, progress, to, stream)
    show(result, f"Wrote {out}: {found_in(result)}.", as_json)


@commands.command()
def score(
    truth: Path,
    estimate: Annotated[
        Path, Argument(help="A label file; or a folder of one per threshold, or of frame scores.")
    ],
    durations: Annotated[Path | None, Option(help="A table of filename and duration.")] = None,
    as_json: Json = False,
) -> None:
    """Score events against the truth: F1 for a file, PSDS for a folder."""
    from core.recipes.scoring import score_files

    result = score_files(truth, estimate, durations)
    show(result, score_lines(result), as_json)


@commands.command()
def export(
    data: Data,
    out: Out,
    to: To = None,
    as_json: Json = False,
) -> None:
    """Write corrections, over truth, over the newest pseudo-labels."""
    from core.recipes.exporting import export_labels

    result = export_labels(dataset_named(data), out, to)
    what = counted(result["events"], "event")
    what += f" and {counted(result['tags'], 'tag')}" if result["tags"] else ""
    show(result, f"Wrote {what} to {' and '.join(result['files'])}.", as_json)


@commands.command()
def report(run: RunName, as_json: Json = False) -> None:
    """A run's scores, with 95% intervals, on the clips that were labelled blind."""
    from core.recipes.blind import blind_report, with_interval

    opened = open_run(Workspace(), run)
    result = blind_report(dataset_named(opened.read("manifest")["dataset"]), opened)
    lines = [f"{key:18}{with_interval(score)}" for key, score in result["metrics"].items()]
    lines += [
        f"{name}: {counted(row['events'], 'event')}, "
        + ", ".join(f"{x} {with_interval(row[x]) or 'none'}" for x in ("precision", "recall"))
        for name, row in result["classes"].items()
    ]
    show(result, "\n".join(lines) or "Those clips hold no events, and it found none.", as_json)


@commands.command("export-model")
def export_model(
    run: RunName,
    out: Annotated[Path, Option(help="The .onnx file to write.")],
    as_json: Json = False,
) -> None:
    """Write a detector as ONNX, from a waveform to frame scores, with a model card beside it."""
    from core.recipes.portable import export_model

    result = export_model(open_run(Workspace(), run), out)
    show(result, f"Wrote {' and '.join(result['files'])}.", as_json)


@commands.command("export-project")
def export_project(
    data: Data,
    out: Annotated[Path, Option(help="The .zip file to write.")],
    audio: Annotated[bool, Option(help="Whether the recordings go in too.")] = True,
    as_json: Json = False,
) -> None:
    """Pack a dataset with its labels, history and runs, for `earmark import` to read."""
    from core.datasets.projects import export_project

    with progress_bar() as progress:
        result = export_project(dataset_named(data), out, audio, progress)
    show(result, result["summary"], as_json)
