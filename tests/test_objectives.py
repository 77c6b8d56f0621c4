"""Each objective against values worked by hand, on networks simple enough to follow."""

import math

import pytest
import torch
from torch import nn, tensor

from core.models.crnn import Prediction
from core.training import interpolation, shift
from core.training.adversarial import DomainAdversary, reverse_gradient
from core.training.batches import Batch, Rows
from core.training.interpolation import Interpolation, Mix, draw_mix
from core.training.mean_teacher import MeanTeacher, ramp
from core.training.objective import Inputs, Step, Supervised
from core.training.selection import KeepBest
from core.training.shift import ShiftConsistency

NAN = math.nan


class Echo(nn.Module):
    """Scores each frame as gain × (its first band's level)^power × weight[frame]. A clip's tag is
    the mean of its frames."""

    def __init__(self, gain=1.0, power=1, weights=1.0):
        super().__init__()
        self.gain, self.power, self.weights = nn.Parameter(tensor(gain)), power, tensor(weights)

    def forward(self, levels):
        frames = (self.gain * levels[:, 0, ::4, 0] ** self.power * self.weights)[..., None]
        return Prediction(frames, frames.mean(1), frames)


def step_of(model, levels, frames=None, tags=None, progress=1, **counts):
    """`levels` is (clips, frames), or (clips, frames, bands). There is one class."""
    levels = tensor(levels).float()
    levels = levels.view(len(levels), 1, levels.shape[1], -1).repeat_interleave(4, 2)
    shape = len(levels), levels.shape[2] // 4, 1
    frames = torch.full(shape, NAN) if frames is None else tensor(frames).float().view(shape)
    tags = frames.amax(1) if tags is None else tensor(tags).float()[:, None]
    inputs = Inputs(levels, levels, levels)
    return Step(
        model, Batch(levels, frames, tags), Rows.of(counts), inputs, model(levels), progress
    )


def values(losses):
    return {name: loss.item() for name, loss in losses.items()}


def teacher_of(model):
    return MeanTeacher(model, weight=2, ramp_up=0.5, decay=0.99)


def bce(score, target):
    return -target * math.log(score) - (1 - target) * math.log(1 - score)


@pytest.mark.parametrize(
    ("crossed", "frames", "tags"),
    [
        (False, (bce(0.8, 1) + bce(0.4, 0)) / 2, bce(0.3, 0)),
        (True, (bce(0.8, 1) + bce(0.4, 0) + 2 * bce(0.3, 0)) / 4, (bce(0.6, 1) + bce(0.3, 0)) / 2),
    ],
)
def test_the_supervised_loss(crossed, frames, tags):
    step = step_of(Echo(), [[0.8, 0.4], [0.3, 0.3]], [[1, 0], [0, 0]], synthetic=1, tagged=1)
    losses = values(Supervised(2, 0.5, crossed).losses(step))
    assert losses == pytest.approx({"frames": 2 * frames, "tags": 0.5 * tags})


def test_what_nobody_has_looked_at_teaches_nothing():
    model = Echo()
    sum(Supervised(1, 1, True).losses(step_of(model, [[0.8]], unlabelled=1)).values()).backward()
    assert model.gain.grad == 0


def test_the_ramp():
    expected = [math.exp(-5), math.exp(-1.25), 1, 1]
    assert [ramp(progress, 0.5) for progress in (0, 0.25, 0.5, 1)] == pytest.approx(expected)


def test_the_mean_teacher_hears_its_own_input():
    step = step_of(Echo(), [[0.8, 0.4]], progress=0.25, unlabelled=1)
    step = step._replace(inputs=step.inputs._replace(teacher=step.inputs.clean / 2))
    # The teacher says (0.2, 0.1), and so 0.15 for the clip.
    weight = 2 * math.exp(-1.25)
    assert values(teacher_of(Echo(0.5)).losses(step)) == pytest.approx(
        {"frame consistency": weight * (0.36 + 0.09) / 2, "tag consistency": weight * 0.45**2}
    )


