import math

import numpy as np
import pytest
import torch

from core.audio.array import ArraySpectrum
from core.models.crnn import Prediction
from core.models.fbcrnn import FBCRNN
from core.models.planes import Planes
from core.recipes.activity.config import activity_config
from core.recipes.activity.recogniser import Recogniser
from core.training import array_augment as augment
from core.training.batches import Batch
from core.training.forward_backward import ForwardBackward, WeightAverage
from core.training.objective import Step
from core.training.windows import View, balanced, frame_order, views_of

RATE = 16_000


def spectra_of(samples, preset="fast"):
    """Of (1, frames, 1, parts, bands)."""
    spectrum = activity_config(preset).spectrum(has_pairs=True)
    frames = np.concatenate(list(spectrum.stream([samples.astype(np.float32)])))
    return torch.from_numpy(frames).float()[None, :, None], spectrum


def delayed_noise(delay, seed=0):
    noise = 0.1 * np.random.default_rng(seed).standard_normal(2 * RATE)
    return np.c_[noise, np.roll(noise, delay)]


@pytest.mark.parametrize("preset", ["fast", "paper"])
@pytest.mark.parametrize("delay", [-2, 0, 3])
def test_phase_features_follow_a_known_delay(preset, delay):
    spectra, spectrum = spectra_of(delayed_noise(delay), preset)
    planes = Planes(spectrum.bands, unit=preset == "paper")(spectra)[0, :, 1:-1].mean(1)
    hertz = spectrum.filters.argmax(0) * RATE / spectrum.size
    angle = -2 * np.pi * hertz * delay / RATE
    np.testing.assert_allclose(planes[1], np.sin(angle), atol=0.06)
    np.testing.assert_allclose(planes[2], np.cos(angle), atol=0.06)


def test_array_features_do_not_depend_on_the_size_of_blocks():
    samples = delayed_noise(1)[:30_001].astype(np.float32)
    spectrum = ArraySpectrum(RATE, 800, 1600, 4, 20, 50, "band")
    whole, cut = (
        np.concatenate(list(spectrum.stream(np.array_split(samples, n)))) for n in (1, 77)
    )
    assert whole.shape == (19, 4, 20)
    np.testing.assert_allclose(whole, cut, rtol=0.01, atol=0.002)


def test_mixing_features_comes_to_what_mixing_the_sounds_does():
    a, b = delayed_noise(2, 1), 0.5 * delayed_noise(-2, 2)
    both = torch.cat([spectra_of(x)[0] for x in (a, b)])
    mixed, tags = augment.mix(both, torch.eye(2), chance=1)
    expected = spectra_of(a + b)[0][0, 1:-1, 0, :, 20:].mean(0)
    torch.testing.assert_close(mixed[0, 1:-1, 0, :, 20:].mean(0), expected, rtol=0.06, atol=0.08)
    assert tags[0].tolist() == [1, 1]


def test_a_gain_leaves_phase_alone_and_a_missing_node_gives_zeros():
    spectra = spectra_of(delayed_noise(1))[0].repeat(8, 1, 3, 1, 1)
    louder = augment.scale(spectra.clone(), 1)
    assert torch.equal(louder[..., 1:3, :], spectra[..., 1:3, :])
    gains = (louder / spectra)[..., ::3, :].flatten(1)
    torch.testing.assert_close(gains, gains[:, :1].expand_as(gains))
    planes = Planes(spectra.shape[-1], unit=True)(augment.drop_nodes(spectra, 0.999))
    assert planes.unflatten(1, (3, 4)).flatten(2).any(2).sum(1).tolist() == [1] * 8


def test_masks_warps_and_rolls_keep_their_limits():
    torch.manual_seed(0)
    for axis, most, expected in ((2, 70, 20), (3, 5, 5)):  # never over a fifth
        masked = augment.mask(torch.ones(300, 2, 100, 64), axis, most)
        widths = (masked == 0).all(5 - axis).all(1).sum(1)
        assert (widths.min(), widths.max()) == (0, expected)
    ramp = torch.arange(64.0).expand(200, 1, 1, 1, 64)
    warped = augment.warp_bands(ramp, 0.08)[:, 0, 0, 0]
    assert (warped.diff() >= 0).all() and (warped[:, -1] == 63).all() and not warped[:, 0].any()
    assert 1.1 < (warped[:, 1:] / ramp[0, 0, 0, 0, 1:]).max() <= 1.3001
    rng = np.random.default_rng(0)
    assert sorted(frame_order(50, 50, True, 0, rng)) == list(range(50))
    assert frame_order(3, 7, False, 0, rng).tolist() == [0, 1, 2, 0, 1, 2, 0]
    assert 0 < abs(frame_order(800, 800, False, 0.1, rng) - np.arange(800)).max() <= 81


