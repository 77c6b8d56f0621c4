"""A small simulated dataset in DESED's layout, and a first run on it."""

from pathlib import Path

import numpy as np
import soundfile

from core.datasets.demo_sounds import RATE, SOUNDS, room_tone, studio_hiss
from core.datasets.importing import import_dataset
from core.datasets.soundscapes import Scene, mix
from core.errors import EarmarkError
from core.files import atomic
from core.labels.dcase import write_events, write_tags
from core.labels.text import write_rows
from core.progress import Progress, silent
from core.recipes.config import load_config
from core.recipes.prepare import prepare_run
from core.workspace.datasets import find_dataset, open_dataset
from core.workspace.runs import Run
from core.workspace.store import Workspace

NAME = "demo"
STEPS = 300
STUDIO = Scene(studio_hiss, level_db=(12, 28))
# The gap: this home echoes, hums, is heard through a narrow microphone, and its sounds are faint.
HOME = Scene(room_tone, level_db=(-9, 9), reverberation=(0.3, 0.8), band=(150, 3800))
# Folder, table, scene and number of clips.
PARTS = [
    ("train/synthetic", "train/synthetic", STUDIO, 150),
    ("train/weak", "train/weak", HOME, 30),
    ("train/unlabel_in_domain", "train/unlabel_in_domain", HOME, 120),
    ("validation", "validation/validation", HOME, 60),
]


def render_demo(root: Path, progress: Progress = silent, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    done, total = 0, sum(part[-1] for part in PARTS)
    for folder, table, scene, count in PARTS:
        names, events = [f"clip_{done + index:03d}.wav" for index in range(count)], []
        for name in names:
            progress("Simulating recordings", done, total)
            samples, labels = mix(name, SOUNDS, scene, 10, RATE, rng)
            with atomic(root / "audio" / folder / name) as draft:
                soundfile.write(draft, samples, RATE)
            events += labels
            done += 1
        path = root / "metadata" / f"{table}.tsv"
        if "weak" in folder:
            write_tags(path, events)
        elif "unlabel" in folder:
            write_rows(path, [[name] for name in ["filename", *names]], spreadsheet=False)
        else:
            write_events(path, events, [])


def prepare_demo(workspace: Workspace, progress: Progress = silent) -> Run:
    root = workspace.folder / NAME
    dataset = find_dataset(workspace, NAME)
    if dataset and not dataset.simulated:
        raise EarmarkError(f"The workspace already has a dataset of yours named {NAME}.")
    if not dataset or not root.is_dir():
        render_demo(root, progress)
        import_dataset(workspace, root, NAME, simulated=True, progress=progress)
    return prepare_run(open_dataset(workspace, NAME), load_config("fast", {"steps": STEPS}))
