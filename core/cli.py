"""The `earmark` command. Each command imports what it needs, so that all start quickly."""

import os
import sys
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from core import __version__
from core.errors import EarmarkError, in_words
from core.jobs import queue
from core.progress import duration
from core.terminal import data, results, reviewing
from core.terminal.options import Json
from core.terminal.output import follow, progress_bar, show
from core.terminal.training import sounds, study, teach, train
from core.workspace.history import open_run
from core.workspace.runs import runs_in
from core.workspace.store import Workspace

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
cli.add_typer(train, name="train")
cli.add_typer(study, name="study")
cli.command()(teach)
cli.command()(sounds)
cli.command()(reviewing.audit)
study.command()(reviewing.review)
cli.add_typer(data.commands)
cli.add_typer(results.commands)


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
