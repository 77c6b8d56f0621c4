"""`earmark score` beside sed_eval and psds_eval on the same files: as whole processes, and the
scoring alone, with libraries loaded and files read. Each is the median of three.

FOLDER holds validation.tsv, validation_durations.tsv, student_predictions0.5.csv and
student_operating_points.tar.xz. PYTHON has sed_eval and psds_eval, which need older libraries.
"""

import argparse
import json
import shutil
import subprocess
import time
from pathlib import Path
from statistics import median

from commands import EARMARK, fresh_workspace

from core.evaluation.metrics import all_counts
from core.evaluation.psds import psds
from core.recipes.scoring import Reference

PEERS = Path(__file__).with_name("scoring_peers.py")


def timed(*command: object) -> dict[str, float]:
    start = time.perf_counter()
    output = subprocess.check_output(list(map(str, command)))
    return json.loads(output) | {"process_s": time.perf_counter() - start}


def scoring_alone(truth: Path, estimate: Path, durations: Path) -> float:
    reference = Reference(truth, durations)
    hours = sum(reference.seconds.values()) / 3600
    if estimate.is_dir():
        detections, start = reference.detections(estimate), time.perf_counter()
        psds(reference.events, list(reference.classes), detections, hours)
    else:
        (events,), start = reference.estimates([estimate], estimate), time.perf_counter()
        all_counts(reference.events, events)
    return time.perf_counter() - start


def compare(python: Path, truth: Path, estimate: Path, durations: Path) -> dict[str, float]:
    own = EARMARK, "score", truth, estimate, "--durations", durations, "--json"
    theirs = [timed(python, PEERS, truth, estimate, durations) for _ in range(3)]
    ours = [
        timed(*own) | {"scoring_s": scoring_alone(truth, estimate, durations)} for _ in range(3)
    ]
    figures = theirs[0].keys() - {"process_s", "scoring_s"}
    return {
        f"{who}_{key}": round(median(run[key] for run in runs), 4)
        for key in ("process_s", "scoring_s")
        for who, runs in (("earmark", ours), ("peers", theirs))
    } | {"largest_difference": max(abs(ours[0][key] - theirs[0][key]) for key in figures)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("python", type=Path)
    arguments = parser.parse_args()
    truth, durations = (arguments.folder / f"validation{x}.tsv" for x in ("", "_durations"))
    with fresh_workspace() as scratch:
        shutil.unpack_archive(arguments.folder / "student_operating_points.tar.xz", scratch / "all")
        estimates = {"f1": arguments.folder / "student_predictions0.5.csv", "psds": scratch / "all"}
        print(
            json.dumps(
                {k: compare(arguments.python, truth, x, durations) for k, x in estimates.items()}
            )
        )
