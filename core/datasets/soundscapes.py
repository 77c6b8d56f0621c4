"""Mix example sounds into clips whose labels hold by construction."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy import signal

from core.labels.table import Label

# Gives one example at the mixer's rate, trimmed to where it sounds.
Source = Callable[[np.random.Generator], np.ndarray]
BACKGROUND_DB = -42


@dataclass(frozen=True)
class Scene:
    """Where the sounds are heard. A pair is a range to draw from."""

    background: Source
    level_db: tuple[float, float]  # of events, above the background
    reverberation: tuple[float, float] | None = None  # seconds to die away by 60 dB
    band: tuple[float, float] | None = None  # the microphone's limits, in hertz


def at_level(samples: np.ndarray, decibels: float) -> np.ndarray:
    return samples * 10 ** (decibels / 20) / (np.sqrt(np.mean(samples**2)) + 1e-9)


def room_response(seconds: float, rate: int, rng: np.random.Generator) -> np.ndarray:
    time = np.arange(round(seconds * rate)) / rate
    response = rng.standard_normal(len(time)) * 10 ** (-3 * time / seconds)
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
    samples, events = np.zeros(length), []
    count = min(int(rng.integers(1, 4)), len(sounds))
    for name in rng.choice(list(sounds), count, replace=False).tolist():
        sound = at_level(sounds[name](rng)[:length], BACKGROUND_DB + rng.uniform(*scene.level_db))
        start = int(rng.integers(length - len(sound) + 1))
        samples[start : start + len(sound)] += sound
        events.append(Label(timeline, start / rate, (start + len(sound)) / rate, name))
    if scene.reverberation:
        response = room_response(rng.uniform(*scene.reverberation), rate, rng)
        samples = signal.oaconvolve(samples, response)[:length]
    samples += at_level(np.resize(scene.background(rng), length), BACKGROUND_DB)
    if scene.band:
        microphone = signal.butter(2, scene.band, "bandpass", fs=rate, output="sos")
        samples = signal.sosfilt(microphone, samples)
    return samples / max(1, np.abs(samples).max() / 0.99), events
