"""The commands that train. Each imports what it needs, so that all commands start quickly."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from core.errors import EarmarkError
from core.terminal.options import PRESET_MEANING, Data, Json, Preset, Seeds, Settings, dataset_named
from core.terminal.output import follow, show

train = typer.Typer(no_args_is_help=True, help="Train a model, and wait for it.")
study = typer.Typer(no_args_is_help=True, help="Train a grid of models, and compare them.")

From = Annotated[str | None, Option("--from", help="Report this study; train nothing.")]

TRAINERS = {
    "events": "Train a sound event detector, and label the unlabelled recordings with it.",
    "activity": "Train a student of activities on its teacher's labels, and score it day by day.",
    "tagger": "Train a tagger, with --set model=yamnet, resnet18 or fbcrnn: what sounds, not when.",
}


def overrides(settings: list[str] | None, **options: object) -> dict[str, str]:
    from core.recipes.config import parse_settings

    given = {key: str(value) for key, value in options.items() if value is not None}
    return parse_settings(settings or []) | given


def train_one(
    context: typer.Context,
    data: Data,
    preset: Annotated[str | None, Option(help=PRESET_MEANING)] = None,
    settings: Settings = None,
    seed: int | None = None,
    minutes: Annotated[
        float | None, Option(help="Train the best model that this much time allows.")
    ] = None,
    estimate: Annotated[
        bool, Option("--estimate", help="Say how long it would take, and train nothing.")
    ] = False,
    as_json: Json = False,
) -> None:
    from core.jobs import budget
    from core.jobs.launching import launch

    recipe, dataset = str(context.info_name), dataset_named(data)
    chosen = overrides(settings, seed=seed)
    if minutes is not None:
        plan = budget.within(minutes, recipe, dataset, preset, chosen)
    elif estimate:
        plan = budget.estimate(recipe, dataset, preset or "fast", chosen)
    else:
        return follow(launch(recipe, dataset, preset or "fast", chosen), as_json)
    facts = {key: getattr(plan, key) for key in ("preset", "steps", "rounds")}
    facts["estimated_seconds"] = round(plan.seconds)
    if estimate:
        return show(facts, plan.summary, as_json)
    print(plan.summary, file=sys.stderr)
    follow(launch(recipe, dataset, plan.preset, plan.settings), as_json, **facts)


for recipe, meaning in TRAINERS.items():
    train.command(recipe, help=meaning)(train_one)


def teach(
    data: Data,
    classes: Annotated[
        list[str] | None,
        Option(
            "--class",
            metavar="NAME=TEACHER_CLASS,…",
            help="A sound to find. With examples marked in Review, its name is enough.",
        ),
    ] = None,
    teacher: Annotated[
        str | None,
        Option(help="For activities: yamnet, an FBCRNN tagger's run, or a Hugging Face model."),
    ] = None,
    preset: Preset = "fast",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Label the sounds that you name, with times; or, if it has any, a dataset's activities."""
    from core.jobs.launching import launch, launch_finder
    from core.recipes.naming import marked_classes, parse_sounds
    from core.workspace.activities import has_activities

    dataset = dataset_named(data)
    of_activities = has_activities(dataset) or "forest" in overrides(settings) or teacher
    if not classes and of_activities:
        run = launch("teach", dataset, preset, overrides(settings, pseudo_labels=teacher))
    elif teacher not in (None, "yamnet"):
        raise EarmarkError("Sounds are found by YAMNet alone; other teachers are for activities.")
    else:
        wanted = parse_sounds(dataset, classes or sorted(marked_classes(dataset)))
        run = launch_finder(dataset, wanted, preset, overrides(settings))
    follow(run, as_json)


def sounds(words: Annotated[list[str] | None, Argument()] = None, as_json: Json = False) -> None:
    """Search the teacher's 521 classes, or list them all."""
    from core.teachers.vocabulary import search

    found = search(" ".join(words or []))
    show({"classes": found}, "\n".join(found) or "The teacher has no class like that.", as_json)


@study.command("domain-gap")
def domain_gap(
    data: Data,
    seeds: Seeds = 1,
    preset: Preset = "fast",
    settings: Settings = None,
    name: From = None,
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
    from core.jobs.launching import launch_study
    from core.recipes.study.cells import finished_grid
    from core.recipes.study.publishing import FIGURES, TABLES, check_suffixes
    from core.terminal.study import report_study

    check_suffixes(out or [], TABLES + FIGURES)
    dataset = dataset_named(data)
    if name:
        grid = finished_grid(dataset, "study", name)
    else:
        grid = launch_study(dataset, preset, overrides(settings), seeds)
    report_study(dataset, grid, out or [], kind, colour, as_json)


@study.command("self-training")
def self_training(
    data: Data,
    seeds: Seeds = 1,
    preset: Preset = "fast",
    settings: Settings = None,
    name: From = None,
    out: Annotated[list[Path] | None, Option(help="Write the tables (.csv, .tex).")] = None,
    as_json: Json = False,
) -> None:
    """Compare a teacher of activities with its students and their oracles, at 10 s and at 1 s.

    The same command goes on with a stopped study, and adds any cells that it lacks. --set
    input=multi-node and --set role=student narrow it, and --set rounds=3 adds rounds.
    """
    from core.jobs.launching import launch_self_training
    from core.recipes.study.cells import finished_grid
    from core.recipes.study.publishing import TABLES, check_suffixes
    from core.terminal.study import report_self_training

    check_suffixes(out or [], TABLES)
    dataset = dataset_named(data)
    if name:
        grid = finished_grid(dataset, "self-training", name)
    else:
        grid = launch_self_training(dataset, preset, overrides(settings), seeds)
    report_self_training(dataset, grid, out or [], as_json)
