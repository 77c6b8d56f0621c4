"""Find events or activities in new audio with a finished run."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from core.audio.cache import cached_features
from core.audio.decode import AudioError, find_audio, probe
from core.errors import EarmarkError
from core.labels.dcase import write_events
from core.labels.table import Label
from core.progress import Progress, silent
from core.recipes.activity.predicting import predict_activities
from core.recipes.detector import load_detector
from core.recipes.exporting import Format, check_destination, is_spreadsheet
from core.training.device import choose_device, use_threads
from core.workspace.runs import Run

# Features wait on disk until there are this many seconds, so that short files share a batch.
SECONDS_AT_ONCE = 640


def name_files(paths: Sequence[Path]) -> dict[str, Path]:
    """Each file by its path in the folder given or, if names then clash, in their common one."""
    paths = [Path(os.path.normpath(path.expanduser().absolute())) for path in paths]
    names = {
        file: file.relative_to(path if path.is_dir() else path.parent)
        for path in paths
        for file in find_audio(path)
    }
    if len(set(names.values())) < len(names):
        common = os.path.commonpath(list(names))
        names = {file: file.relative_to(common) for file in names}
    return {name.as_posix(): file for file, name in names.items()}


def predict(
    run: Run,
    audio: Sequence[Path],
    out: Path,
    progress: Progress = silent,
    to: Format | None = None,
    stream: bool = False,
) -> dict[str, Any]:
    check_destination(out)
    files = name_files(audio)
    if run.is_on_activities:
        return predict_activities(run, files, out, to, stream, progress)
    if stream or to == "diary":
        raise EarmarkError(
            f"Streams and diaries are for activities, and {run.name} finds sound events."
        )
    detector = load_detector(run).to(choose_device())
    use_threads()
    events: list[Label] = []
    seconds: dict[str, float] = {}
    skipped, waiting = [], {}
    with tempfile.TemporaryDirectory() as scratch:
        for index, (name, file) in enumerate(files.items()):
            progress("Finding events", index, len(files))
            try:
                waiting[name] = cached_features(file, detector.spectrum, Path(scratch))
                seconds[name] = probe(file).seconds
            except AudioError as error:
                skipped.append({"file": name, "reason": error.reason})
            if sum(seconds[x] for x in waiting) < SECONDS_AT_ONCE and index + 1 < len(files):
                continue
            scores = detector.scores(list(waiting.values()))
            for heard, (frames, _) in zip(waiting, scores, strict=True):
                events += detector.decoder.events(heard, frames, seconds[heard])
            while waiting:
                Path(waiting.popitem()[1].path).unlink()
    if not seconds:
        raise EarmarkError("No audio could be read: {file}: {reason}.".format(**skipped[0]))
    silent_files = seconds.keys() - {event.timeline for event in events}
    write_events(out, events, silent_files, is_spreadsheet(out, to), scores=True)
    return {
        "events": len(events),
        "recordings": len(seconds),
        "seconds": sum(seconds.values()),
        "skipped": skipped,
    }
