"""What a worker learns from: features, targets, and the batches that are drawn from them."""

from collections.abc import Callable, Mapping

import numpy as np
import torch

from core.errors import EarmarkError
from core.labels.layers import stack
from core.labels.table import Label, by_timeline
from core.recipes.caching import Features
from core.recipes.config import Basics, Config
from core.recipes.detector import Listener
from core.recipes.outputs import check_finished
from core.training.augment import add_clips, add_noise, colour, reverberate
from core.training.batches import STREAMS, Batch, ClipSampler, Rows
from core.training.loop import Schedule
from core.training.objective import Inputs
from core.workspace.runs import Run

Labels = Mapping[str, list[Label]]  # by timeline


def in_split(features: Features, split: str) -> Features:
    return {each: cached for each, cached in features.items() if each.split == split}


def load_targets(run: Run, features: Features) -> Labels:
    """The frozen targets. A tagger that was launched with this run adds its tags below them."""
    if tagger := run.awaited:
        check_finished(tagger)
        layers = run.read_labels("given"), tagger.read_labels("pseudo_labels")
        run.write_labels("targets", stack(layers))
    targets = by_timeline(run.read_labels("targets"))
    if not any(recording.path in targets for recording in features):
        root = run.read("manifest")["root"]
        raise EarmarkError(f"None of the labelled recordings in {root} can be read.")
    return targets


def sampler_for(model: Listener, features: Features, targets: Labels, roll: bool) -> ClipSampler:
    sampler = ClipSampler(model.classes, model.clip_frames, model.frame_seconds, roll)
    for recording, cached in features.items():
        sampler.add(recording, cached, targets.get(recording.path, []))
    return sampler


def ready_to_train(
    model: Listener, config: Config, sampler: ClipSampler
) -> Callable[[np.random.Generator], tuple[Batch, Rows, Inputs]]:
    """Fit the model's levels to the training clips, and return what draws its batches."""
    shares = {name: getattr(config, f"{name}_share") for name in STREAMS}
    sample = sampler.draw(sampler.counts(shares, 200), np.random.default_rng(config.seed))
    model.levels.fit(sample.power)
    model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    counts, device = sampler.counts(shares, config.batch_size), model.levels.mean.device
    rows = Rows.of(counts)

    def plain(rng: np.random.Generator) -> Batch:
        return Batch(*(part.to(device) for part in sampler.draw(counts, rng)))

    def draw(rng: np.random.Generator) -> tuple[Batch, Rows, Inputs]:
        batch = plain(rng)
        if config.mix_chance:
            batch = add_clips(batch, plain(rng), config.mix_chance)
        power, dry = batch.power, rows.synthetic
        if config.room_chance and dry.stop:
            power[dry] = reverberate(power[dry], config.room_chance, config.hop / config.rate)
        student = teacher = clean = model.levels(power)
        if config.filter_db or config.band_shift:
            student = model.levels(colour(power, config.filter_db, config.band_shift))
        if config.teacher_noise:
            teacher = model.levels(add_noise(power, config.teacher_noise))
        return batch, rows, Inputs(student, teacher, clean)

    return draw


def schedule_for(config: Basics) -> Schedule:
    names = {"steps", "seed", "learning_rate", "ramp_up", "rate_drop", "weight_decay"}
    return Schedule(kind=config.schedule, **config.model_dump(include=names | {"gradient_clip"}))


def is_settled(labels: list[Label], classes: list[str], by_tags: bool = False) -> bool:
    """Whether imported truth speaks for every class, which leaves a model nothing to guess."""
    # A correction may lie over all of a class's truth.
    truth = {x.name for x in labels if x.kind == "truth" and (by_tags or not x.is_tag)}
    return bool(truth) and truth | {x.name for x in labels if x.kind == "corrections"} >= {*classes}