@pytest.mark.parametrize(("index", "expected"), [(0, 1), (3, 0.25), (5000, 0.01)])
def test_the_teacher_is_a_moving_average(index, expected):
    objective = teacher_of(Echo(0.0))
    objective.after_update(Echo(1.0), index)
    assert objective.teacher.gain.item() == pytest.approx(expected)


@pytest.mark.parametrize("method", ["mean teacher", "ict", "scmt"])
def test_the_teacher_gets_no_gradient(method):
    student, mean_teacher = Echo(), teacher_of(Echo(0.5))
    mean_teacher.teacher.requires_grad_()  # so that only the objective can be what stops it
    objective = {
        "mean teacher": mean_teacher,
        "ict": Interpolation(mean_teacher.shared, True, False),
        "scmt": ShiftConsistency(mean_teacher.shared, 1, 1, True),
    }[method]
    step = step_of(student, [[0.8, 0.4], [0.2, 0.6]], unlabelled=2)
    sum(objective.losses(step).values()).backward()
    assert student.gain.grad > 0
    assert mean_teacher.teacher.gain.grad is None


@pytest.fixture
def quarter_mixes(monkeypatch):
    """λ = 1/4, and partners in reverse order."""

    def fixed(rows, among, alpha, device):
        return Mix(rows, torch.arange(among.start, among.stop).flip(0), 0.25)

    monkeypatch.setattr(interpolation, "draw_mix", fixed)


def ict_step():
    levels, frames = [[0.8], [0.4], [1], [0.2], [0], [0.8]], [1, 0, NAN, 0, NAN, NAN]
    tags = [1, 0, 1, 0, NAN, NAN]
    return step_of(Echo(power=2), levels, frames, tags, synthetic=2, tagged=2, unlabelled=2)


def test_ict(quarter_mixes):
    # Mixed levels are (0.5, 0.7), (0.4, 0.8) and (0.6, 0.2), and the network squares them. The
    # teacher scores the unlabelled clips (0, 0.64), which mix to (0.48, 0.16): both are 0.12 off.
    teacher = teacher_of(Echo(power=2)).shared
    expected = {
        "ICT consistency": 2 * (0.12**2 + 0.12**2),
        "ICT frames": (bce(0.25, 0.25) + bce(0.49, 0.75)) / 2,
        "ICT tags": (bce(0.16, 0.25) + bce(0.64, 0.75)) / 2,
    }
    assert values(Interpolation(teacher, True, False).losses(ict_step())) == pytest.approx(expected)
    assert list(Interpolation(teacher, False, False).losses(ict_step())) == ["ICT consistency"]


def test_ict_across_domains(quarter_mixes):
    # 0 meets the synthetic 0.4: 0.3² against 0.75 × 0.16. And 0.8 meets 0.8, which costs nothing.
    objective = Interpolation(teacher_of(Echo(power=2)).shared, False, True)
    assert values(objective.losses(ict_step())) == pytest.approx(
        {"ICT consistency": 2 * 2 * 0.03**2 / 2}, rel=1e-4
    )


def test_partners_are_a_permutation_and_lambda_is_beta():
    torch.manual_seed(0)
    mixes = [draw_mix(slice(4, 9), slice(4, 9), 2.0, "cpu") for _ in range(2000)]
    assert all(sorted(mix.partners.tolist()) == [4, 5, 6, 7, 8] for mix in mixes)
    assert tensor([mix.share for mix in mixes]).var() == pytest.approx(1 / 20, rel=0.1)
    assert set(draw_mix(slice(4, 9), slice(0, 2), 2.0, "cpu").partners.tolist()) == {0, 1}


