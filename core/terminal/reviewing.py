"""The commands about listening: the audit of given labels, and the study of review orders."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from core.errors import EarmarkError
from core.terminal.options import Data, Json, Preset, Seeds, Settings, dataset_named
from core.terminal.output import progress_bar, show, wait_for
from core.workspace.datasets import Dataset

if TYPE_CHECKING:
    from core.review.index import Index


def built_index(dataset: Dataset) -> "Index":
    from core.jobs.indexing import launch_index
    from core.review.index import open_index

    if not (job := launch_index(dataset)).is_done:
        wait_for(job)
    return open_index(job)


def audit(
    data: Data,
    most: Annotated[int, Option(min=1, help="How many clips.")] = 20,
    as_json: Json = False,
) -> None:
    """List the clips whose imported labels are likeliest to be wrong."""
    from core.review.ordering import audited
    from core.workspace.layers import IMPORTED, stored_layers

    dataset = dataset_named(data)
    has_labels = any(layer.kind in IMPORTED for layer in stored_layers(dataset))
    if not has_labels or not (doubts := audited(dataset, built_index(dataset))):
        raise EarmarkError(f"Dataset {data} has no imported events or tags to audit.")
    rows: list[dict[str, Any]] = [
        {"file": file, "onset": onset, "offset": offset, "doubt": round(doubt, 3), "reason": reason}
        for (file, onset, offset), (doubt, reason) in list(doubts.items())[:most]
    ]
    lines = ["{doubt:.2f}  {file}, from {onset:g} s: {reason}".format(**row) for row in rows]
    show({"clips": rows}, "\n".join(lines), as_json)


def summary(rows: list[dict[str, Any]], tenth: dict[str, float], simulated: bool) -> str:
    import pandas as pd

    table = (
        pd.DataFrame(rows).astype({"f1": float}).rename(columns={"errors_found": "errors found"})
    )
    table["F1 %"] = 100 * table["f1"]
    means = table.groupby(["reviewed", "order"])[["errors found", "F1 %"]].mean().unstack().round(1)
    lines = [means.dropna(axis=1).to_string(), ""]
    if "smart" in tenth and tenth["random"]:
        lines.append(
            f"The first tenth of the smart queue holds {tenth['smart'] / tenth['random']:.2f} "
            "times the errors of a random tenth, and a perfect one "
            f"{tenth['perfect'] / tenth['random']:.2f}."
        )
    return "\n".join([*lines, "Means over the seeds." + " The audio is simulated." * simulated])


def review(
    data: Data,
    seeds: Seeds = 1,
    preset: Preset = "fast",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Compare the smart order with a random one, by --set answers=FILE in place of a listener.

    The errors are those of the newest pseudo-labels, or of --set pseudo_labels=RUN. If there are
    none, a YAMNet tagger is trained first.
    """
    from threadpoolctl import threadpool_limits

    from core.jobs.launching import launch
    from core.recipes.config import build, parse_settings
    from core.recipes.review_study import ReviewConfig, Reviewer, read_answers, study_rows, tenths
    from core.recipes.study.cells import check_seeds
    from core.workspace.layers import prediction_layers

    config = build(ReviewConfig, preset, parse_settings(settings or []), "review")
    check_seeds(seeds)
    if not config.answers:
        raise EarmarkError("Name the true labels of the unlabelled clips, with --set answers=FILE.")
    answers = read_answers(dataset := dataset_named(data), Path(config.answers))
    layer = config.pseudo_labels
    if layer == "yamnet" or (layer == "newest" and not prediction_layers(dataset)):
        wait_for(launch("tagger", dataset, preset, {"model": "yamnet"}))
    layers = prediction_layers(dataset)
    if (layer := layers[0] if layer in ("yamnet", "newest") else layer) not in layers:
        raise EarmarkError(f"Dataset {data} has no pseudo-labels named {layer}.")
    reviewer = Reviewer(dataset, built_index(dataset), layer, answers)
    clips = f"{len(reviewer.answers.clips):,} clips that the answers cover and nobody has labelled"
    print(f"The errors are those of {layer}, in the {clips}.", file=sys.stderr)
    with progress_bar() as progress, threadpool_limits(1):  # the products are small
        rows = list(study_rows(reviewer, config, seeds, progress))
    firsts = [(row["order"], row.pop("first_tenth")) for row in rows]
    smart = [count for order, count in firsts if order == "smart" and count is not None]
    tenth = tenths(reviewer) | ({"smart": sum(smart) / len(smart)} if smart else {})
    result = {"rows": rows, "first_tenth": tenth, "teacher": layer, "simulated": dataset.simulated}
    show(result, summary(rows, tenth, dataset.simulated), as_json)
