"""Audio as the browser hears it, from a recording or from one node of a clock."""

import io
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from core.audio.clips import Clip
from core.audio.decode import excerpts
from core.audio.recording import Recording, by_node
from core.errors import EarmarkError
from core.labels.activities import is_clock
from core.workspace.datasets import Dataset

PLAYABLE_RATES = 8000, 48_000
MOST_GAIN = 32  # 30 dB
MOST_SAMPLES = 30_000_000


class Source(NamedTuple):
    """The recordings that a stretch is heard from, with their starts on its timeline."""

    dataset: Dataset
    recordings: list[Recording]
    channel: int | None

    @property
    def rate(self) -> int:
        return self.recordings[0].rate

    def pieces(self, starts: np.ndarray, count: int) -> np.ndarray:
        """`count` samples from each of these times on. What was not recorded is silent."""
        result = np.zeros((len(starts), count), np.float32)
        for each in self.recordings:
            firsts = np.round((starts - each.start) * self.rate).astype(int)
            rows = np.flatnonzero((firsts > -count) & (firsts < each.seconds * self.rate))
            spans = [(max(0, first), first + count) for first in firsts[rows].tolist()]
            heard = excerpts(self.dataset.files.at(each.path), spans, self.rate, self.channel)
            for row, samples in zip(rows, heard, strict=True):
                late = max(0, -firsts[row])
                result[row, late : late + len(samples)] = samples[: count - late]
        return result


def source_of(
    dataset: Dataset, clip: Clip, node: str | None = None, channel: int | None = None
) -> Source:
    """On a clock, the node is by default the one that heard most of the stretch."""
    if not is_clock(clip.timeline):
        return Source(dataset, [dataset.recording(clip.timeline)._replace(start=0)], channel)

    def heard(own: list[Recording]) -> int:
        return round(sum(min(x.end, clip.offset) - max(x.start, clip.onset) for x in own))

    nodes = by_node(x for x in dataset.recordings_during(clip) if node in (None, x.node))
    if not nodes:
        raise EarmarkError(
            f"{node} was not recording then." if node else "Nothing was recorded then."
        )
    return Source(dataset, max(nodes.values(), key=heard), channel)


def sound(source: Source, clip: Clip, speed: float = 1, raised: bool = True) -> bytes:
    """A WAV file. Slowing it lowers its pitch, which brings ultrasound within hearing. It never
    clips, and is raised because field recordings are often too quiet to judge."""
    count, slowed = max(1, round((clip.offset - clip.onset) * source.rate)), source.rate * speed
    rate = int(np.clip(slowed, *PLAYABLE_RATES))
    if not 0.01 <= speed <= 1 or count * max(1, rate / slowed) > MOST_SAMPLES:
        raise EarmarkError("That is too long, or too slow, to be played at once.")
    samples = source.pieces(np.array([clip.onset]), count)[0]
    samples = samples if rate == slowed else soxr.resample(samples, slowed, rate)
    room = 0.7 / max(np.abs(samples).max(initial=0), 1e-9)
    file = io.BytesIO()
    soundfile.write(file, samples * min(room, MOST_GAIN if raised else 1), rate, format="WAV")
    return file.getvalue()