@pytest.mark.parametrize("with_teacher", [False, True])
def test_sct_and_scmt(monkeypatch, with_teacher):
    monkeypatch.setattr(shift, "draw_shifts", lambda like, most: torch.ones(len(like), dtype=int))
    # Two frames of two bands. The network halves its second frame, so it is not shift-invariant:
    #              as it is     rolled in time   rolled in frequency
    # timed        (0.8, 0.2)   (0.4, 0.4)       (0.6, 0.1)
    # tagged       (0.4, 0.2)   (0.4, 0.2)       (0.2, 0.4)
    levels = [[[0.8, 0.6], [0.4, 0.2]], [[0.4, 0.2], [0.4, 0.8]]]
    step = step_of(
        Echo(weights=[1, 0.5]), levels, [[1, 0], [NAN] * 2], [1, 1], synthetic=1, tagged=1
    )
    teacher = teacher_of(Echo(0.5, weights=[1, 0.5])).shared
    expected = {
        "SCT tags": bce(0.3, 1),
        "SCT frames": (bce(0.6, 1) + bce(0.1, 0)) / 2 + (bce(0.4, 0) + bce(0.4, 1)) / 2,
        "SCT consistency": 2 / 2 * (0.04 + 0.16 + 0.04 + 0.04) / 4,
    }
    if with_teacher:  # it says half of what the student does
        expected["SCMT time"] = 2 * ((0.2**2 + 0.15**2) / 2 + (3 * 0.2**2 + 0.1**2) / 4)
        expected["SCMT frequency"] = 2 * (
            (0.175**2 + 0.15**2) / 2 + (0.3**2 + 0.05**2 + 0.1**2 + 0.2**2) / 4
        )
    losses = ShiftConsistency(teacher, 1, 1, with_teacher).losses(step)
    assert values(losses) == pytest.approx(expected)


def test_a_time_shift_moves_features_and_targets_together():
    """A network that repeats its input is perfect, and stays so under any shift of each clip."""
    torch.manual_seed(0)
    events = (torch.rand(8, 40) > 0.5).float().tolist()
    step = step_of(Echo(), events, events, synthetic=8)
    objective = ShiftConsistency(teacher_of(Echo()).shared, 32, 0, True)
    assert sum(objective.losses(step).values()) == 0
    assert shift.roll(tensor([[1, 0, 0], [1, 0, 0]]), tensor([1, -1]), 1).tolist() == [
        [0, 1, 0],
        [0, 0, 1],
    ]
    assert set(shift.draw_shifts(torch.empty(500), 4).tolist()) == set(range(-4, 5))


def test_the_reversal_keeps_values_and_flips_the_gradient():
    x = tensor([1.5, -2.0], requires_grad=True)
    y = reverse_gradient(x, 0.1)
    (y * tensor([3.0, 5.0])).sum().backward()
    assert torch.equal(y, x)
    assert x.grad.tolist() == pytest.approx([-0.3, -0.5])


def test_ada():
    model, objective = Echo(), DomainAdversary(1, weight=0.1, start=0.5)
    objective.discriminator = judge = nn.Linear(1, 1, bias=False)
    nn.init.ones_(judge.weight)
    levels = [[0.0], [math.log(3)], [math.log(3)]]
    assert objective.losses(step_of(model, levels, progress=0.49, synthetic=1, tagged=2)) == {}
    # It says 1/2 of the synthetic frame, and 3/4 of the one real frame that is drawn to match it.
    (loss,) = objective.losses(
        step_of(model, levels, progress=0.55, synthetic=1, tagged=2)
    ).values()
    assert loss.item() == pytest.approx((bce(0.5, 0) + bce(0.75, 1)) / 2)
    loss.backward()
    slope = (0.75 - 1) * math.log(3) / 2
    assert judge.weight.grad.item() == pytest.approx(slope)
    assert model.gain.grad.item() == pytest.approx(-0.1 * (2 / (1 + math.exp(-1)) - 1) * slope)


def test_the_best_model_of_the_steps_that_count_is_kept():
    objective = KeepBest(Echo(), lambda model: model.gain.item(), at=[2, 3, 4])
    for index, gain in enumerate([0.9, 0.25, 0.5, 0.125]):
        objective.after_update(Echo(gain), index)
    assert objective.best.gain == 0.5
