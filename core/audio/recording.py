from typing import Literal, NamedTuple

Split = Literal["train", "validation", "test"]
Domain = Literal["real", "synthetic"]


class Recording(NamedTuple):
    """An audio file where its owner keeps it. Its path in the dataset also names its timeline."""

    path: str
    seconds: float
    rate: int
    channels: int
    split: Split = "train"
    domain: Domain = "real"
