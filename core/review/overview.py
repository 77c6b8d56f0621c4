"""The state of the work on a dataset, and the one next step."""

from typing import NamedTuple

from core.workspace.corrections import edit_count
from core.workspace.datasets import Dataset
from core.workspace.history import dataset_runs, done_runs


class NextStep(NamedTuple):
    page: str
    action: str
    reason: str


def next_step(dataset: Dataset) -> NextStep:
    runs, done, corrections = dataset_runs(dataset), done_runs(dataset), edit_count(dataset)
    if any(run.status().active for run in runs):
        return NextStep("train", "Watch it learn", "A model is training. You may close this tab.")
    if not dataset.classes():
        return NextStep("review", "Mark some sounds", "These recordings have no labels yet.")
    if runs and runs[0].recipe == "study" and runs[0].is_done:
        return NextStep("domain_gap", "Compare its cells", "The study has finished.")
    if not done:
        return NextStep("train", "Train a teacher", "A teacher will label your recordings.")
    if corrections != done[0].read("manifest")["corrections"]:
        return NextStep("train", "Train a student", "No model has learnt your latest corrections.")
    if not corrections:
        return NextStep("review", "Review its labels", "The teacher is ready. Correct it by ear.")
    return NextStep("results", "See the results", "The newest model has learnt your corrections.")
