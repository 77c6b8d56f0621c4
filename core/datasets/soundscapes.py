"""Mix example sounds into clips whose labels hold by construction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import signal

from core.labels.intervals import Intervals
from core.labels.table import Label

BACKGROUND_DB = -42
# A sound lasts while it is within this many decibels of its loudest moment, and over brief pauses.
AUDIBLE_DB, MOMENT_SECONDS, PAUSE_SECONDS, SHORTEST_SECONDS = 25, 0.02, 0.25, 0.2
FADE_SAMPLES = 80
TRIES = 20  # to find a free place
Span = tuple[int, int]  # in samples


class Example(NamedTuple):
    """At the mixer's rate. A dog that barks three times is one example with three spans."""

    samples: np.ndarray
    spans: Sequence[Span]


Draw = Callable[[np.random.Generator], np.ndarray]
Source = Callable[[np.random.Generator], Example]


@dataclass(frozen=True)
class Scene:
    """Where the sounds are heard. A pair is a range to draw from."""

    background: Draw
    level_db: tuple[float, float]  # of events, above the background
    reverberation: tuple[float, float] | None = None  # seconds to die away by 60 dB
    band: tuple[float, float] | None = None  # the microphone's limits, in hertz
    overlap: int = 3  # the most sounds at once
    background_db: float | None = BACKGROUND_DB  # None leaves it as it was recorded


def level_of(samples: np.ndarray) -> float:
    return 10 * np.log10(np.mean(samples**2) + 1e-18)


def at_level(samples: np.ndarray, decibels: float) -> np.ndarray:
    return samples * 10 ** ((decibels - level_of(samples)) / 20)


def whole(draw: Draw) -> Source:
    """For sounds that have no silence in them."""
    return lambda rng: Example(samples := draw(rng), [(0, len(samples))])


def sounding(samples: np.ndarray, rate: float) -> list[Span]:
    step = max(1, round(MOMENT_SECONDS * rate))
    power = np.add.reduceat(samples**2, range(0, len(samples), step))
    pause, spans = round(PAUSE_SECONDS * rate), Intervals()
    for moment in np.flatnonzero(power > power.max() / 10 ** (AUDIBLE_DB / 10)).tolist():
        spans.add(moment * step, (moment + 1) * step + pause)
    ends = ((a, max(b - pause, a + SHORTEST_SECONDS * rate)) for a, b in spans)
    return [(int(first), int(min(end, len(samples)))) for first, end in ends]


def cut_out(samples: np.ndarray, spans: Sequence[Span]) -> Example:
    """With silence between its spans, and none around them."""
    start = spans[0][0]
    kept = np.zeros(spans[-1][1] - start, np.float32)
    for first, end in spans:
        fade = signal.windows.tukey(end - first, 2 * FADE_SAMPLES / (end - first))
        kept[first - start : end - start] = samples[first:end] * fade
    return Example(kept, [(first - start, end - start) for first, end in spans])


def room_response(seconds: float, rate: int, rng: np.random.Generator) -> np.ndarray:
    time = np.arange(max(2, round(seconds * rate))) / rate
    response = rng.standard_normal(len(time)) * 10 ** (-3 * time / max(seconds, 1e-6))
    response[0] = np.linalg.norm(response)  # the direct sound, as strong as all its echoes
    return response / np.linalg.norm(response)


def mix(
    timeline: str,
    sounds: Mapping[str, Source],
    scene: Scene,
    seconds: float,
    rate: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, list[Label]]:
    length = round(seconds * rate)
    samples, crowd, events = np.zeros(length), np.zeros(length, np.int8), []
    count = min(int(rng.integers(1, 4)), len(sounds))
    for name in rng.choice(list(sounds), count, replace=False).tolist():
        sound, spans = sounds[name](rng)
        sound, spans = sound[:length], [(a, min(b, length)) for a, b in spans if a < length]
        gain = rng.uniform(*scene.level_db) - level_of(
            np.concatenate([sound[a:b] for a, b in spans])
        )
        starts = (int(rng.integers(length - len(sound) + 1)) for _ in range(TRIES))
        start = next((x for x in starts if crowd[x : x + len(sound)].max() < scene.overlap), None)
        if start is not None:
            samples[start : start + len(sound)] += sound * 10 ** (gain / 20)
            crowd[start : start + len(sound)] += 1
            events += [
                Label(timeline, (start + a) / rate, (start + b) / rate, name) for a, b in spans
            ]
    if scene.reverberation:
        response = room_response(rng.uniform(*scene.reverberation), rate, rng)
        samples = signal.oaconvolve(samples, response)[:length]
    background = np.resize(scene.background(rng), length)
    if scene.background_db is not None:
        background = at_level(background, scene.background_db)
    samples = samples * 10 ** (max(level_of(background), -75) / 20) + background
    if scene.band:
        microphone = signal.butter(2, scene.band, "bandpass", fs=rate, output="sos")
        samples = signal.sosfilt(microphone, samples)
    return samples / max(1, np.abs(samples).max() / 0.99), events
