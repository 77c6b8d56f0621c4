"""A step of each recipe. The paper's CRNN is timed in a real run, turn about with DESED_task."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.commands import earmark, fresh_workspace, peak_memory
from benchmarks.speed import inputs
from benchmarks.speed.rows import Row
from core.jobs import budget, queue
from core.jobs.launching import launch
from core.parallel import core_count
from core.workspace.datasets import Dataset, open_dataset
from core.workspace.store import Workspace

PEER, PEER_STEPS = Path(__file__).with_name("desed_peer.py"), 5
# Makes PyTorch and its libraries use what a processor without bfloat16 has.
AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}
PLAIN = {"pseudo_labels": "none", "held_out_share": 0}
RECIPES = [
    ("events", "fast", {}),
    ("events", "best", {}),
    *(("events", "fast", {"strategy": name}) for name in ("ict", "sct", "scmt")),
    ("events", "paper", {}),
    ("events", "paper", {"strategy": "scmt", "ada": True}),
    ("activity", "fast", {}),
    ("activity", "paper", {}),
]


def run_step(dataset: Dataset) -> float:
    """From the first report of its steps to the second, reading batches and all."""
    run, reports = launch("events", dataset, "paper", PLAIN | {"model": "crnn"}), {}
    while len(reports) < 2:
        status = run.status()
        assert status.active, status.error
        if status.step:
            reports.setdefault(status.step, time.perf_counter())
        time.sleep(0.05)
    queue.cancel(run)
    (first, start), (last, end) = reports.items()
    return (end - start) / (last - first)


def peer_step(checkout: Path) -> float:
    command = sys.executable, PEER, checkout, core_count(), PEER_STEPS
    return json.loads(subprocess.check_output(list(map(str, command))).splitlines()[-1])["step_s"]


def rows(checkout: Path | None, seed: int) -> Iterator[Row]:
    with fresh_workspace() as folder:
        made = inputs.make(folder, 1, seed)
        earmark("import", made.clips, "--name=events")
        earmark("import", made.home, "--name=activity", "--labels", made.home / "diary.csv")
        dataset = open_dataset(Workspace(), "events")
        for title, variables in (("", {}), (", held to AVX2", AVX2)):
            with patch.dict(os.environ, variables):
                with peak_memory() as peak:
                    seconds = run_step(dataset)
                peer = peer_step(checkout) if checkout else None
            yield Row("step", f"the paper's CRNN, mean teacher{title}", seconds, peak(), peer)
        for recipe, preset, settings in RECIPES:
            chosen = settings | PLAIN if recipe == "events" else {"score_folds": False}
            with peak_memory() as peak:
                _, cost = budget.measured(recipe, open_dataset(Workspace(), recipe), preset, chosen)
            words = [recipe, preset, *(f"{key}={value}" for key, value in settings.items())]
            yield Row("step", " ".join(words), cost.step, peak())
