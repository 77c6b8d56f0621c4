"""Where else a verdict could hold."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from core.audio.clips import CLIP_SECONDS, Clip
from core.labels.table import Label, crop
from core.review.index import Index
from core.review.similar import best_spans, scores_for, sharpened
from core.workspace.datasets import Dataset
from core.workspace.layers import stacked_labels, whole_layer

NEAR_IDENTICAL, MOST_CARRIED, FURTHEST_CLIPS = 0.85, 100, 30


@lru_cache(2)
def guesses_of(dataset: Dataset, layer: str, name: str, classes: tuple) -> list[Label]:
    return [label for label in whole_layer(dataset, layer) if label.name == name]


def continued(judged: Label, guesses: Sequence[Label]) -> Iterator[Label]:
    """What a model has in the neighbouring clips, as far as it goes on without a pause."""
    own = [label for label in guesses if label.timeline == judged.timeline]
    for way in (-1, 1):
        edge = judged.offset if way > 0 else judged.onset
        for _ in range(FURTHEST_CLIPS if edge % CLIP_SECONDS == 0 else 0):
            beyond = crop(own, *sorted((edge, edge + way * CLIP_SECONDS)))
            if not (touching := [label for label in beyond if edge in label[1:3]]):
                break
            yield touching[0]
            if (edge := touching[0].offset if way > 0 else touching[0].onset) % CLIP_SECONDS:
                break


def carried_over(
    dataset: Dataset, index: Index | None, layer: str, judged: Label, drawn: bool
) -> tuple[list[Label], list[Label]]:
    """Where a verdict on a model's label could hold too: in the neighbouring clips, and on sounds
    that are nearly the same. For a `drawn` event, these are sounds that the model has missed.
    Nothing that people have labelled is among them."""
    if dataset.recording(judged.timeline).split != "train":
        return [], []
    guesses = guesses_of(dataset, layer, judged.name, tuple(dataset.classes()))
    beside, alike = [] if drawn else list(continued(judged, guesses)), []
    if index and not judged.is_tag:
        query = index.vector(Clip(*judged[:3]))
        if drawn:
            spans = best_spans(index, scores_for(index, query, [judged]), MOST_CARRIED)
            near = (Label(*span, judged.name) for span, score in spans if score > NEAR_IDENTICAL)
            alike = [sharpened(dataset, label) for label in near]
        else:
            close = scores_for(index, query, []).ravel() > NEAR_IDENTICAL - 0.1
            paths = {
                index.clips[n].timeline for n in np.unique(np.flatnonzero(close) // CLIP_SECONDS)
            }
            events = (x for x in guesses if x.timeline in paths and not x.is_tag)
            alike = [x for x in events if index.vector(Clip(*x[:3])) @ query > NEAR_IDENTICAL]

    def is_open(label: Label) -> bool:
        there = stacked_labels(dataset, layer, label.timeline, label[1:3])
        there = [x for x in crop(there, *label[1:3]) if x.name == label.name]
        return all(x.kind == "predictions" and not (drawn and x.present) for x in there)

    taken = [judged, *beside]
    alike = [x for x in alike if x.timeline != judged.timeline or not crop(taken, *x[1:3])]
    return list(filter(is_open, beside)), list(filter(is_open, alike[:MOST_CARRIED]))
