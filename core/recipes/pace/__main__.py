"""`python -m core.recipes.pace RUN_FOLDER` leaves a prepared run's cost in that folder."""

import sys
import time
from pathlib import Path

from core.errors import in_words
from core.workspace.runs import Run


def measure(run: Run) -> None:
    start = time.perf_counter()
    from core.recipes.pace.activity import activity_cost
    from core.recipes.pace.events import events_cost
    from core.training.device import use_threads

    use_threads(run.read("config")["threads"])
    cost = events_cost if run.recipe == "events" else activity_cost
    run.write("cost", cost(run, time.perf_counter() - start))


if __name__ == "__main__":
    try:
        measure(Run(Path(sys.argv[1])))
    except Exception as error:
        sys.exit(in_words(error))
