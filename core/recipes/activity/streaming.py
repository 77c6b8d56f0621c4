"""Following live audio, second by second, with the forward classifier alone."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from core.audio.clips import CLIP_SECONDS
from core.audio.decode import blocks_of
from core.errors import EarmarkError
from core.labels.activities import merged
from core.labels.contents import Table
from core.labels.table import Label
from core.labels.writing import format_for, write_table
from core.recipes.activity.home import Home
from core.recipes.activity.predicting import load_student
from core.recipes.activity.student import Student
from core.training.windows import chosen, parts_of, views_of
from core.workspace.runs import Run

BLOCKS_A_SECOND = 20


def follow(
    student: Student, channels: Mapping[str, int], blocks: Iterable[np.ndarray]
) -> Iterator[Label]:
    """An activity as each second ends, from it and the nine before.

    Blocks are of (samples, channels), at the student's rate, with the nodes' channels in order.
    """
    spectrum, rate = student.spectrum, student.frame_rate
    views, parts = views_of(channels, student.nodes, student.kind), parts_of(spectrum, student.kind)
    # Each node's parts, without those that pair its last microphone with the next node's first.
    ends = [spectrum.shape(end)[0] for end in accumulate(channels.values())]
    rows = {
        x: slice(end - spectrum.shape(channels[x])[0], end)
        for x, end in zip(channels, ends, strict=True)
    }
    frames: np.ndarray = np.zeros((0, ends[-1], spectrum.bands), spectrum.dtype)
    second = dropped = 0
    for block in student.spectrum.stream(blocks):
        frames = np.concatenate([frames, block])
        while dropped + len(frames) >= (second + 1) * rate:
            second += 1
            first = max(0, second - CLIP_SECONDS) * rate
            frames, dropped = frames[first - dropped :], first
            window = frames[: second * rate - first]
            arrays = [
                np.stack(
                    [
                        chosen(window[:, rows[x]], view.microphone, spectrum, parts)
                        for x in view.nodes
                    ],
                    1,
                )
                for view in views
            ]
            found, score = student.decide(student.hear(arrays, views, forwards=True).mean(axis=0))
            yield Label("stream", second - 1, second, student.classes[found], score=score)


def follow_input(run: Run, out: Path, report: Callable[[Label], object]) -> dict[str, Any]:
    """Standard input, until it ends or Ctrl+C is pressed."""
    to = format_for(out, None)
    student, labels = load_student(run), []
    channels = {each.node: each.channels for each in Home(run).all_recordings}
    channels = {node: channels[node] for node in student.nodes}
    try:
        file = soundfile.SoundFile(sys.stdin.fileno(), closefd=False)
    except soundfile.LibsndfileError as error:
        raise EarmarkError("Standard input is not a WAV stream.") from error
    if len(channels) == 1 or student.kind == "single-channel":
        channels = {student.nodes[0]: file.channels}
    if sum(channels.values()) != file.channels:
        order = ", ".join(f"{count} of {node}" for node, count in channels.items())
        raise EarmarkError(
            f"The stream has {file.channels} channels, and the model needs {order}, in that order."
        )
    blocks = blocks_of(file, student.spectrum.rate, file.samplerate // BLOCKS_A_SECOND, mono=False)
    with file, suppress(KeyboardInterrupt):
        for label in follow(student, channels, blocks):
            labels.append(label)
            report(label)
    write_table(
        out, Table(out, to, events := merged(labels), {"stream": None}, has_scores=True), to
    )
    return {"events": len(events), "seconds": len(labels)}
