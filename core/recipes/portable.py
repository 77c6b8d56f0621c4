"""A detector as one ONNX file, from a waveform of any length to frame scores."""

import io
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from core import __version__
from core.errors import EarmarkError
from core.files import atomic
from core.recipes.detector import Detector, load_detector
from core.recipes.model_card import model_card
from core.workspace.runs import Run


class FromWaveform(nn.Module):
    """`MelSpectrum` and `Detector.scores` in operations that ONNX has. A test holds them equal."""

    def __init__(self, detector: Detector) -> None:
        super().__init__()
        self.detector, spectrum = detector, detector.spectrum
        # The Fourier transform as a convolution, which every runtime does quickly.
        basis = np.fft.rfft(np.diag(spectrum.taper.astype(float))).T
        self.basis = torch.tensor(np.r_[basis.real, basis.imag][:, None], dtype=torch.float32)
        self.filters = torch.from_numpy(spectrum.filters.toarray())

    def power(self, waveform: Tensor) -> Tensor:
        window, hop = self.detector.spectrum.window, self.detector.spectrum.hop
        margin = (window - hop) // 2
        padded = torch.cat([torch.zeros(margin), waveform, torch.zeros(window - margin - 1)])
        real, imaginary = nn.functional.conv1d(padded[None, None], self.basis, stride=hop)[0].chunk(
            2
        )
        bins = real * real + imaginary * imaginary
        if self.detector.spectrum.magnitude:
            return (self.filters @ bins.sqrt()).square().t()
        return (self.filters @ bins).t()

    def forward(self, waveform: Tensor) -> Tensor:
        power, size, stride = self.power(waveform), self.detector.clip_frames, self.detector.stride
        hops: Any = torch.ones_like(
            power[:, 0], dtype=torch.int64
        ).sum()  # traced, as a shape is not
        length = (hops + stride - 1) // stride
        last = (length - size).clamp(min=0)
        firsts = torch.arange(0, last + size // 2, size // 2).minimum(last)[:, None]
        there = hops - firsts * stride  # a short end repeats
        windows = power[firsts * stride + torch.arange(size * stride) % there]
        scores = self.detector(self.detector.levels(windows)).frames
        fade = torch.from_numpy(self.detector.fade)
        weighted = (torch.cat([scores, torch.ones_like(scores[..., :1])], 2) * fade).flatten(0, 1)
        places = (firsts + torch.arange(size)).reshape(-1, 1).expand_as(weighted)
        total = torch.zeros_like(weighted).scatter_add(0, places, weighted)[torch.arange(length)]
        return total[:, :-1] / total[:, -1:]


def settings_of(detector: Detector) -> dict[str, Any]:
    decoder = detector.decoder
    return {
        "classes": detector.classes,
        "sample_rate": detector.spectrum.rate,
        "frame_seconds": detector.frame_seconds,
        "threshold": decoder.threshold,
        "peak_threshold": decoder.peak_threshold,
        "dip_share": decoder.dip_share,
        "median_frames": [decoder.median_size(name) for name in detector.classes],
    }


def export_model(run: Run, out: Path) -> dict[str, Any]:
    if out.suffix.lower() != ".onnx" or out.is_dir():
        raise EarmarkError(f"{out} should be the name of an .onnx file to write.")
    detector, file = load_detector(run), io.BytesIO()
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            FromWaveform(detector).eval(),
            (torch.zeros(detector.spectrum.rate),),
            file,  # type: ignore[arg-type]
            input_names=["waveform"],
            output_names=["scores"],
            dynamic_axes={"waveform": {0: "samples"}, "scores": {0: "frames"}},
            opset_version=17,
            dynamo=False,
        )
    model, settings = onnx.load_from_string(file.getvalue()), settings_of(detector)
    model.producer_name, model.producer_version = "Earmark", __version__
    model.doc_string = model_card(run, out.stem, settings)
    onnx.helper.set_model_props(model, {key: json.dumps(x) for key, x in settings.items()})
    card = out.with_name(f"{out.stem}.card.md")
    with atomic(out) as draft, atomic(card) as card_draft:
        draft.write_bytes(model.SerializeToString())
        card_draft.write_text(model.doc_string, "utf-8")
    return {"files": [str(out), str(card)], **settings}
