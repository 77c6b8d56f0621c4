import math

import numpy as np
import pytest
import torch
from scipy import signal
from torch import tensor

from core.models.blocks import Dropout, GatedBlock
from core.models.crnn import AttentionPooling
from core.models.levels import Levels
from core.recipes.config import load_config
from core.recipes.detector import Detector
from core.recipes.material import schedule_for

CLASSES = dict.fromkeys("abcdefghij", 1)


@pytest.mark.parametrize(
    ("silence", "first"),
    [
        # Scores are (3/4, 1/2) then (1/2, 1/2). The first class's attention is 3/4 then 1/2,
        (False, (9 / 16 + 1 / 4) / (3 / 4 + 1 / 2)),
        # or, beside silence, 3/5 then 1/3.
        (True, (9 / 20 + 1 / 6) / (3 / 5 + 1 / 3)),
    ],
)
def test_attention_pooling_by_hand(silence, first):
    pooling = AttentionPooling(2, 2, silence)
    for layer in (pooling.score, pooling.attention):
        layer.weight.data, layer.bias.data = torch.eye(2), torch.zeros(2)
    tags = pooling(tensor([[[math.log(3), 0], [0, 0]]])).tags
    assert tags[0].tolist() == pytest.approx([first, 0.5])


def test_the_gate_by_hand():
    gate = GatedBlock(1, 2, (1, 1), 0)
    gate.linear.weight.data, gate.linear.bias.data = tensor([[0.0, 1], [2, 0]]), tensor([1.0, 0])
    gated = gate.gate_and_pool(tensor([math.log(3), 0]).view(1, 1, 1, 2))
    assert gated.flatten().tolist() == pytest.approx([1 * 3 / 4, 2 * math.log(3) / 2])


@pytest.mark.parametrize("share", [0.5, 0.2])
def test_dropout_drops_its_share_anew_each_time_and_keeps_the_mean(share):
    torch.manual_seed(0)
    dropout, ones = Dropout(share), torch.ones(400, 500)
    first, second = dropout(ones), dropout(ones)
    assert first.unique().tolist() == pytest.approx([0, 1 / (1 - share)])
    assert (first == 0).float().mean() == pytest.approx(share, abs=0.005)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(share**2, abs=0.005)
    assert torch.equal(dropout.eval()(ones), ones)


def block(inputs, outputs):
    return (9 * inputs + 1) * outputs + 2 * outputs + (outputs + 1) * outputs


def test_the_paper_preset_has_the_published_sizes():
    convolutions = (
        block(1, 16) + block(16, 32) + block(32, 64) + block(64, 128) + 3 * block(128, 128)
    )
    gru = 2 * 3 * 128 * ((128 + 128 + 2) + (256 + 128 + 2))
    plain = convolutions + gru + 2 * 257 * 10
    pyramid = plain + block(128, 128) + 2 * gru + 2 * 513 * 256
    for model, size, scales in (("crnn", plain, [157]), ("fp-crnn", pyramid, [157, 78, 39])):
        detector = Detector(load_config("paper", {"model": model}), CLASSES)
        assert sum(weight.numel() for weight in detector.parameters()) == size
        levels = detector.levels(torch.rand(2, 628, 128))
        assert [maps.shape[3] for maps in detector.network.scales(levels.mT)] == scales
        assert detector(levels).hidden.shape == (2, 157, 256)
    assert (detector.clip_frames, detector.frame_seconds) == (157, 0.06375)


@pytest.mark.parametrize("preset", ["fast", "paper"])
@pytest.mark.parametrize(("bands", "seconds"), [(8, 1), (41, 3.3)])
def test_every_weight_of_the_pyramid_learns_at_any_size(preset, bands, seconds):
    config = load_config(preset, {"model": "fp-crnn", "bands": bands, "clip_seconds": seconds})
    detector = Detector(config, CLASSES)
    prediction = detector(detector.levels(torch.rand(2, 4 * config.clip_frames, bands)))
    prediction.tags.sum().backward()
    assert prediction.frames.shape == (2, config.clip_frames, 10)
    assert all(weight.grad is not None for weight in detector.parameters())


def test_the_published_features_are_decibels_of_hamming_magnitudes_over_80_db():
    spectrum = load_config("paper").spectrum
    samples = np.random.default_rng(0).standard_normal(160_000).astype(np.float32)
    samples[80_000:] = 0
    power = np.concatenate(list(spectrum.stream([samples])))
    assert power.shape == (628, 128)
    start = 10 * 255 - (2048 - 255) // 2
    frame = samples[start : start + 2048] * signal.get_window("hamming", 2048)
    level = Levels(128, noise_floor=False)(torch.from_numpy(power)[None])[0, 0]
    expected = 20 * np.log10(spectrum.filters @ np.abs(np.fft.rfft(frame)))
    np.testing.assert_allclose(level[10], expected, atol=1e-3)
    assert (level.max() - level.min()).item() == pytest.approx(80)


def test_the_published_schedule_by_epoch():
    config = load_config("paper")
    rates = [schedule_for(config).rate(263 * epoch) for epoch in (0, 25, 50, 149, 150)]
    expected = [1e-3 * math.exp(-5), 1e-3 * math.exp(-1.25), 1e-3, 1e-3, 1e-4]
    assert rates == pytest.approx(expected, rel=1e-3)
    assert config.stage_one_steps == 263 * 200
