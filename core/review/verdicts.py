"""How often a model was right, by the corrections that lie over its labels."""

from collections import Counter, defaultdict

from core.labels.activities import is_clock
from core.labels.intervals import Intervals
from core.labels.table import Label
from core.workspace.activities import activities
from core.workspace.datasets import Dataset
from core.workspace.layers import stacked_labels, timelines_in, whole_layer

Spans = dict[tuple[str, str], Intervals]


def spans_of(labels: list[Label]) -> Spans:
    spans: Spans = defaultdict(Intervals)
    for label in labels:
        for name in (label.name, ""):  # the second is any class
            spans[label.timeline, name].add(label.onset, label.offset)
    return spans


def share(label: Label, spans: Spans, name: str) -> float:
    gaps = spans[label.timeline, name].gaps(label.onset, label.offset)
    return 1 - sum(end - start for start, end in gaps) / max(label.offset - label.onset, 1e-9)


def verdicts(dataset: Dataset, layer: str) -> dict[str, Counter[str]]:
    """For each class, the model's labels that were right and wrong, and yours that it missed.

    A label is judged once half of it is corrected, and right if half of that is confirmed.
    """
    heard = stacked_labels(dataset, kinds=("corrections",)) + activities(
        dataset, kinds=("corrections",)
    )
    labelled = timelines_in(dataset, layer) - {
        x.path for x in dataset.recordings() if x.split == "blind"
    }
    confirmed = [label for label in heard if label.present and label.timeline in labelled]
    guesses = whole_layer(dataset, layer, corrected_only=True)
    judged, present, guessed = spans_of(heard), spans_of(confirmed), spans_of(guesses)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for guess in guesses:
        # One activity rules out all others.
        if (known := share(guess, judged, "" if is_clock(guess.timeline) else guess.name)) >= 0.5:
            kept = share(guess, present, guess.name)
            counts[guess.name][
                "right" if kept >= known / 2 or (guess.is_tag and kept > 0) else "wrong"
            ] += 1
    for label in confirmed:
        counts[label.name]["missed"] += share(label, guessed, label.name) < 1e-6
    return dict(counts)
