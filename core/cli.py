"""The `earmark` command. Each command imports what it needs, so that all start quickly."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from core import __version__
from core.errors import EarmarkError, in_words
from core.jobs import queue
from core.progress import counted, duration
from core.terminal.output import follow, progress_bar, score_lines, show, show_second
from core.terminal.training import Data, Json, study, teach, train
from core.workspace.datasets import open_dataset
from core.workspace.history import open_run
from core.workspace.runs import runs_in
from core.workspace.store import Workspace

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
cli.add_typer(train, name="train")
cli.add_typer(study, name="study")
cli.command()(teach)

Out = Annotated[Path, Option(help="The label file to write.")]
To = Annotated[
    Literal["dcase", "csv", "diary"] | None,
    Option(help="By default, as --out ends. A diary has activities by the clock."),
]


@cli.callback(invoke_without_command=True)
def earmark(version: Annotated[bool, Option("--version", help="Print it.")] = False) -> None:
    """Teach a sound recogniser a new place. EARMARK_WORKSPACE names the workspace."""
    if version:
        print(__version__)


@cli.command()
def app(port: Annotated[int, Option(min=1, max=65535)] = 8501, as_json: Json = False) -> None:
    """Open the app in the browser."""
    from core.web.server import serve

    folder, url = Workspace().folder, f"http://127.0.0.1:{port}"
    show({"url": url, "workspace": str(folder)}, f"Workspace: {folder}", as_json)
    if as_json:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Streamlit prints its own greeting
    serve(port)


@cli.command()
def demo(as_json: Json = False) -> None:
    """Simulate a small dataset and train a first model on it."""
    from core.recipes.demo import prepare_demo

    with progress_bar() as progress:
        run = prepare_demo(Workspace(), progress)
    queue.submit(run)
    follow(run, as_json)


@cli.command("import")
def import_(
    path: Annotated[Path, Argument(help="A folder of audio or of nodes, a data set, or one file.")],
    name: Annotated[str, Option(help="What to call the dataset.")],
    labels: Annotated[
        Path | None, Option(help="A DCASE label file, a diary, or a folder of them.")
    ] = None,
    kind: Annotated[
        Literal["truth", "partial", "predictions"] | None,
        Option("--as", help="Unmarked time is absent in truth, and unknown in partial labels."),
    ] = None,
    hold_out: Annotated[
        float | None,
        Option(help="The share of labelled recordings to score runs on. From ten on, it is 0.2."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Add recordings, and their labels if there are any. The audio stays where it is."""
    from core.datasets.importing import import_dataset

    with progress_bar() as progress:
        report = import_dataset(Workspace(), path, name, labels, kind, hold_out, progress=progress)
    result = vars(report) | {"skipped": [each._asdict() for each in report.skipped]}
    show(result, report.summary, as_json)


@cli.command()
def predict(
    run: Annotated[str, Argument(help="A run's name or folder.")],
    audio: Annotated[list[Path], Argument(help="Files or folders, or - for a live WAV stream.")],
    out: Out,
    to: To = None,
    stream: Annotated[
        bool,
        Option("--stream", help="An activity for each second, from what was heard until then."),
    ] = False,
    as_json: Json = False,
) -> None:
    """Find the events, or the activities, in audio of any length."""
    from core.recipes.activity.streaming import follow_input
    from core.recipes.predicting import predict

    if audio == [Path("-")]:
        result = follow_input(open_run(Workspace(), run), out, partial(show_second, as_json))
    else:
        with progress_bar() as progress:
            result = predict(open_run(Workspace(), run), audio, out, progress, to, stream)
    found = f"{counted(result['events'], 'event')} in {duration(result['seconds'])} of audio"
    show(result, f"Wrote {out}: {found}.", as_json)


@cli.command()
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


@cli.command()
def export(
    data: Data,
    out: Out,
    to: To = None,
    as_json: Json = False,
) -> None:
    """Write corrections, over truth, over the newest pseudo-labels."""
    from core.recipes.exporting import export_labels

    result = export_labels(open_dataset(Workspace(), data), out, to)
    what = counted(result["events"], "event")
    what += f" and {counted(result['tags'], 'tag')}" if result["tags"] else ""
    show(result, f"Wrote {what} to {' and '.join(result['files'])}.", as_json)


@cli.command()
def jobs(
    action: Annotated[Literal["cancel", "resume"] | None, Argument()] = None,
    run: Annotated[str | None, Argument()] = None,
    as_json: Json = False,
) -> None:
    """List the jobs, or cancel or resume one."""
    workspace = Workspace()
    if action:
        if not run:
            raise EarmarkError(f"Name the run to {action}; `earmark jobs` lists them.")
        {"cancel": queue.cancel, "resume": queue.resume}[action](open_run(workspace, run))
    rows: list[dict[str, Any]] = []
    lines = []
    for job in runs_in(workspace.runs_folder):
        status, dataset = job.status(), job.read("manifest")["dataset"]
        rows.append({"run": job.name, "dataset": dataset, **vars(status)})
        detail = status.doing if status.active else status.error or duration(status.seconds)
        lines.append(f"{job.name:8} {dataset:14} {status.state:12} {detail}")
    show({"jobs": rows}, "\n".join(lines) or "There are no jobs yet.", as_json)


def main() -> None:
    try:
        sys.exit(cli(standalone_mode=False))
    except Exception as error:
        # Typer's own errors, such as for a missing option, word themselves.
        sentence = error.format_message() if hasattr(error, "format_message") else in_words(error)
        show({"error": sentence}, "", "--json" in sys.argv)
        sys.exit(sentence)
