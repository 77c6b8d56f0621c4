"""The cells of the domain-gap study."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from core import __version__
from core.labels.table import digest
from core.recipes.config import EventsConfig, study_config
from core.recipes.prepare import Material, check_domains, freeze, gather, with_tagger
from core.recipes.study.cells import HARDWARE, Grid, crossed, studies_of, want
from core.workspace.datasets import Dataset
from core.workspace.history import new_run
from core.workspace.runs import Run

STRATEGIES = ("none", "ict", "sct", "scmt")
AXES = ("seed", "model", "strategy", "ada")


def grid_configs(preset: str, settings: Mapping[str, Any], seeds: int) -> list[EventsConfig]:
    axes = {
        "model": study_config(preset).model,
        "strategy": ",".join(STRATEGIES),
        "ada": "false,true",
    }
    configs = crossed(partial(study_config, preset), axes, settings, seeds)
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
    studies = studies_of(dataset, "study")
    same = [study for study in studies if study.read("manifest")["identity"] == mark]
    study = same[0] if same else new_study(dataset, configs[0], material, studies)
    named = {cell_name(config): config for config in configs}
    return want(study, named, lambda cell, config: add_cell(study, cell, config, material))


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


def add_cell(study: Run, cell: Run, config: EventsConfig, material: Material) -> None:
    manifest = study.read("manifest")
    manifest["stage_one"] = f"../stage-one/{cell_name(config.model_copy(update={'ada': False}))}"
    if study.awaited:
        manifest["awaits"] = f"../{manifest['awaits']}"
    elif manifest.pop("awaits", None):
        material = material._replace(targets=study.read_labels("targets"))
    freeze(cell, "events", config, material._replace(manifest=manifest))
