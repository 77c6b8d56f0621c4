"""`earmark score` beside sed_eval and psds_eval on the same files: as whole processes, and the
scoring alone, with libraries loaded and files read. Each is the median of three.

FOLDER holds validation.tsv, validation_durations.tsv, student_predictions0.5.csv and
student_operating_points.tar.xz. PYTHON has sed_eval and psds_eval, which need older libraries.
"""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.commands import EARMARK, fresh_workspace
from benchmarks.speed.rows import Row
from core.evaluation.metrics import all_counts
from core.evaluation.psds import psds
from core.recipes.scoring import Reference

PEERS = Path(__file__).with_name("scorer_peer.py")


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


def compare(
    title: str, python: Path, truth: Path, estimate: Path, durations: Path
) -> Iterator[Row]:
    own = EARMARK, "score", truth, estimate, "--durations", durations, "--json"
    theirs = [timed(python, PEERS, truth, estimate, durations) for _ in range(3)]
    ours = [
        timed(*own) | {"scoring_s": scoring_alone(truth, estimate, durations)} for _ in range(3)
    ]
    figures = theirs[0].keys() - {"process_s", "scoring_s"}
    assert all(abs(ours[0][key] - theirs[0][key]) < 1e-3 for key in figures), "they disagree"
    for interface, key in (("command", "process_s"), ("Python", "scoring_s")):
        seconds, peer = (median(run[key] for run in runs) for runs in (ours, theirs))
        yield Row(interface, title, seconds, None, peer)


def rows(folder: Path, python: Path) -> Iterator[Row]:
    truth, durations = (folder / f"validation{x}.tsv" for x in ("", "_durations"))
    with fresh_workspace() as scratch:
        shutil.unpack_archive(folder / "student_operating_points.tar.xz", scratch / "all")
        yield from compare(
            "five F1 scores", python, truth, folder / "student_predictions0.5.csv", durations
        )
        yield from compare(
            "PSDS1 and PSDS2 at 50 thresholds", python, truth, scratch / "all", durations
        )
