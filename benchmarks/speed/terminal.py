"""Whole commands, from cold caches. A run's stages are timed by watching its status."""

import threading
import time
from collections import Counter
from collections.abc import Iterator

from benchmarks.commands import earmark
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.rows import Row, timed
from core.workspace.runs import runs_in
from core.workspace.store import Workspace


def command(feature: str, *arguments: object) -> Row:
    return timed("command", feature, lambda: earmark(*arguments))


def staged(feature: str, *arguments: object) -> Iterator[Row]:
    folder, stages, done = Workspace().runs_folder, Counter(), threading.Event()
    earlier = set(runs_in(folder))

    def watch() -> None:
        last = time.perf_counter()
        while not done.wait(0.1):
            now = time.perf_counter()
            for status in (run.read("status") for run in set(runs_in(folder)) - earlier):
                if status["state"] == "running":
                    stages[status["stage"]] += now - last
            last = now

    threading.Thread(target=watch, daemon=True).start()
    yield command(feature, *arguments)
    done.set()
    time.sleep(2)  # until its worker has gone, whose memory would count for the next command
    yield from (Row("command", f"  {stage}", seconds) for stage, seconds in list(stages.items()))


def rows(made: Inputs) -> Iterator[Row]:
    out, data, brief = made.folder, "--data=clips", "--set=steps=100"
    truth = made.clips / "metadata/validation/validation.tsv"
    yield command(
        "import a home", "import", made.home, "--name=home", "--labels", made.home / "diary.csv"
    )
    yield from staged("train activity, 100 steps", "train", "activity", "--data=home", brief)
    yield command("import", "import", made.clips, "--name=clips")
    yield command("check", "check", data)
    yield from staged("teach, by a name", "teach", data, "--class=Voice=Speech")
    yield from staged("train tagger", "train", "tagger", data)
    yield from staged(
        "train events, 100 steps", "train", "events", data, brief, "--set=pseudo_labels=none"
    )
    run = runs_in(Workspace().runs_folder)[0].name
    yield command("predict, clips", "predict", run, made.clips / "audio", "--out", out / "a.tsv")
    yield command("predict, one file", "predict", run, made.long, "--out", out / "b.tsv")
    yield command("score", "score", truth, out / "a.tsv")
    yield command("export", "export", data, "--out", out / "c.tsv")
    yield command("convert", "convert", out / "c.tsv", out / "d.selections.txt")
    yield command("export-model", "export-model", run, "--out", out / "model.onnx")
