"""Shift consistency training (SCT), and the same with the mean teacher (SCMT)."""

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from core.training.mean_teacher import Teacher
from core.training.objective import Objective, Step, disagreement, masked_bce

FRAMES, BANDS = 2, 3  # axes of levels


def roll(values: Tensor, shifts: Tensor, axis: int) -> Tensor:
    """Each clip shifted circularly by its own amount."""
    size, shape = values.shape[axis], [len(values)] + [1] * (values.ndim - 1)
    shape[axis] = size
    sources = (torch.arange(size, device=values.device) - shifts[:, None]) % size
    return values.gather(axis, sources.view(shape).expand_as(values))


def draw_shifts(like: Tensor, most: int) -> Tensor:
    return torch.randint(-most, most + 1, (len(like),), device=like.device)


class ShiftConsistency(Objective):
    """With Rτ a roll in time and Rν one in frequency:

    SCT  = BCE(w(Rν x), z) on tagged clips + BCE(s(Rν x), y) + BCE(s(Rτ x), Rτ y) on timed ones
           + c/2·MSE(s(Rτ x), Rτ stopgrad(s(x)))
    SCMT = SCT + c·Σ (MSE(w(R x), w′(R x̃)) + MSE(s(R x), s′(R x̃))) over R in {Rτ, Rν}
    """

    def __init__(self, teacher: Teacher, frames: int, bands: int, with_teacher: bool) -> None:
        super().__init__()
        self.teacher = teacher
        self.frames = frames
        self.bands = bands
        self.with_teacher = with_teacher

    def losses(self, step: Step) -> dict[str, Tensor]:
        batch, timed, tagged = step.batch, step.rows.timed, step.rows.tagged
        clips = len(batch.tags)
        delays, pitches = draw_shifts(batch.tags, self.frames), draw_shifts(batch.tags, self.bands)

        def shifted(levels: Tensor) -> Tensor:
            """The batch rolled in time, and below it the batch rolled in frequency."""
            in_time = roll(levels, levels.shape[FRAMES] // batch.frames.shape[1] * delays, FRAMES)
            return torch.cat([in_time, roll(levels, pitches, BANDS)])

        # SCT has no use for unlabelled clips that are rolled in frequency.
        both = step.model(shifted(step.inputs.student)[: clips + self.needed(step)])
        in_time, in_pitch = both.rows(slice(clips)), both.rows(slice(clips, None))
        weight = self.teacher.weight(step.progress)
        own = roll(step.prediction.frames.detach(), delays, 1)
        losses = {
            "SCT tags": masked_bce(in_pitch.tags[tagged], batch.tags[tagged]),
            "SCT frames": masked_bce(in_pitch.frames[timed], batch.frames[timed])
            + masked_bce(in_time.frames[timed], roll(batch.frames, delays, 1)[timed]),
            "SCT consistency": weight / 2 * mse_loss(in_time.frames, own),
        }
        if self.with_teacher:
            target = self.teacher.hear(shifted(step.inputs.teacher))
            losses["SCMT time"] = weight * disagreement(in_time, target.rows(slice(clips)))
            losses["SCMT frequency"] = weight * disagreement(
                in_pitch, target.rows(slice(clips, None))
            )
        return losses

    def needed(self, step: Step) -> int:
        return len(step.batch.tags) if self.with_teacher else step.rows.tagged.stop
