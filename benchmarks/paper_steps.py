"""The time of a step of the `paper` preset, for each row of the paper's tables.

Two steps of stage 2 are timed, after two of stage 1; and ten steps of the tagger, after ten.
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


def step_seconds(run: Run, steps: int) -> float:
    queue.submit(run)
    times = []
    for step in (steps, 2 * steps):
        while (status := run.status()).step < step:
            assert status.active, status.error
            time.sleep(0.05)
        times.append(time.perf_counter())
    queue.cancel(run)
    return round((times[1] - times[0]) / steps, 2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path, help="a folder in DESED's layout")
    parser.add_argument("--threads", default="0")
    arguments = parser.parse_args()
    with fresh_workspace():
        earmark("import", arguments.dataset, "--name", "events")
        dataset, common = open_dataset(Workspace(), "events"), {"threads": arguments.threads}
        tagger = prepare_tagger(dataset, tagger_config("paper", common))
        result = {"tagger": step_seconds(tagger, 10)}
        common |= {"pseudo_labels": "none", "steps": 4, "ada": True, "held_out_share": 0}
        for model, strategy in PAPER:
            config = load_config("paper", common | {"model": model, "strategy": strategy})
            result[f"{model} {strategy}"] = step_seconds(prepare_run(dataset, config), 2)
    print(json.dumps(result))
