"""What a finished run holds, and how to score it again. Nothing here needs torch."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from core import __version__
from core.errors import EarmarkError
from core.evaluation.decoding import Decoder
from core.files import atomic
from core.labels.table import Label, Seconds, digest
from core.recipes.config import EventsConfig
from core.workspace.runs import Run

WEIGHTS = "model.safetensors"
FOUND = "found.tsv"  # by a job that runs a model over a folder
CHECKPOINT = "checkpoint.safetensors"


def decoder_for(config: EventsConfig, lengths: Mapping[str, Seconds]) -> Decoder:
    thresholds = {"threshold", "peak_threshold", "absent_threshold"}
    settings = config.model_dump(
        include=thresholds | {"median_share", "median_frames", "dip_share"}
    )
    return Decoder(lengths, config.frame_seconds, reach=config.clip_frames // 2, **settings)


def write_arrays(run: Run, name: str, arrays: Mapping[str, np.ndarray]) -> None:
    with atomic(run.folder / f"{name}.safetensors") as draft:
        save_file({key: np.ascontiguousarray(array) for key, array in arrays.items()}, draft)


def read_arrays(run: Run, name: str) -> dict[str, np.ndarray]:
    return load_file(run.folder / f"{name}.safetensors")


def check_finished(awaited: Run) -> None:
    if (status := awaited.status()).state != "done":
        cause = status.error or f"its state is {status.state}."
        role = "teacher" if awaited.is_on_activities else "tagger"
        raise EarmarkError(f"Its {role}, {awaited.name}, has not finished: {cause}")


def truth_for(run: Run, timelines: Mapping[str, Any]) -> list[Label]:
    """The frozen truth of the recordings that could be read."""
    return [label for label in run.read_labels("truth") if label.timeline in timelines]


def finish(run: Run, report: Mapping[str, Any], truth: Sequence[Label], **facts: Any) -> None:
    common = {
        "validated": len({label.timeline for label in truth}),
        "truth": digest(truth),
        "versions": {"earmark": __version__} | {name: version(name) for name in ("torch", "numpy")},
    }
    run.write("results", {**report, **common, **facts})
    (run.folder / CHECKPOINT).unlink(missing_ok=True)
