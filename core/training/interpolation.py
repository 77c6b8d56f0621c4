"""Interpolation consistency training (ICT)."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.distributions import Beta

from core.models.crnn import Prediction
from core.training.mean_teacher import Teacher
from core.training.objective import Objective, Step, disagreement, masked_bce


class Mix(NamedTuple):
    """mix(a, b) = λ·a + (1 − λ)·b, for some rows of a batch and a partner for each."""

    rows: slice
    partners: Tensor
    share: float

    def __call__(self, values: Tensor) -> Tensor:
        return self.share * values[self.rows] + (1 - self.share) * values[self.partners]


def draw_mix(rows: slice, among: slice, alpha: float, device: torch.device) -> Mix:
    """Partners by permutation, and one λ from Beta(α, α)."""
    order = torch.randperm(among.stop - among.start, device=device) + among.start
    partners = order[torch.arange(rows.stop - rows.start, device=device) % max(1, len(order))]
    return Mix(rows, partners, Beta(alpha, alpha).sample().item())


class Interpolation(Objective):
    """c·Σ MSE(f(mix(u₁, u₂)), mix(f′(u₁), f′(u₂))) over f in {w, s}, on unlabelled clips.

    With `labelled`, BCE(w(mix x), mix z) on tagged and BCE(s(mix x), mix y) on timed clips too.
    With `across_domains`, u₂ is a synthetic clip and not another unlabelled one.
    """

    def __init__(self, teacher: Teacher, labelled: bool, across_domains: bool) -> None:
        super().__init__()
        self.teacher = teacher
        self.labelled = labelled
        self.across_domains = across_domains

    def losses(self, step: Step) -> dict[str, Tensor]:
        rows, batch, device = step.rows, step.batch, step.batch.tags.device
        partners = rows.synthetic if self.across_domains else rows.unlabelled
        mixes = timed, tagged, unlabelled = (
            draw_mix(rows.timed, rows.timed, 1.0, device),
            draw_mix(rows.tagged, rows.tagged, 1.0, device),
            draw_mix(rows.unlabelled, partners, 2.0, device),
        )
        # One pass over the whole batch, so that batch norm sees both domains, as it does elsewhere.
        mixed = step.model(torch.cat([mix(step.inputs.student) for mix in mixes]))
        target = Prediction(*(unlabelled(x) for x in self.teacher.hear(step.inputs.clean)))
        losses = {}
        if len(unlabelled.partners):
            weight = self.teacher.weight(step.progress)
            losses["ICT consistency"] = weight * disagreement(mixed.rows(rows.unlabelled), target)
        if self.labelled:
            losses["ICT frames"] = masked_bce(mixed.frames[rows.timed], timed(batch.frames))
            losses["ICT tags"] = masked_bce(mixed.tags[rows.tagged], tagged(batch.tags))
        return losses
