import math

import numpy as np
import pytest
import torch
from helpers import write_tones
from torch import nn, tensor

from core.audio.cache import cached_features
from core.audio.features import MelSpectrum
from core.audio.recording import Recording
from core.labels.table import Label
from core.models.crnn import AttentionPooling, Prediction
from core.training.augment import add_clips, reverberate
from core.training.batches import Batch, ClipSampler
from core.training.device import choose_device
from core.training.mean_teacher import MeanTeacher, ramp
from core.training.objective import Step, Supervised

NAN = math.nan


class Constant(nn.Module):
    def __init__(self, score):
        super().__init__()
        self.score = nn.Parameter(tensor(score))

    def forward(self, power):
        return Prediction(self.score.expand(1, 2, 1), self.score.expand(1, 1), power)


def step_of(model, frames=(1, 0), tag=1, progress=1):
    batch = Batch(torch.zeros(1, 8, 4), tensor(frames).float().view(1, 2, 1), tensor([[tag * 1.0]]))
    return Step(model, batch, batch.power, model(batch.power), progress)


def test_attention_pooling_by_hand():
    pooling = AttentionPooling(2, 2)
    for layer in (pooling.score, pooling.attention):
        layer.weight.data, layer.bias.data = torch.eye(2), torch.zeros(2)
    # Scores are (3/4, 1/2) then (1/2, 1/2); attention is (3/5, 1/5) then (1/3, 1/3).
    tags = pooling(tensor([[[math.log(3), 0], [0, 0]]])).tags
    assert tags[0].tolist() == pytest.approx([(9 / 20 + 1 / 6) / (3 / 5 + 1 / 3), 0.5])


def test_the_supervised_loss_by_hand():
    losses = Supervised(2, 0.5).losses(step_of(Constant(0.8)))
    assert losses["frames"].item() == pytest.approx(-math.log(0.8) - math.log(0.2))
    assert losses["tags"].item() == pytest.approx(-0.5 * math.log(0.8))


def test_what_nobody_has_looked_at_teaches_nothing():
    model = Constant(0.8)
    sum(Supervised(1, 1).losses(step_of(model, (NAN, NAN), NAN)).values()).backward()
    assert model.score.grad == 0


def test_the_ramp_by_hand():
    expected = [math.exp(-5), math.exp(-1.25), 1, 1]
    assert [ramp(progress, 0.5) for progress in (0, 0.25, 0.5, 1)] == pytest.approx(expected)


def test_consistency_by_hand_and_the_teacher_gets_no_gradient():
    objective, student = MeanTeacher(Constant(0.5), 2, 0.5, 0.99), Constant(0.8)
    losses = objective.losses(step_of(student, progress=0.25))
    assert [x.item() for x in losses.values()] == pytest.approx([2 * math.exp(-1.25) * 0.09] * 2)
    sum(losses.values()).backward()
    assert student.score.grad > 0
    assert objective.teacher.score.grad is None


@pytest.mark.parametrize(("index", "expected"), [(0, 1), (3, 0.25), (5000, 0.01)])
def test_the_teacher_is_a_moving_average(index, expected):
    objective = MeanTeacher(Constant(0.0), 1, 1, decay=0.99)
    objective.after_update(Constant(1.0), index)
    assert objective.teacher.score.item() == pytest.approx(expected)


def test_adding_clips_adds_their_power_and_keeps_doubt():
    a, b = tensor([[1, 1, 0, 0, NAN]]), tensor([[0, NAN, 0, NAN, NAN]])
    power = torch.ones(1, 4, 2)
    added = add_clips(Batch(power, a[None], a), Batch(2 * power, b[None], b), chance=1)
    assert (added.power == 3).all()
    np.testing.assert_array_equal(added.frames[0], [[1, 1, 0, NAN, NAN]])
    np.testing.assert_array_equal(added.tags, [[1, 1, 0, NAN, NAN]])


def test_an_echo_comes_after_its_sound_and_adds_no_power():
    power = torch.zeros(3, 40, 1)
    power[:, 10] = 1
    wet = reverberate(power, 1, 0.02)
    assert (wet[:, :10] < 1e-6).all()
    assert (wet[:, 11] > 0.01).all()
    assert wet.sum(1).flatten().tolist() == pytest.approx([1, 1, 1], abs=1e-4)


@pytest.mark.parametrize("seconds", [3.3, 10, 47.1])
def test_sound_and_targets_move_together_in_recordings_of_any_length(tmp_path, seconds):
    events = [(onset, onset + 0.8, "High") for onset in np.arange(0.8, seconds - 1, 4)]
    audio = write_tones(tmp_path / "a.wav", events, seconds)
    labels = [Label("a", 0, seconds, "High", False), *(Label("a", *event) for event in events)]
    features = cached_features(audio, MelSpectrum(16_000, 1024, 320, 64), tmp_path)
    sampler = ClipSampler(["High"], 125, 0.08)
    sampler.add(Recording("a", seconds, 16_000, 1), features, labels)
    batch = sampler.draw({"timed": 30}, np.random.default_rng(0))
    loudness = batch.power.sum(2).view(30, 125, 4).mean(2)
    assert torch.equal(loudness > loudness.max() / 2, batch.frames[..., 0] == 1)


def test_a_corrected_clip_of_a_long_recording_has_its_own_stream():
    sampler = ClipSampler(["High"], 125, 0.08)
    finished = Label("a", 20, 30, "High", False, kind="corrections")
    sampler.add(Recording("a", 3600, 16_000, 1), None, [finished])
    assert [clip.first for clip in sampler.streams["timed"]] == [250]
    counts = sampler.counts({"synthetic": 10, "timed": 6, "unlabelled": 8}, 24)
    assert counts == {"timed": 2, "unlabelled": 22}


@pytest.mark.parametrize(("found", "expected"), [(True, "cuda"), (False, "cpu")])
def test_cuda_is_chosen_where_there_is_one(monkeypatch, found, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: found)
    assert choose_device().type == expected
    assert choose_device("cpu").type == "cpu"
