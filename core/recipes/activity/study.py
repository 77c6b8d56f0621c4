"""The self-training study: a teacher, and a student and an oracle for each kind of input."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from core.errors import EarmarkError
from core.recipes.activity.config import INPUTS, ActivityConfig, activity_config
from core.recipes.activity.gathering import gather_home
from core.recipes.activity.prepare import (
    check_disk,
    check_role,
    freeze_home,
    identity,
    resolved,
    teacher_for,
)
from core.recipes.study.cells import HARDWARE, Grid, crossed, studies_of, want
from core.workspace.datasets import Dataset
from core.workspace.history import new_run
from core.workspace.runs import Run

RECIPE = "self-training"
AXES = ("seed", "input", "role", "rounds")


def cell_name(config: ActivityConfig) -> str:
    rounds = f"_rounds{config.rounds}" * (config.rounds > 1)
    return f"{config.input}_{config.role}{rounds}_seed{config.seed}"


def prepare_self_training(
    dataset: Dataset, preset: str, settings: Mapping[str, Any], seeds: int
) -> Grid:
    """A study with the same settings and labels is taken up again, and gets the cells it lacks."""
    fixed = {key: value for key, value in settings.items() if key not in AXES}
    base = resolved(dataset, activity_config(preset, fixed))
    gathered = gather_home(dataset, base)
    if not gathered.material.truth:
        raise EarmarkError(
            f"A study needs labels in two folds or more to score by; `earmark train activity` "
            f"trains on dataset {dataset.name} without."
        )
    roles = "student,oracle" if gathered.material.manifest["diary"] else "student"
    axes = {"role": roles, "input": ",".join(reversed(INPUTS))}
    configs = [
        resolved(dataset, x)
        for x in crossed(partial(activity_config, preset), axes, settings, seeds)
    ]
    for config in configs:
        check_role(dataset, config, gathered)
    check_disk(dataset, base, gathered, student=True)
    teacher = teacher_for(dataset, base, gathered)

    shared = base.model_dump(exclude={*AXES, *HARDWARE})
    mark = identity((shared, teacher.name), gathered)
    if same := [x for x in studies_of(dataset, RECIPE) if x.read("manifest")["identity"] == mark]:
        study = same[0]
    else:
        overrides = [
            f"{key}={value}" for key, value in fixed.items() if key not in (*HARDWARE, "steps")
        ]
        facts = {
            "identity": mark,
            "overrides": overrides,
            "teacher": teacher.name,
            "awaits": f"../{teacher.name}",
        }
        study = freeze_home(new_run(dataset, "study"), RECIPE, base, gathered, **facts)

    def add(cell: Run, config: ActivityConfig) -> None:
        freeze_home(
            cell, "activity", config, gathered, teacher=teacher.name, awaits=f"../../{teacher.name}"
        )

    return want(study, {cell_name(config): config for config in configs}, add)
