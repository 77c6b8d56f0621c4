import math

import numpy as np
import pytest
import torch
from helpers import write_tones
from torch import tensor

from core.audio.cache import cached_features
from core.audio.features import MelSpectrum
from core.audio.recording import Recording
from core.labels.table import Label
from core.training.augment import add_clips, add_noise, reverberate
from core.training.batches import Batch, ClipSampler
from core.training.device import choose_device

NAN = math.nan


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


def test_the_teachers_noise_is_30_db_under_each_band():
    torch.manual_seed(0)
    power = tensor([1.0, 100.0]).expand(1, 20_000, 2)
    noise = add_noise(power, 0.0316).sqrt() - power.sqrt()
    assert noise.std(1)[0].tolist() == pytest.approx([0.0316, 0.316], rel=0.02)


@pytest.mark.parametrize(("seconds", "stretch"), [(3.3, 0), (10, 0), (47.1, 0), (10, 0.5)])
def test_sound_and_targets_move_together_in_recordings_of_any_length(tmp_path, seconds, stretch):
    events = [(onset, onset + 0.8, "High") for onset in np.arange(0.8, seconds - 1, 4)]
    audio = write_tones(tmp_path / "a.wav", events, seconds)
    labels = [Label("a", 0, seconds, "High", False), *(Label("a", *event) for event in events)]
    features = cached_features(audio, MelSpectrum(16_000, 1024, 320, 64), tmp_path)
    sampler = ClipSampler(["High"], 125, 0.08, 4, stretch=stretch)
    sampler.add(Recording("a", seconds, 16_000, 1), features, labels)
    batch = sampler.draw({"timed": 30}, np.random.default_rng(0))
    loudness = batch.power.sum(2).view(30, 125, 4)[..., 2]
    assert torch.equal(loudness > loudness.max() / 2, batch.frames[..., 0] == 1)


def test_a_corrected_clip_of_a_long_recording_has_its_own_stream():
    sampler = ClipSampler(["High"], 125, 0.08, 4)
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
