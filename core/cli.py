"""The `earmark` command. Each command imports what it needs, so that all start quickly."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from core import __version__
from core.errors import EarmarkError, in_words
from core.jobs import queue
from core.progress import counted, duration
from core.terminal.output import follow, progress_bar, score_lines, show
from core.workspace.datasets import open_dataset
from core.workspace.history import open_run
from core.workspace.runs import runs_in
from core.workspace.store import Workspace

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
train = typer.Typer(no_args_is_help=True, help="Train a model, and wait for it.")
cli.add_typer(train, name="train")
study = typer.Typer(no_args_is_help=True, help="Train a grid of models, and compare them.")
cli.add_typer(study, name="study")

Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Data = Annotated[str, Option(help="The dataset's name.")]
Preset = Annotated[str, Option(help="fast, or paper for the published sizes.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a preset's value.")
]
Out = Annotated[Path, Option(help="The label file to write.")]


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
    path: Annotated[Path, Argument(help="A folder of audio, a DESED folder, or one file.")],
    name: Annotated[str, Option(help="What to call the dataset.")],
    labels: Annotated[Path | None, Option(help="A DCASE label file, or a folder of them.")] = None,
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


def overrides(settings: list[str] | None, seed: int | None) -> dict[str, str]:
    from core.recipes.config import parse_settings

    return parse_settings(settings or []) | ({} if seed is None else {"seed": str(seed)})


@train.command()
def events(
    data: Data,
    preset: Preset = "fast",
    settings: Settings = None,
    seed: int | None = None,
    as_json: Json = False,
) -> None:
    """Train a sound event detector, and label the unlabelled recordings with it."""
    from core.recipes.config import load_config
    from core.recipes.prepare import prepare_run

    config = load_config(preset, overrides(settings, seed))
    run = prepare_run(open_dataset(Workspace(), data), config)
    queue.submit(run)
    follow(run, as_json)


@train.command()
def tagger(
    data: Data,
    preset: Preset = "fast",
    settings: Settings = None,
    seed: int | None = None,
    as_json: Json = False,
) -> None:
    """Tag the unlabelled clips, with --set model=yamnet or resnet18: what sounds, but not when."""
    from core.recipes.config import tagger_config
    from core.recipes.prepare import prepare_tagger

    config = tagger_config(preset, overrides(settings, seed))
    run = prepare_tagger(open_dataset(Workspace(), data), config)
    queue.submit(run)
    follow(run, as_json)


@study.command("domain-gap")
def domain_gap(
    data: Data,
    seeds: Annotated[int, Option(help="How many times to train each cell.")] = 1,
    preset: Preset = "fast",
    settings: Settings = None,
    name: Annotated[str | None, Option("--from", help="Report this study; train nothing.")] = None,
    out: Annotated[
        list[Path] | None, Option(help="Write the table (.csv, .tex) or the maps (.pdf, .png).")
    ] = None,
    kind: Annotated[Literal["tsne", "umap"], Option("--map", help="For the maps.")] = "tsne",
    colour: Annotated[Literal["domain", "class", "error"], Option(help="For the maps.")] = "domain",
    as_json: Json = False,
) -> None:
    """Compare none, ICT, SCT and SCMT, each without and with ADA.

    The same command goes on with a stopped study, and adds any cells that it lacks. A list, as in
    --set strategy=ict,ict+sct or --set model=crnn,fp-crnn, chooses the rows.
    """
    from core.jobs.studies import launch_study
    from core.recipes.study.grid import finished_grid
    from core.recipes.study.publishing import check_suffix
    from core.terminal.study import report_study

    for file in out or []:
        check_suffix(file)
    dataset = open_dataset(Workspace(), data)
    if name:
        grid = finished_grid(dataset, name)
    else:
        grid = launch_study(dataset, preset, overrides(settings, None), seeds)
    report_study(dataset, grid, out or [], kind, colour, as_json)


@cli.command()
def predict(
    run: Annotated[str, Argument(help="A run's name or folder.")],
    audio: Annotated[list[Path], Argument(help="Files or folders.")],
    out: Out,
    as_json: Json = False,
) -> None:
    """Find the events in audio of any length."""
    from core.recipes.predicting import predict

    with progress_bar() as progress:
        result = predict(open_run(Workspace(), run), audio, out, progress)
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
    to: Annotated[Literal["dcase", "csv"] | None, Option(help="By default, as --out ends.")] = None,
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
