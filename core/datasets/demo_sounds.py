"""The demo's sounds, synthesised so that it needs no download."""

import numpy as np
from numpy.random import Generator
from scipy import signal

from core.datasets.soundscapes import whole

RATE = 16_000


def clock(rng: Generator, shortest: float, longest: float) -> np.ndarray:
    return np.arange(round(rng.uniform(shortest, longest) * RATE)) / RATE


def tone(hertz: np.ndarray, harmonics: int = 1) -> np.ndarray:
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    orders = np.arange(1, harmonics + 1)[:, None]
    return (np.sin(orders * phase) / orders).sum(axis=0)


def faded(samples: np.ndarray) -> np.ndarray:
    return samples * signal.windows.tukey(len(samples), 0.03 * RATE / len(samples))


def noise(rng: Generator, length: int, low: float, high: float) -> np.ndarray:
    band = signal.butter(1, [low, high], "bandpass", fs=RATE)
    return signal.lfilter(*band, rng.standard_normal(length))


def alarm(rng: Generator) -> np.ndarray:
    beats = rng.uniform(4, 8)
    time = np.arange(round((rng.integers(5, 12) + 0.6) / beats * RATE)) / RATE
    return faded(tone(np.full(len(time), rng.uniform(900, 2400)), 3) * (time * beats % 1 < 0.6))


def bird(rng: Generator) -> np.ndarray:
    time = clock(rng, 0.5, 1.6)
    note = time * rng.uniform(9, 16) % 1
    pitch = rng.uniform(2200, 3400) + rng.choice([-1, 1]) * rng.uniform(400, 1000) * note
    return faded(tone(pitch) * (0.3 + np.sin(np.pi * note)))


def cat(rng: Generator) -> np.ndarray:
    time = clock(rng, 0.6, 1.5)
    arch = np.sin(np.pi * (time / time[-1]) ** 0.7)
    return faded(tone(rng.uniform(380, 620) * (1 + rng.uniform(0.2, 0.5) * arch), 7) * (0.4 + arch))


def bell(rng: Generator) -> np.ndarray:
    time = clock(rng, 0.8, 1.8)
    partials = rng.uniform(500, 900) * np.array([[1], [2.76], [5.4]])
    return faded(np.sin(2 * np.pi * partials * time).sum(axis=0) * np.exp(-time / time[-1]))


def motor(rng: Generator) -> np.ndarray:
    time = clock(rng, 1.5, 4)
    speed = rng.uniform(90, 220) * (1 - 0.3 * np.exp(-4 * time))
    return faded(tone(speed, 12) + rng.uniform(0.3, 1.5) * noise(rng, len(time), 300, 3000))


def water(rng: Generator) -> np.ndarray:
    length = len(clock(rng, 1.5, 4))
    splashes = np.abs(noise(rng, length, 5, 40))
    hiss = noise(rng, length, rng.uniform(500, 1500), rng.uniform(3000, 7000))
    return faded(hiss * (1 + splashes / splashes.mean()))


def studio_hiss(rng: Generator) -> np.ndarray:
    return rng.standard_normal(4 * RATE)


def room_tone(rng: Generator) -> np.ndarray:
    hum = tone(np.full(10 * RATE, rng.choice([50, 100])), 4)
    return noise(rng, len(hum), 40, rng.uniform(300, 1500)) + rng.uniform(0, 0.3) * hum


SOUNDS = {x.__name__.capitalize(): whole(x) for x in (alarm, bell, bird, cat, motor, water)}
