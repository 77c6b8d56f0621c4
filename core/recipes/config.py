"""The settings of an event detection run. Their values are in presets/."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, ValidationError

from core.errors import EarmarkError

PRESETS = Path(__file__).parent / "presets"
Fraction = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0)]
Sizes = Annotated[
    list[PositiveInt], BeforeValidator(lambda v: v.split(",") if isinstance(v, str) else v)
]


class EventsConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seed: int = Field(ge=0, lt=2**32)
    device: Literal["auto", "cpu", "cuda"]
    threads: int = Field(ge=0, le=1024)
    pseudo_labels: str

    rate: int = Field(ge=4000, le=384_000)
    window: int = Field(ge=64, le=65_536)
    hop: int = Field(ge=16)
    bands: int = Field(ge=8, le=512)
    clip_seconds: float = Field(ge=1, le=120)

    model: Literal["crnn"]
    strategy: Literal["none"]
    channels: Sizes = Field(min_length=2)
    width: PositiveInt

    steps: PositiveInt
    batch_size: int = Field(ge=4, le=1024)
    synthetic_share: float = Field(gt=0)
    timed_share: float = Field(gt=0)
    tagged_share: float = Field(gt=0)
    unlabelled_share: float = Field(gt=0)
    learning_rate: float = Field(gt=0)
    weight_decay: Weight
    frame_weight: Weight
    tag_weight: Weight
    consistency_weight: Weight
    ramp_up: float = Field(gt=0, le=1)
    teacher_decay: Fraction

    mix_chance: Fraction
    room_chance: Fraction
    filter_db: Weight
    band_shift: int = Field(ge=0)

    median_share: Fraction
    dip_share: Fraction
    threshold: Fraction
    peak_threshold: Fraction
    absent_threshold: Fraction


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    pairs = [setting.partition("=") for setting in settings]
    for key, equals, _ in pairs:
        if not equals:
            raise EarmarkError(f'The setting "{key}" should read KEY=VALUE, such as steps=500.')
    return {key.strip(): value.strip() for key, _, value in pairs}


def load_config(preset: str = "fast", settings: Mapping[str, Any] | None = None) -> EventsConfig:
    if preset not in preset_names():
        raise EarmarkError(f"There is no preset {preset}; there is {', '.join(preset_names())}.")
    values = tomllib.loads((PRESETS / f"{preset}.toml").read_text(encoding="utf-8"))
    try:
        config = EventsConfig(**{**values, **(settings or {})})
    except ValidationError as error:
        problem = error.errors()[0]
        key = problem["loc"][0]
        if problem["type"] == "extra_forbidden":
            known = ", ".join(EventsConfig.model_fields)
            raise EarmarkError(f"There is no setting {key}; there are {known}.") from error
        raise EarmarkError(f"{key}={problem['input']}: {problem['msg']}.") from error
    if config.hop > config.window:
        raise EarmarkError(f"hop={config.hop} is longer than window={config.window}.")
    return config
