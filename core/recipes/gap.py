"""A run's map of real and synthetic clips."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.audio.clips import Clip, clips_of
from core.audio.recording import Recording
from core.evaluation.domain_gap import FEWEST_CLIPS, compact, gap, has_both, probe, silhouette, tsne
from core.labels.table import Label, by_timeline, crop
from core.recipes.config import EventsConfig
from core.recipes.detector import Detector
from core.recipes.material import Features
from core.recipes.outputs import write_arrays
from core.workspace.runs import Run


def choose_clips(recordings: Sequence[Recording], most: int) -> list[tuple[Recording, Clip]]:
    """Equally many clips of each domain that has enough, and the same ones for every run.

    Real clips are validation clips where there are enough, since those have a truth to colour by.
    """

    def pool(domain: str, split: str) -> list[tuple[Recording, Clip]]:
        some = [each for each in recordings if (each.domain, each.split) == (domain, split)]
        clips = [(each, clip) for each in some for clip in clips_of(each)]
        return clips if len(clips) >= FEWEST_CLIPS else []

    real = pool("real", "validation") or pool("real", "train")
    pools = [clips for clips in (real, pool("synthetic", "train")) if clips]
    count, rng = min([most, *map(len, pools)]), np.random.default_rng(0)
    return [clips[index] for clips in pools for index in rng.permutation(len(clips))[:count]]


def sounds_in(labels: Sequence[Label], clip: Clip) -> list[str]:
    """The classes that are present, the longest first."""
    present = [label for label in crop(labels, clip.onset, clip.offset) if label.present]
    return list(dict.fromkeys(x.name for x in sorted(present, key=lambda x: x.onset - x.offset)))


def measure_gap(
    run: Run, config: EventsConfig, detector: Detector, features: Features, given: Sequence[Label]
) -> dict[str, Any]:
    """Write the map into the run, and return its measures if it has both domains."""
    clips, known = choose_clips(list(features), config.gap_clips), by_timeline(given)
    heard = detector.hear(
        (features[each], round(clip.onset / detector.frame_seconds)) for each, clip in clips
    )
    points, means, vectors = [], [], []
    for (recording, clip), (frames, _, hidden) in zip(clips, heard, strict=True):
        found = detector.decoder.events(clip.timeline, frames, clip.offset - clip.onset)
        labels = crop(known.get(clip.timeline, []), clip.onset, clip.offset)
        points.append(
            clip._asdict()
            | {"domain": recording.domain, "true": sounds_in(labels, clip) if labels else None}
            | {"found": sorted({label.name for label in found})}
        )
        means.append(hidden.mean(axis=0))
        vectors.append(hidden.ravel() if config.gap_frames == "all" else means[-1])
    run.write("map", points)
    if not points:
        return {}
    embeddings = compact(np.array(vectors))
    plane = tsne(embeddings)
    write_arrays(run, "embeddings", {"embeddings": embeddings})
    run.write("tsne", plane.round(3).tolist())

    is_real = np.array([recording.domain == "real" for recording, _ in clips])
    if not has_both(is_real):
        return {}
    guesses = probe(np.array(means), is_real, [clip.timeline for _, clip in clips])
    classes: dict[str, dict[str, float]] = {"silhouette_raw": {}, "domain_accuracy": {}}
    for name in detector.classes:
        holds = np.array([name in (point["true"] or []) for point in points])
        if has_both(is_real[holds]):
            for key, value in gap(embeddings[holds], is_real[holds], guesses[holds]).items():
                classes[key][name] = value
    metrics = {"silhouette": silhouette(plane, is_real)} | gap(embeddings, is_real, guesses)
    return {"metrics": metrics, "classes": classes}
