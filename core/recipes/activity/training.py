"""Train an FBCRNN on tagged clips: a student, an oracle or a tagger."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import update_bn

from core.audio.clips import CLIP_SECONDS, Clip
from core.recipes.activity.config import FbcrnnConfig
from core.recipes.activity.recogniser import Recogniser
from core.recipes.material import schedule_for
from core.recipes.outputs import CHECKPOINT, WEIGHTS
from core.training import array_augment as augment
from core.training.batches import Batch, Rows
from core.training.checkpoint import save_tensors
from core.training.device import sent
from core.training.forward_backward import ForwardBackward, WeightAverage
from core.training.loop import fit
from core.training.objective import Inputs
from core.training.windows import Microphones, View, frame_order
from core.workspace.runs import Run

STATISTICS_BATCHES = 20


class Batches:
    """Draws clips, with the rare classes repeated, and augments them."""

    def __init__(
        self,
        model: Recogniser,
        config: FbcrnnConfig,
        microphones: Microphones,
        clips: Sequence[Clip],
        tags: np.ndarray,
        repeats: np.ndarray,
    ) -> None:
        self.model, self.config, self.microphones = model, config, microphones
        self.clips, self.tags, self.shares = clips, tags, repeats.cumsum() / repeats.sum()

    def plain(self, rng: np.random.Generator) -> tuple[Tensor, Tensor, list[View]]:
        config, length = self.config, CLIP_SECONDS * self.model.frame_rate
        chosen = self.shares.searchsorted(rng.random(config.batch_size))
        picks = rng.random(config.batch_size).repeat(augment.GROUP)
        arrays, views = [], []
        for index, pick in zip(chosen, picks, strict=False):
            own = self.microphones.views(self.clips[index])
            views.append(own[int(pick * len(own))])
            spectra = self.microphones.read(self.clips[index], views[-1])
            arrays.append(
                spectra[frame_order(len(spectra), length, config.roll, config.time_warp, rng)]
            )
        heard = self.model.spectra(arrays)
        return heard, sent(self.tags[chosen], heard.device).float(), views

    def __call__(self, rng: np.random.Generator) -> tuple[Batch, Rows, Inputs]:
        config, model = self.config, self.model
        spectra, tags, views = self.plain(rng)
        if config.gain:
            spectra = augment.scale(spectra, config.gain)
        if config.mix_chance:
            spectra, tags = augment.mix(spectra, tags, config.mix_chance)
        if config.band_warp:
            spectra = augment.warp_bands(spectra, config.band_warp)
        if config.node_dropout and spectra.shape[2] > 1:
            spectra = augment.drop_nodes(spectra, config.node_dropout)
        planes = model.planes(spectra)
        for axis, most in ((2, config.time_mask), (3, config.band_mask)):
            planes = augment.mask(planes, axis, most) if most else planes
        planes = model.with_nodes(planes, views)
        if rng.random() < config.second_chance:  # each second by itself, as in the 1 s test
            planes = planes.unflatten(2, (CLIP_SECONDS, -1)).transpose(1, 2).flatten(0, 1)
            tags = tags.repeat_interleave(CLIP_SECONDS, 0)
        return Batch(planes, planes.new_empty(0), tags), Rows.of({}), Inputs(planes, planes, planes)


def train(
    place: Run,
    model: Recogniser,
    config: FbcrnnConfig,
    draw: Batches,
    report: Callable[[int], object],
) -> Recogniser:
    """Fit the model, from the checkpoint in `place` on, and leave its averaged weights there."""
    rng = np.random.default_rng(config.seed)
    model.planes.fit(torch.cat([draw.plain(rng)[0][:, ::10] for _ in range(STATISTICS_BATCHES)]))
    every = max(1, round(config.average_every * config.steps))
    mean = WeightAverage(model, range(config.steps, 0, -every)[: config.averaged])
    objectives = [ForwardBackward(config.end_weight), mean]
    for done, losses in fit(
        model, objectives, draw, schedule_for(config), place.folder / CHECKPOINT
    ):
        place.log_losses(done, losses)
        report(done)
    result = cast(Recogniser, mean.average.module)
    torch.manual_seed(config.seed)
    with torch.no_grad():  # averaged weights have no batch statistics of their own
        update_bn((draw(rng)[2].student for _ in range(STATISTICS_BATCHES)), result)
    save_tensors(place.folder / WEIGHTS, result.state_dict())
    (place.folder / CHECKPOINT).unlink()
    return result
