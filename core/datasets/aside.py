"""Setting recordings aside, so that a sample of them can be labelled blind and scored on."""

from core.datasets.splits import DEFAULT_SHARE, drawn
from core.errors import EarmarkError
from core.progress import counted, duration
from core.workspace.activities import has_activities
from core.workspace.datasets import Dataset, put_recordings
from core.workspace.history import check_idle, done_runs, has_heard_blind
from core.workspace.layers import stacked_labels
from core.workspace.log import clip_states
from core.workspace.mixes import delete_unused, retire_mix


def set_aside(dataset: Dataset, share: float = DEFAULT_SHARE) -> dict:
    """Whole recordings that nobody has labelled or reviewed, chosen by their names alone."""
    if not 0 < share < 1:
        raise EarmarkError(f"The share to set aside must be between 0 and 1, not {share:g}.")
    if has_activities(dataset):
        raise EarmarkError("Activities are scored day by day, so nothing needs setting aside.")
    check_idle(dataset, "setting recordings aside")
    real = [x for x in dataset.recordings() if x.domain == "real" and x.split in ("train", "blind")]
    heard = {x.timeline for x in stacked_labels(dataset)} | {x for x, _ in clip_states(dataset)}
    free = {x.path: x for x in real if x.split == "train" and x.path not in heard}
    blind = [each for each in real if each.split == "blind"]
    wanted = min(max(1, round(share * len(real))), len(real) - 1) - len(blind)
    chosen = [free[path]._replace(split="blind") for path in drawn(free, max(0, wanted))]
    if not chosen and not blind:
        raise EarmarkError(
            "A score needs a recording that nobody has labelled or reviewed, and another to learn "
            f"from. Import more recordings into {dataset.name}."
        )
    notes = []
    with dataset.workspace.transaction() as database:
        put_recordings(database, dataset.id, chosen)
        if chosen and retire_mix(database, dataset):
            notes.append("The mixed clips may hold their audio, so they were dropped. Mix again.")
    delete_unused(dataset)
    if stale := [run.name for run in done_runs(dataset) if has_heard_blind(dataset, run)]:
        notes.append(
            f"{', '.join(stale)} learnt from them, and can be neither scored on them nor learnt "
            "from. Your corrections stay. Teach or train again."
        )
    blind += chosen
    seconds = sum(each.seconds for each in blind)
    summary = f"Set aside, and never learnt from: {counted(len(blind), 'recording')}"
    return {
        "recordings": len(blind),
        "seconds": seconds,
        "summary": f"{summary} ({duration(seconds)}).",
        "notes": notes,
    }
