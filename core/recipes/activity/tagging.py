"""The FBCRNN as a general sound tagger, and that tagger as a teacher."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from core.audio.clips import Clip, clips_of
from core.audio.recording import Recording
from core.labels.activities import clock_of
from core.labels.table import Label
from core.progress import Progress
from core.recipes.activity.config import FbcrnnTaggerConfig
from core.recipes.activity.recogniser import VIEWS_AT_ONCE, Recogniser
from core.recipes.activity.training import Batches, train
from core.recipes.caching import Features
from core.recipes.outputs import WEIGHTS
from core.training.device import choose_device
from core.training.windows import Microphones, balanced
from core.workspace.runs import TRAINING, Run


def tagger_network(config: FbcrnnTaggerConfig, classes: int) -> Recogniser:
    return Recogniser(config, classes, [""], "single-channel", has_pairs=False)


def by_itself(clip: Clip) -> Clip:
    return clip._replace(timeline=clock_of(clip.timeline))


class FbcrnnTagger:
    """As on AudioSet, a labelled recording lacks every class that it is not tagged with."""

    def __init__(self, config: FbcrnnTaggerConfig, classes: list[str]) -> None:
        self.config, self.classes = config, classes
        self.device = str(choose_device(config.device))
        self.model = tagger_network(config, len(classes)).to(self.device)
        self.extractor = self.model.spectrum

    def microphones(self, features: Features) -> Microphones:
        alone = {x._replace(node="", session=x.path, start=0): features[x] for x in features}
        return Microphones(alone, self.extractor, self.model.nodes, self.model.kind)

    def fit(
        self, run: Run, features: Features, targets: Mapping[str, list[Label]], progress: Progress
    ) -> None:
        clips = [clip for each in features if each.path in targets for clip in clips_of(each)]
        tags = np.zeros((len(clips), len(self.classes)), bool)
        columns = {name: column for column, name in enumerate(self.classes)}
        for row, (path, onset, offset) in zip(tags, clips, strict=True):
            heard = (
                x for x in targets[path] if x.present and x.onset < offset and x.offset > onset
            )
            row[[columns[label.name] for label in heard]] = True
        config, microphones = self.config, self.microphones(features)
        repeats = balanced(tags, np.ones(len(tags)), config.balance, config.least_clips)
        draw = Batches(self.model, config, microphones, list(map(by_itself, clips)), tags, repeats)
        self.model = train(
            run, self.model, config, draw, lambda done: progress(TRAINING, done, config.steps)
        )

    def scores(
        self, features: Features, clips: Sequence[tuple[Recording, Clip]]
    ) -> Iterator[np.ndarray]:
        windows = [by_itself(clip) for _, clip in clips]
        return (scores for _, scores in self.model.scores(self.microphones(features), windows))


@dataclass(frozen=True)
class FbcrnnTeacher:
    folder: str  # the tagger's run
    device: str = field(repr=False)
    version: float  # when its weights were written
    longest: int = 10

    @cached_property
    def model(self) -> Recogniser:
        run = Run(Path(self.folder))
        model = tagger_network(
            FbcrnnTaggerConfig(**run.read("config")), len(run.read("manifest")["classes"])
        )
        model.load_state_dict(load_file(run.folder / WEIGHTS))
        return model.to(self.device).eval()

    @property
    def rate(self) -> int:
        return self.model.spectrum.rate // self.model.spectrum.expansion

    @property
    def sizes(self) -> tuple[int, int]:
        return self.model.network.classes, self.model.network.size

    @torch.no_grad()
    def hear(self, windows: np.ndarray) -> np.ndarray:
        """The embedding is the mean over time of what the two classifiers read."""
        model, rows = self.model, []
        frames = np.concatenate(list(model.spectrum.stream([windows.T])))
        spectra = list(frames.swapaxes(0, 1)[:, :, None, None])
        for first in range(0, len(spectra), VIEWS_AT_ONCE):
            planes = model.planes(model.spectra(spectra[first : first + VIEWS_AT_ONCE]))
            encoded = model.network.encode(planes)
            rows.append(torch.cat([model.network.classify(encoded).tags, encoded.mean(1)], 1).cpu())
        return torch.cat(rows).numpy()
