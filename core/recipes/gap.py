"""A run's map of real and synthetic clips."""

from collections.abc import Mapping

import numpy as np
import torch

from core.audio.cache import CachedFeatures
from core.audio.recording import Recording
from core.evaluation.domain_gap import FEWEST_CLIPS, project, silhouette
from core.models.crnn import TIME_STRIDE
from core.recipes.detector import WINDOWS_AT_ONCE, Detector
from core.training.checkpoint import save_tensors
from core.workspace.runs import Run

CLIPS_PER_DOMAIN = 400


def choose_clips(
    features: Mapping[Recording, CachedFeatures], frames: int
) -> list[tuple[Recording, int]]:
    """Equally many clips of each domain that has enough, and the same ones for every run."""
    domains: dict[str, list[tuple[Recording, int]]] = {"real": [], "synthetic": []}
    for recording, cached in features.items():
        firsts = range(0, max(1, cached.frames // TIME_STRIDE - frames + 1), frames)
        domains[recording.domain] += [(recording, first) for first in firsts]
    pools = [clips for clips in domains.values() if len(clips) >= FEWEST_CLIPS]
    count = min([CLIPS_PER_DOMAIN, *map(len, pools)])
    rng = np.random.default_rng(0)
    return [clips[index] for clips in pools for index in rng.permutation(len(clips))[:count]]


def measure_gap(
    run: Run, detector: Detector, features: Mapping[Recording, CachedFeatures]
) -> dict[str, float]:
    """Write the map into the run, and return its silhouettes if it has both domains."""
    clips = choose_clips(features, detector.clip_frames)
    if not clips:
        run.write("map", [])
        return {}
    windows = [(features[recording], first) for recording, first in clips]
    embeddings = torch.cat(
        [
            detector.hear(windows[start : start + WINDOWS_AT_ONCE]).hidden.mean(1).cpu()
            for start in range(0, len(windows), WINDOWS_AT_ONCE)
        ]
    )
    save_tensors(run.folder / "embeddings.safetensors", {"embeddings": embeddings})
    points = project(embeddings.numpy())
    seconds = detector.frame_seconds
    run.write(
        "map",
        [
            {"path": each.path, "onset": first * seconds, "domain": each.domain, "x": x, "y": y}
            for (each, first), (x, y) in zip(clips, points.tolist(), strict=True)
        ],
    )
    is_real = np.array([recording.domain == "real" for recording, _ in clips])
    if is_real.all() or not is_real.any():
        return {}
    return {
        "silhouette": silhouette(points, is_real),
        "silhouette_raw": silhouette(embeddings.numpy(), is_real),
    }
