"""The clips that people and taggers take a recording in."""

import math
from typing import NamedTuple

from core.audio.recording import Recording

CLIP_SECONDS = 10
SHORTEST_SECONDS = 1  # a shorter end joins the clip before it


class Clip(NamedTuple):
    timeline: str
    onset: float
    offset: float


def clips_of(recording: Recording) -> list[Clip]:
    count = max(1, math.ceil((recording.seconds - SHORTEST_SECONDS) / CLIP_SECONDS))
    onsets = [float(index * CLIP_SECONDS) for index in range(count)]
    spans = zip(onsets, [*onsets[1:], recording.seconds], strict=True)
    return [Clip(recording.path, *span) for span in spans]


def clip_at(recording: Recording, second: float) -> Clip:
    return [clip for clip in clips_of(recording) if clip.onset <= second][-1]
