"""Train a sound event detector, label the training audio with it, and measure it."""

from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch

from core import __version__
from core.audio.cache import CachedFeatures, cached_features
from core.audio.decode import AudioError
from core.audio.recording import Recording
from core.errors import EarmarkError
from core.evaluation.report import report
from core.labels.table import Label, by_timeline, digest
from core.progress import Progress
from core.recipes.config import EventsConfig
from core.recipes.detector import WEIGHTS, Detector
from core.recipes.gap import measure_gap
from core.training.augment import add_clips, colour, reverberate
from core.training.batches import Batch, ClipSampler
from core.training.checkpoint import save_tensors
from core.training.device import choose_device, use_threads
from core.training.loop import Schedule, fit
from core.training.mean_teacher import MeanTeacher
from core.training.objective import Supervised
from core.workspace.runs import TRAINING, Run

Features = Mapping[Recording, CachedFeatures]


def run_events(run: Run, progress: Progress) -> None:
    config, manifest = EventsConfig(**run.read("config")), run.read("manifest")
    device = choose_device(config.device)
    use_threads(config.threads)
    torch.manual_seed(config.seed)
    detector = Detector(config, manifest["classes"]).to(device)
    features, skipped = load_features(run, detector, progress)
    training = {each: cached for each, cached in features.items() if each.split == "train"}
    validation = {each: cached for each, cached in features.items() if each.split == "validation"}
    targets = by_timeline(run.read_labels("targets"))
    if not any(recording.path in targets for recording in training):
        raise EarmarkError(f"None of the labelled recordings in {manifest['root']} can be read.")

    detector = train(run, config, detector, training, targets, progress)
    save_tensors(run.folder / WEIGHTS, detector.state_dict())

    untimed = {
        each: cached
        for each, cached in training.items()
        if not is_timed(targets.get(each.path, []), detector.classes)
    }
    run.write_labels("pseudo_labels", label(detector, untimed, "Labelling", progress))
    estimate = label(detector, validation, "Scoring", progress)
    run.write_labels("estimate", estimate)
    readable = {recording.path for recording in validation}
    truth = [x for x in run.read_labels("truth") if x.timeline in readable and not x.is_tag]
    scores: dict[str, Any] = report(truth, estimate) if truth else {"metrics": {}}
    progress("Mapping the domain gap", 0, 1)
    scores["metrics"] |= measure_gap(run, detector, training)
    facts = {
        "labelled": len(untimed),
        "validated": len({label.timeline for label in truth}),
        "truth": digest(truth),
        "skipped": skipped,
        "device": str(device),
        "versions": {"earmark": __version__} | {name: version(name) for name in ("torch", "numpy")},
    }
    run.write("results", scores | facts)
    (run.folder / "checkpoint.safetensors").unlink()


def load_features(
    run: Run, detector: Detector, progress: Progress
) -> tuple[Features, list[dict[str, str]]]:
    root, cache = (Path(run.read("manifest")[key]) for key in ("root", "cache"))
    recordings = [Recording(**row) for row in run.read("recordings")]
    features, skipped = {}, []
    for index, recording in enumerate(recordings):
        progress("Computing features", index, len(recordings))
        try:
            features[recording] = cached_features(root / recording.path, detector.spectrum, cache)
        except AudioError as error:
            skipped.append({"file": recording.path, "reason": error.reason})
    return features, skipped


def train(
    run: Run,
    config: EventsConfig,
    student: Detector,
    features: Features,
    targets: Mapping[str, list[Label]],
    progress: Progress,
) -> Detector:
    """Fit the student, and return its mean teacher."""
    device = student.levels.mean.device
    sampler = ClipSampler(student.classes, student.clip_frames, student.frame_seconds)
    for recording, cached in features.items():
        sampler.add(recording, cached, targets.get(recording.path, []))
    shares = {
        "synthetic": config.synthetic_share,
        "timed": config.timed_share,
        "tagged": config.tagged_share,
        "unlabelled": config.unlabelled_share,
    }
    counts = sampler.counts(shares, config.batch_size)
    dry = counts.get("synthetic", 0)  # the first rows of each batch

    def draw(rng: np.random.Generator) -> Batch:
        one, other = (Batch(*(x.to(device) for x in sampler.draw(counts, rng))) for _ in range(2))
        batch = add_clips(one, other, config.mix_chance)
        if dry:
            hop_seconds = config.hop / config.rate
            batch.power[:dry] = reverberate(batch.power[:dry], config.room_chance, hop_seconds)
        return batch

    sample = sampler.draw(sampler.counts(shares, 200), np.random.default_rng(config.seed))
    student.levels.fit(sample.power)
    student.network.convolutions.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    mean_teacher = MeanTeacher(
        student, config.consistency_weight, config.ramp_up, config.teacher_decay
    )
    progress(TRAINING, 0, config.steps)
    for done, losses in fit(
        student,
        [Supervised(config.frame_weight, config.tag_weight), mean_teacher],
        draw,
        partial(colour, filter_db=config.filter_db, band_shift=config.band_shift),
        Schedule(config.steps, config.learning_rate, config.weight_decay, config.seed),
        run.folder / "checkpoint.safetensors",
    ):
        run.log_losses(done, losses)
        progress(TRAINING, done, config.steps)
    return cast(Detector, mean_teacher.teacher)


def is_timed(labels: list[Label], classes: list[str]) -> bool:
    """Whether imported truth says when every class sounds, which leaves nothing to guess."""
    # A correction may lie over all of a class's truth.
    truth = {label.name for label in labels if label.kind == "truth" and not label.is_tag}
    return bool(truth) and truth | {x.name for x in labels if x.kind == "corrections"} >= {*classes}


def label(detector: Detector, features: Features, stage: str, progress: Progress) -> list[Label]:
    labels = []
    scores = detector.scores(list(features.values()))
    for index, recording in enumerate(features):
        progress(stage, index, len(features))
        labels += detector.decoder.labels(recording.path, next(scores), recording.seconds)
    return labels
