"""Simulated audio. The large input is the small one many times over, under other names."""

import os
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from core.recipes.demo import render_demo

COPIES = {"small": 1, "large": 10}  # of an hour of clips, and of 12 minutes of a home
RATE = 16_000


class Inputs(NamedTuple):
    folder: Path
    clips: Path  # in DESED's layout
    long: Path  # all those clips as one file
    home: Path  # four nodes of two microphones, with diary.csv


def multiply(root: Path, copies: int) -> None:
    for file in list(root.rglob("*.wav")):
        for copy in range(1, copies):
            os.link(file, file.with_name(f"{copy}{file.name}"))
    for table in root.rglob("*.tsv"):
        header, *rows = table.read_text().splitlines()
        table.write_text(
            "\n".join([header, *(f"{n or ''}{x}" for n in range(copies) for x in rows)])
        )


def write_home(root: Path, sounds: list[Path], copies: int) -> None:
    """Each activity is one clip, over and over."""
    diary = ["Class;Start time;Stop time"]
    for day, (hour, name) in ((day, x) for day in range(4) for x in enumerate("abc")):
        start = datetime(2024, 3, 1 + day, 9 + hour)
        diary.append(f"{name};{start};{start + timedelta(hours=1)}")
        minute = np.tile(soundfile.read(sounds[hour])[0], 6)
        for node, index in np.ndindex(4, copies):
            (folder := root / f"node{node}").mkdir(parents=True, exist_ok=True)
            file = folder / f"{start + timedelta(minutes=index):%Y%m%d_%H%M%S}.wav"
            soundfile.write(file, np.c_[minute, np.roll(minute, node)], RATE)
    (root / "diary.csv").write_text("\n".join(diary))


def make(folder: Path, copies: int, seed: int) -> Inputs:
    made = Inputs(folder, folder / "clips", folder / "long.wav", folder / "home")
    render_demo(made.clips, seed=seed)
    multiply(made.clips, copies)
    sounds = sorted(made.clips.rglob("*.wav"))
    with soundfile.SoundFile(made.long, "w", RATE, 1) as long:
        for sound in sounds:
            long.write(soundfile.read(sound, dtype="int16")[0])
    write_home(made.home, sounds, copies)
    return made
