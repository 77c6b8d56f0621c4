"""A clip as the browser hears and sees it."""

import io
from functools import cache

import numpy as np
import soundfile
from PIL import Image

from core.audio.clips import Clip
from core.audio.decode import excerpt
from core.audio.features import MelSpectrum
from core.audio.recording import Recording, by_node
from core.errors import EarmarkError
from core.labels.activities import is_clock
from core.workspace.datasets import Dataset

RANGE_DB = 65


def playback_rate(rate: int) -> int:
    return min(max(rate, 8000), 48_000)


def clip_samples(
    dataset: Dataset, clip: Clip, node: str | None = None, channel: int | None = None
) -> tuple[np.ndarray, int]:
    """The samples and their rate. On a clock they are of one node: by default, of the one that
    heard most of the clip."""
    if not is_clock(clip.timeline):
        rate = playback_rate(dataset.recording(clip.timeline).rate)
        return excerpt(dataset.root / clip.timeline, *clip[1:], rate, channel), rate
    recordings = recordings_of(dataset, clip, node)
    rate = playback_rate(recordings[0].rate)
    samples = np.zeros(round((clip.offset - clip.onset) * rate), np.float32)
    for each in recordings:
        onset, first = (
            max(0, clip.onset - each.start),
            max(0, round((each.start - clip.onset) * rate)),
        )
        piece = excerpt(dataset.root / each.path, onset, clip.offset - each.start, rate, channel)
        samples[first : first + len(piece)] = piece[: len(samples) - first]
    return samples, rate


def recordings_of(dataset: Dataset, clip: Clip, node: str | None = None) -> list[Recording]:
    def heard(own: list[Recording]) -> int:
        return round(sum(min(x.end, clip.offset) - max(x.start, clip.onset) for x in own))

    nodes = by_node([x for x in dataset.recordings_during(clip) if node in (None, x.node)])
    if not nodes:
        raise EarmarkError(f"{node or 'No node'} was {'not ' * bool(node)}recording then.")
    return max(nodes.values(), key=heard)


def sound(samples: np.ndarray, rate: int) -> bytes:
    """A WAV file, raised by up to 30 dB, since field recordings are often too quiet to judge."""
    file = io.BytesIO()
    gain = 0.7 / max(np.abs(samples).max(initial=0), 0.022)
    soundfile.write(file, samples * gain, rate, format="WAV")
    return file.getvalue()


@cache
def spectrum(rate: int) -> MelSpectrum:
    return MelSpectrum(rate, window=1024 if rate <= 24_000 else 2048, hop=rate // 125, bands=160)


def frequency_ticks(dataset: Dataset, clip: Clip) -> list[tuple[int, float]]:
    """Round frequencies, and their height in the picture as a share."""
    own = (
        recordings_of(dataset, clip)[0]
        if is_clock(clip.timeline)
        else dataset.recording(clip.timeline)
    )
    centres = spectrum(playback_rate(own.rate)).edges[1:-1]
    heights = (np.arange(len(centres)) + 0.5) / len(centres)
    return [
        (hertz, float(np.interp(hertz, centres, heights)))
        for hertz in (500, 1000, 2000, 4000, 8000, 16_000)
        if hertz < centres[-4]
    ]


def picture(samples: np.ndarray, rate: int) -> bytes:
    """A mel spectrogram as a grey PNG, which the editor colours."""
    mel = spectrum(rate)
    power = np.concatenate(list(mel.stream([samples if len(samples) else np.zeros(1, "float32")])))
    level = 10 * np.log10(power / mel.filters.sum(axis=1) + 1e-10)
    floor = max(level.max() - RANGE_DB, np.quantile(level, 0.1))
    grey = np.clip((level - floor) / max(level.max() - floor, 30), 0, 1) * 255
    file = io.BytesIO()
    Image.fromarray(grey.T[::-1].astype(np.uint8)).save(file, "PNG", compress_level=1)
    return file.getvalue()
