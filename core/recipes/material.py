"""What a worker learns from: features, targets, and the batches that are drawn from them."""

from collections.abc import Mapping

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
from core.training.device import room_on
from core.training.loop import Draw, Schedule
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


def sampler_for(
    model: Listener, config: Config, features: Features, targets: Labels, bare: bool = True
) -> ClipSampler:
    frames = model.clip_frames, model.frame_seconds, model.stride
    sampler = ClipSampler(model.classes, *frames, config.roll, config.stretch)
    for recording, cached in features.items():
        sampler.add(recording, cached, targets.get(recording.path, []), bare)
    return sampler


def ready_to_train(model: Listener, config: Config, sampler: ClipSampler) -> Draw:
    """Fit the model's levels to the training clips, and return what draws its batches."""
    shares = {name: getattr(config, f"{name}_share") for name in STREAMS}
    sampler.keep_on(device := model.levels.mean.device, room_on(device))
    sample = sampler.draw(sampler.counts(shares, 200), np.random.default_rng(config.seed))
    model.levels.fit(sample.power)
    model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    counts = sampler.counts(shares, config.batch_size)
    rows = Rows.of(counts)

    def in_rooms(rng: np.random.Generator) -> Batch:
        batch, dry = sampler.draw(counts, rng), rows.synthetic
        if config.room_chance and dry.stop:
            hop_seconds = config.hop / config.rate
            batch.power[dry] = reverberate(batch.power[dry], config.room_chance, hop_seconds)
        return batch

    def draw(rng: np.random.Generator) -> tuple[Batch, Rows, Inputs]:
        batch = in_rooms(rng)
        if config.mix_chance:
            other = in_rooms(rng)
            if config.mix_across:
                order = torch.randperm(len(other.power), device=device)
                other = Batch(*(part[order] for part in other))
            batch = add_clips(batch, other, config.mix_chance)
        student = teacher = clean = model.levels(power := batch.power)
        if config.filter_db or config.band_shift or config.warp:
            student = model.levels(colour(power, config.filter_db, config.band_shift, config.warp))
        if config.teacher_noise:
            teacher = model.levels(add_noise(power, config.teacher_noise))
        return batch, rows, Inputs(student, teacher, clean)

    return draw


def schedule_for(config: Basics, rounds: int = 1) -> Schedule:
    names = {"steps", "seed", "learning_rate", "ramp_up", "rate_drop", "weight_decay"}
    settings = config.model_dump(include=names | {"gradient_clip"})
    return Schedule(kind=config.schedule, rounds=rounds, **settings)


def unsettled(features: Features, targets: Labels, classes: list[str]) -> Features:
    """The recordings of which a model's labels could say something new."""
    labels = {each: targets.get(each.path, []) for each in features}
    return {each: features[each] for each in features if not is_settled(labels[each], classes)}


def is_settled(labels: list[Label], classes: list[str], by_tags: bool = False) -> bool:
    """Whether imported truth speaks for every class, which leaves a model nothing to guess."""
    # A correction may lie over all of a class's truth.
    truth = {x.name for x in labels if x.kind == "truth" and (by_tags or not x.is_tag)}
    return bool(truth) and truth | {x.name for x in labels if x.kind == "corrections"} >= {*classes}
