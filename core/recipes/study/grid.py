"""The domain-gap study: a grid of runs, its cells, in the folder of one job."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from core import __version__
from core.errors import EarmarkError
from core.labels.table import digest
from core.recipes.config import EventsConfig, study_config
from core.recipes.prepare import Material, check_domains, freeze, gather, with_tagger
from core.workspace.datasets import Dataset
from core.workspace.history import dataset_runs, new_run
from core.workspace.runs import Run

STRATEGIES = ("none", "ict", "sct", "scmt")
AXES = ("seed", "model", "strategy", "ada")
HARDWARE = ("device", "threads", "side_by_side")
MOST_SEEDS = 100


class Grid(NamedTuple):
    study: Run
    cells: list[Run]  # those that were asked for; the study may hold more

    @property
    def is_done(self) -> bool:
        return all(cell.is_done for cell in self.cells)


def grid_configs(preset: str, settings: Mapping[str, Any], seeds: int) -> list[EventsConfig]:
    """A setting for model, strategy or ada narrows that axis to its values, separated by commas."""
    if not 1 <= seeds <= MOST_SEEDS:
        raise EarmarkError(f"A study takes from 1 to {MOST_SEEDS} seeds, not {seeds}.")
    fixed = {key: value for key, value in settings.items() if key not in AXES[1:]}
    base = study_config(preset, fixed)
    defaults = {"model": base.model, "strategy": ",".join(STRATEGIES), "ada": "false,true"}
    axes = [str(settings.get(key, usual)).split(",") for key, usual in defaults.items()]
    configs = (
        study_config(preset, fixed | dict(zip(AXES, map(str.strip, map(str, values)), strict=True)))
        for values in product(range(base.seed, base.seed + seeds), *axes)
    )
    return list({cell_name(config): config for config in configs}.values())


def cell_name(config: EventsConfig) -> str:
    return f"{config.model}_{config.strategy}{'_ada' * config.ada}_seed{config.seed}"


def identity(config: EventsConfig, material: Material) -> str:
    """The same for cells that belong in one table."""
    settings = config.model_dump(exclude={*AXES, *HARDWARE})
    labels = digest(material.targets), digest(material.truth)
    facts = __version__, settings, material.recordings, material.manifest["root"], labels
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def prepare_study(dataset: Dataset, configs: Sequence[EventsConfig]) -> Grid:
    """A study with the same settings and labels is taken up again, and gets the cells it lacks."""
    material = gather(dataset, configs[0].pseudo_labels)
    for config in configs:
        check_domains(dataset, config, material)
    mark = identity(configs[0], material)
    studies = [run for run in dataset_runs(dataset) if run.recipe == "study"]
    same = [study for study in studies if study.read("manifest")["identity"] == mark]
    study = same[0] if same else new_study(dataset, configs[0], material, studies)

    cells = [Run(study.folder / cell_name(config)) for config in configs]
    wanted = [cell.folder.name for cell in cells if not cell.is_done]
    if same and study.status().active:
        if not {*wanted} <= {*study.read("wanted")}:
            raise EarmarkError(f"{study.name} is still at work; add cells when it has ended.")
        return Grid(study, cells)
    for cell, config in zip(cells, configs, strict=True):
        if not cell.has("status"):
            add_cell(study, cell, config, material)
        elif not cell.is_done:
            cell.write("config", config.model_dump())  # it may go on with other hardware
    if wanted:
        study.write("wanted", wanted)
        study.write("config", configs[0].model_dump())
        steps = len(study.cells()) * configs[0].steps
        study.set_status(
            replace(study.status(), state="queued", steps=steps, queued_at=time.time())
        )
    return Grid(study, cells)


def new_study(
    dataset: Dataset, config: EventsConfig, material: Material, earlier: Sequence[Run]
) -> Run:
    usual = study_config(config.preset)
    settings = config.model_dump(exclude={*AXES, *HARDWARE, "steps"})
    overrides = [
        f"{key}={value}" for key, value in settings.items() if value != getattr(usual, key)
    ]
    notes = [f"It starts anew: its settings or labels differ from {x.name}'s." for x in earlier[:1]]
    if not material.truth:
        notes.append(
            "Its cells get no F1, since the dataset has no labelled validation recordings."
        )
    facts = {"identity": identity(config, material), "overrides": overrides}
    material = with_tagger(dataset, config, material)
    material.manifest.update(facts, notes=material.manifest["notes"] + notes)
    return freeze(new_run(dataset, "study"), "study", config, material)


def finished_grid(dataset: Dataset, name: str) -> Grid:
    """The cells that a study has finished."""
    for study in dataset_runs(dataset):
        if study.name == name and (cells := [cell for cell in study.cells() if cell.is_done]):
            return Grid(study, cells)
    raise EarmarkError(f"Dataset {dataset.name} has no study named {name} with a finished cell.")


def add_cell(study: Run, cell: Run, config: EventsConfig, material: Material) -> None:
    manifest = study.read("manifest")
    manifest["stage_one"] = f"../stage-one/{cell_name(config.model_copy(update={'ada': False}))}"
    if study.awaited:
        manifest["awaits"] = f"../{manifest['awaits']}"
    elif manifest.pop("awaits", None):
        material = material._replace(targets=study.read_labels("targets"))
    freeze(cell, "events", config, material._replace(manifest=manifest))
