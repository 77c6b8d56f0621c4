"""The time of a step of the `paper` preset, for each row of the paper's tables.

Each run is cancelled after its twentieth step, and the second ten are timed.
"""

import argparse
import json
import time
from pathlib import Path

from commands import earmark, fresh_workspace

from core.jobs import queue
from core.recipes.config import load_config, tagger_config
from core.recipes.prepare import prepare_run, prepare_tagger
from core.recipes.study.comparison import PAPER
from core.workspace.datasets import open_dataset
from core.workspace.runs import Run
from core.workspace.store import Workspace


def step_seconds(run: Run) -> float:
    queue.submit(run)
    times = []
    for step in (10, 20):
        while (status := run.status()).step < step:
            assert status.active, status.error
            time.sleep(0.05)
        times.append(time.perf_counter())
    queue.cancel(run)
    return round((times[1] - times[0]) / 10, 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="a folder in DESED's layout")
    parser.add_argument("--threads", default="0")
    parser.add_argument("--rows", nargs="*", default=[f"{x}:{y}" for x, y in PAPER])
    arguments = parser.parse_args()
    with fresh_workspace():
        earmark("import", arguments.dataset, "--name", "events")
        dataset, common = open_dataset(Workspace(), "events"), {"threads": arguments.threads}
        result = {"tagger": step_seconds(prepare_tagger(dataset, tagger_config("paper", common)))}
        for row in arguments.rows:
            settings = dict(zip(("model", "strategy"), row.split(":"), strict=True))
            config = load_config("paper", common | settings | {"pseudo_labels": "none"})
            result[row] = step_seconds(prepare_run(dataset, config))
    print(json.dumps(result))
