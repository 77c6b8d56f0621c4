"""An FBCRNN together with the microphones that it hears."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

import numpy as np
import torch
from torch import Tensor, nn

from core.audio.clips import Clip
from core.models.crnn import Prediction
from core.models.fbcrnn import FBCRNN
from core.models.planes import Planes
from core.recipes.activity.config import FbcrnnConfig
from core.training.array_augment import peak_normalised
from core.training.device import mixed_precision, sent
from core.training.windows import Microphones, View, parts_of

VIEWS_AT_ONCE = 24


class Recogniser(nn.Module):
    def __init__(
        self, config: FbcrnnConfig, classes: int, nodes: Sequence[str], kind: str, has_pairs: bool
    ) -> None:
        super().__init__()
        self.nodes, self.kind, self.normalise = tuple(nodes), kind, config.normalise
        self.spectrum, self.frame_rate = config.spectrum(has_pairs), config.rate // config.hop
        each = parts_of(self.spectrum, kind)
        planes = {
            "single-channel": 1,
            "single-node": each + len(nodes),
            "multi-node": each * len(nodes),
        }
        shape = config.model_dump(
            include={"bands", "blocks", "channels", "temporal", "width", "layers"}
        )
        self.planes = Planes(config.bands, unit=config.phase == "peak")
        self.network = FBCRNN(planes[kind], classes=classes, **shape)
        self.network.spectral.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def spectra(self, arrays: Sequence[np.ndarray]) -> Tensor:
        spectra = sent(np.stack(arrays), self.planes.mean.device).float()
        return peak_normalised(spectra) if self.normalise else spectra

    def with_nodes(self, planes: Tensor, views: Sequence[View]) -> Tensor:
        """A single node's planes are joined by one for each node, which says whose they are."""
        if self.kind != "single-node":
            return planes
        which = torch.eye(len(self.nodes))[[self.nodes.index(view.nodes[0]) for view in views]]
        return torch.cat(
            [planes, which.to(planes)[..., None, None].expand(-1, -1, *planes.shape[2:])], 1
        )

    def forward(self, planes: Tensor) -> Prediction:
        with mixed_precision(planes.device):
            return self.network(planes)

    @torch.no_grad()
    def hear(
        self, arrays: Sequence[np.ndarray], views: Sequence[View], forwards: bool = False
    ) -> np.ndarray:
        """Scores for spectra of one length: the mean of both ends or, `forwards`, the last."""
        planes = self.with_nodes(self.eval().planes(self.spectra(arrays)), views)
        with mixed_precision(planes.device):
            return (self.network.latest(planes) if forwards else self(planes).tags).cpu().numpy()

    def scores(
        self, microphones: Microphones, clips: Sequence[Clip], forwards: bool = False
    ) -> Iterator[tuple[int, np.ndarray]]:
        """The place of each clip that was recorded, and its mean score over all its views."""
        rows = (
            (at, clip, view) for at, clip in enumerate(clips) for view in microphones.views(clip)
        )

        def heard() -> Iterator[tuple[int, np.ndarray]]:
            for seconds, alike in groupby(rows, lambda row: row[1].offset - row[1].onset):
                count = VIEWS_AT_ONCE * (10 if seconds <= 1 else 1)
                while some := list(islice(alike, count)):
                    places, own, views = zip(*some, strict=True)
                    arrays = list(map(microphones.read, own, views))
                    yield from zip(places, self.hear(arrays, views, forwards), strict=True)

        for place, group in groupby(heard(), lambda row: row[0]):
            yield place, np.mean([scores for _, scores in group], axis=0)
