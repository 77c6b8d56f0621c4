"""The quick ways of computing give what the plain ones do."""

import copy
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from helpers import tiny
from torch.nn import functional as F

from core.recipes.caching import load_features
from core.recipes.config import load_config
from core.recipes.detector import Detector
from core.recipes.material import load_targets, ready_to_train, sampler_for
from core.recipes.prepare import prepare_run
from core.recipes.student import objectives_for
from core.training.batches import Batch, Rows
from core.training.objective import Inputs, Step


def plain_crnn(network, levels):
    """The published network, op by op, on whole batches with time before frequency."""
    x = levels.contiguous()
    for index, block in enumerate(network.convolutions):
        x = F.conv2d(x, block.convolution.weight.mT, block.convolution.bias, padding=1)
        x = F.batch_norm(x, None, None, block.norm.weight, block.norm.bias, True, eps=1e-3)
        linear = torch.einsum("oc,nctf->notf", block.linear.weight, x)
        x = (linear + block.linear.bias[:, None, None]) * x.sigmoid()
        x = F.avg_pool2d(x, (2 if index < 2 else 1, 2))
    hidden = network.recurrence.gru(x.squeeze(3).transpose(1, 2))[0]
    frames = network.pooling.score(hidden).sigmoid()
    attention = network.pooling.attention(hidden).softmax(-1).clamp(1e-7, 1)
    return frames, (frames * attention).sum(1) / attention.sum(1)


def total_loss(objectives, step):
    return sum(loss for each in objectives for loss in each.losses(step).values())


def test_the_paper_preset_has_the_loss_and_gradients_of_a_plain_implementation(monkeypatch):
    monkeypatch.setattr("core.recipes.detector.mixed_precision", lambda device: nullcontext())
    torch.manual_seed(0)
    config = load_config("paper", {"model": "crnn", "dropout": 0})
    student = Detector(config, dict.fromkeys("abc", 1)).to(memory_format=torch.channels_last)
    objectives, teacher = objectives_for(config, student)
    for weight in student.parameters():  # away from the teacher, and from gates that pass nothing
        weight.data += 0.1 * torch.randn_like(weight)
    own, noisy = torch.randn(2, 3, 1, 628, 128)
    y, z = (torch.rand(3, 157, 3) < 0.3).float(), (torch.rand(3, 3) < 0.5).float()

    plain = copy.deepcopy(student.network)
    (s, w), (s_mean, w_mean) = plain_crnn(plain, own), plain_crnn(teacher.network, noisy)
    expected = F.binary_cross_entropy(s[:1], y[:1]) + F.binary_cross_entropy(w[1:], z[1:])
    expected += 2 * (F.mse_loss(s, s_mean) + F.mse_loss(w, w_mean))
    rows, inputs = Rows.of({"synthetic": 1, "tagged": 2}), Inputs(own, noisy, own)
    loss = total_loss(objectives, Step(student, Batch(own, y, z), rows, inputs, student(own), 1))
    assert loss.item() == pytest.approx(expected.item(), rel=1e-5)
    (loss + expected).backward()
    for quick, slow in zip(student.network.parameters(), plain.parameters(), strict=True):
        assert (quick.grad - slow.grad).norm() < 2e-3 * slow.grad.norm() + 1e-4


def material(dataset, config):
    run = prepare_run(dataset, config)
    model = Detector(config, run.read("manifest")["classes"])
    features, _ = load_features(run, model.spectrum)
    return model, sampler_for(model, config, features, load_targets(run, features))


def test_features_held_on_the_device_give_the_batches_that_files_do(dataset):
    _, sampler = material(dataset, tiny())
    counts = dict.fromkeys(sampler.streams, 5)
    sampler.keep_on(torch.device("cpu"), room=1e6)
    assert sampler.resident is None
    from_files = sampler.draw(counts, np.random.default_rng(0))
    sampler.keep_on(torch.device("cpu"), room=1e9)
    assert sampler.resident is not None
    for held, read in zip(sampler.draw(counts, np.random.default_rng(0)), from_files, strict=True):
        np.testing.assert_array_equal(held, read)


def test_a_step_stays_on_its_device_and_never_waits_for_a_value(dataset, monkeypatch):
    """PyTorch's meta device has shapes but no values, so reading one fails, as does mixing its
    tensors with the CPU's. It stands in for a GPU."""
    monkeypatch.setattr(torch, "autocast", lambda *given, **more: nullcontext())
    monkeypatch.setattr("core.recipes.material.room_on", lambda device: 1e9)
    methods = {"strategy": "ict+scmt", "ada": True, "pretrained": True, "mix_across": True}
    config = tiny(model="fp-crnn", teacher_noise=0.03, clip_seconds=1, **methods)
    model, sampler = material(dataset, config)
    draw = ready_to_train(model.to("meta"), config, sampler)
    objectives, _ = objectives_for(config, model)
    batch, rows, inputs = draw(np.random.default_rng(0))
    loss = total_loss(objectives, Step(model, batch, rows, inputs, model(inputs.student), 1))
    loss.backward()
    for objective in objectives:
        objective.after_update(model, 0)
    assert all(weight.grad.is_meta for weight in model.network.parameters())