@pytest.mark.parametrize(
    "shape", [("pooled", [4, 4, 8], 3), ("strided", [4], 1), ("strided", [], 2)]
)
def test_each_direction_hears_no_further_than_the_look_ahead(shape):
    torch.manual_seed(0)
    network = FBCRNN(2, 16, 3, *shape, width=16, layers=2).double().eval()
    network.onward.float(), network.backward.float()
    assert network.look_ahead == len(shape[1]) + shape[2]
    planes = torch.randn(1, 2, 40, 16, dtype=torch.float64, requires_grad=True)
    for direction, heard in (
        (0, range(21 + network.look_ahead)),
        (1, range(20 - network.look_ahead, 40)),
    ):
        (gradient,) = torch.autograd.grad(network(planes).hidden[0, 20, direction].sum(), planes)
        assert gradient.abs().sum((0, 1, 3)).nonzero().ravel().tolist() == list(heard)


def test_the_test_time_rule_is_the_mean_of_the_two_ends():
    network, planes = FBCRNN(1, 8, 3, "strided", [], 1, 8, 1).eval(), torch.randn(2, 1, 9, 8)
    prediction = network(planes)
    forward, backward = prediction.hidden.sigmoid().unbind(2)
    torch.testing.assert_close(prediction.tags, (forward[:, -1] + backward[:, 0]) / 2)
    torch.testing.assert_close(prediction.frames, forward.maximum(backward))
    torch.testing.assert_close(network.latest(planes), forward[:, -1])


def test_the_loss_by_hand():
    # Two frames, of (forward, backward) for a class that is present and one that is not.
    scores = torch.tensor([[[[0.2, 0.1], [0.9, 0.3]], [[0.8, 0.4], [0.5, 0.2]]]])
    batch = Batch(None, None, torch.tensor([[1.0, 0.0]]))
    step = Step(None, batch, None, None, Prediction(None, None, scores.logit()), 0)
    losses = ForwardBackward(end_weight=1).losses(step)
    assert losses["frames"].item() == pytest.approx(-math.log(0.9 * 0.7 * 0.8 * 0.6) / 2)
    assert losses["ends"].item() == pytest.approx(-math.log(0.8 * 0.6 * 0.9 * 0.7) / 2)
    assert list(ForwardBackward(end_weight=0).losses(step)) == ["frames"]


def test_weights_are_averaged_over_the_checkpoints_given():
    model = torch.nn.Linear(1, 1)
    mean = WeightAverage(model, at=[2, 4])
    for index in range(5):
        torch.nn.init.constant_(model.weight, 10**index)
        mean.after_update(model, index)
    assert mean.average.module.weight.item() == (10 + 1000) / 2


def test_rare_classes_are_repeated_to_a_share_of_the_commonest():
    tags = np.eye(3, dtype=bool)[[0] * 100 + [1] * 20 + [2] * 3]
    assert balanced(tags, np.ones(123), 0.1, 0) @ tags == pytest.approx([100, 20, 10])
    assert balanced(tags, np.ones(123), 0, 50) @ tags == pytest.approx([100, 50, 50])
    assert balanced(tags, np.r_[np.ones(122), 0.5], 0.1, 0)[-3:] == pytest.approx([4, 4, 2])


@pytest.mark.parametrize(
    ("kind", "views", "planes", "steps"),
    [
        ("single-channel", 20, 1, 100_000),
        ("single-node", 15, 9, 100_000),
        ("multi-node", 3, 20, 20_000),
    ],
)
def test_the_papers_inputs_and_network(kind, views, planes, steps):
    nodes, config = tuple("abcde"), activity_config("paper", {"input": kind})
    assert (len(views_of(dict.fromkeys(nodes, 4), nodes, kind)), config.steps) == (views, steps)
    model = Recogniser(config, 9, nodes, kind, has_pairs=True)
    convolutions = [x for x in model.network.spectral.modules() if isinstance(x, torch.nn.Conv2d)]
    assert [x.in_channels for x in convolutions] == [planes, 16, 16, 32, 32, 64, 64, 128, 128]
    assert (model.network.temporal[0].in_channels, model.network.look_ahead) == (256 * 2, 12)
    if kind == "single-node":
        marked = model.with_nodes(torch.zeros(1, 4, 3, 64), [View(("c",), 0)])
        assert marked[0, 4:].mean((1, 2)).tolist() == [0, 0, 1, 0, 0]
