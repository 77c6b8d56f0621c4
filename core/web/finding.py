"""The routes that search the index. Each takes JSON, which pydantic checks."""

from typing import Any, NamedTuple

from pydantic import TypeAdapter

from core.audio.clips import Clip
from core.errors import EarmarkError
from core.jobs.indexing import ready_index
from core.labels.table import Label
from core.review.carrying import carried_over
from core.review.ordering import upcoming
from core.review.queues import Choice
from core.review.ranking import CHECK
from core.review.similar import judged_of, more_like, shaped_like
from core.workspace.datasets import Dataset

PAGE = 24


class Order(NamedTuple):
    source: str
    choice: Choice
    activities: bool
    passed: list[tuple[str, float]]
    place: int


class Search(NamedTuple):
    example: Label
    passed: list[Label]


class Verdict(NamedTuple):
    layer: str
    judged: Label
    drawn: bool


def order(dataset: Dataset, body: bytes) -> list[Any]:
    picks = upcoming(dataset, ready_index(dataset), *TypeAdapter(Order).validate_json(body))
    return [(*clip[:2], reason, reason == CHECK) for clip, reason in picks]


def similar(dataset: Dataset, body: bytes) -> list[Any]:
    example, passed = TypeAdapter(Search).validate_json(body)
    example = example._replace(name=dataset.renames().get(example.name, example.name))
    index = ready_index(dataset)
    if not index or not index.real or not len(index.seconds(Clip(*example[:3]))):
        raise EarmarkError("Similar sounds are found from training and validation recordings only.")
    found = more_like(index, example, judged_of(dataset, example.name), passed, PAGE)
    return [(*label[:4], False, label.score) for label in shaped_like(dataset, example, found)]


def carry(dataset: Dataset, body: bytes) -> dict[str, list[Any]]:
    found = carried_over(dataset, ready_index(dataset), *TypeAdapter(Verdict).validate_json(body))
    return {
        key: [x[:3] for x in some] for key, some in zip(("beside", "alike"), found, strict=True)
    }
