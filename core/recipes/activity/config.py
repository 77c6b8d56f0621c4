"""The settings of FBCRNNs. Their values are in the presets' [fbcrnn] table and those after it."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from core.audio.array import ArraySpectrum
from core.errors import EarmarkError
from core.recipes.config import AnyCase, Basics, Fraction, Sizes, Weight, build, tagger_name

INPUTS = ("single-channel", "single-node", "multi-node")
# The settings that a teacher's labels depend on.
TEACHING = {
    "pseudo_labels",
    "forest",
    "forest_nodes",
    "mapping",
    "trees",
    "leaf_size",
    "context",
    "folds",
    "expansion",
}


class FbcrnnConfig(Basics):
    side_by_side: int = Field(ge=1, le=256)
    low_hertz: float = Field(ge=0, le=1500)
    windows: PositiveInt
    phase: Literal["peak", "band", "none"]
    normalise: bool

    blocks: Literal["strided", "pooled"]
    channels: Sizes = Field(max_length=16)
    temporal: int = Field(ge=0, le=16)
    width: PositiveInt
    layers: int = Field(ge=1, le=8)

    end_weight: Weight
    second_chance: Fraction
    balance: Fraction
    least_clips: int = Field(ge=0)
    averaged: PositiveInt
    average_every: float = Field(gt=0, le=1)

    gain: Weight
    band_warp: Weight
    time_warp: float = Field(ge=0, lt=0.4)
    time_mask: int = Field(ge=0)
    band_mask: int = Field(ge=0)
    node_dropout: float = Field(ge=0, lt=1)

    def spectrum(self, has_pairs: bool) -> ArraySpectrum:
        """Frames keep their length under time expansion, and average more windows."""
        settings = self.model_dump(include={"window", "bands", "low_hertz", "expansion"})
        settings |= {key: getattr(self, key) * self.expansion for key in ("rate", "hop", "windows")}
        return ArraySpectrum(**settings, phase=self.phase if has_pairs else "none")

    def check(self) -> None:
        if self.rate % self.hop or self.hop % self.windows or self.hop > self.window * self.windows:
            raise EarmarkError(
                f"hop={self.hop} should divide rate={self.rate}, and windows={self.windows} should "
                f"divide it into steps of at most window={self.window}."
            )


class FbcrnnTaggerConfig(FbcrnnConfig):
    model: Annotated[Literal["fbcrnn"], AnyCase]


class ActivityConfig(FbcrnnConfig):
    input: Annotated[Literal["single-channel", "single-node", "multi-node"], AnyCase]
    role: Annotated[Literal["student", "oracle"], AnyCase]
    rounds: int = Field(ge=1, le=20)
    absence: str
    agreement: Weight

    pseudo_labels: Annotated[str, BeforeValidator(tagger_name)]
    forest: str
    forest_nodes: str
    mapping: Literal["forest", "linear"]
    trees: int = Field(ge=1, le=2000)
    leaf_size: PositiveInt
    context: int = Field(ge=0, le=360)
    folds: int = Field(ge=3, le=100)
    score_folds: bool


def activity_config(
    preset: str = "fast", settings: Mapping[str, Any] | None = None
) -> ActivityConfig:
    kind = build(ActivityConfig, preset, settings, "fbcrnn", "activity").input
    config = build(ActivityConfig, preset, settings, "fbcrnn", "activity", kind)
    return config.model_copy(update={"rounds": 1}) if config.role == "oracle" else config


def fbcrnn_tagger_config(
    preset: str, settings: Mapping[str, Any] | None = None
) -> FbcrnnTaggerConfig:
    return build(FbcrnnTaggerConfig, preset, settings, "fbcrnn", "fbcrnn-tagger")
