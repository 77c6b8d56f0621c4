"""How layers stack. Review, export and training all see labels through `stack`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from core.labels.intervals import Intervals
from core.labels.table import Label

# What a correction leaves of a model's event is dropped below this length: it is only the
# difference between two opinions about one edge.
SLIVER_SECONDS = 0.5


def stack(layers: Iterable[list[Label]]) -> list[Label]:
    """Flatten layers, given from the top down: each speaks only where all above are silent."""
    taken: dict[tuple[str, str], Intervals] = defaultdict(Intervals)
    heard: dict[tuple[str, str], Intervals] = defaultdict(Intervals)
    tagged: dict[tuple[str, str], Intervals] = defaultdict(Intervals)
    result: list[Label] = []
    for layer in layers:
        for label in layer:
            key = label.timeline, label.name
            pieces = uncovered(label, taken.get(key))
            # A tag overrules lower tags and "absent", but leaves events, and truth, to say when.
            if not label.is_event and (label.is_tag or label.kind not in ("truth", "partial")):
                pieces = [rest for piece in pieces for rest in uncovered(piece, tagged.get(key))]
            for piece in pieces:
                if piece.kind == "corrections" and piece.is_event:
                    heard[key].add(piece.onset, piece.offset)
                else:
                    result.append(piece)
        for label in layer:
            spans = tagged if label.present and label.is_tag else taken
            spans[label.timeline, label.name].add(label.onset, label.offset)
    # Corrections that touch are one event, even if they were made in two clips.
    return result + [
        Label(timeline, onset, offset, name, kind="corrections")
        for (timeline, name), events in heard.items()
        for onset, offset in events
    ]


def uncovered(label: Label, above: Intervals | None) -> list[Label]:
    gaps = above.gaps(label.onset, label.offset) if above else None
    if gaps is None or gaps == [(label.onset, label.offset)]:
        return [label]
    if label.present and label.is_tag:
        # A tag cannot be cut: the sound may be in any part of its stretch.
        return [label] if gaps else []
    shortest = SLIVER_SECONDS if label.present and label.is_guess else 0
    return [label._replace(onset=a, offset=b) for a, b in gaps if b - a >= shortest]


def rejoined(events: Iterable[Label]) -> list[Label]:
    """Join a corrected or inferred event to what is left of the event that it was cut from."""
    result: list[Label] = []
    for event in sorted(events, key=lambda x: (x.timeline, x.name, x.onset)):
        last = result[-1] if result else event
        touch = (last.timeline, last.name, last.offset) == (event.timeline, event.name, event.onset)
        kinds = last.kind, event.kind
        if touch and (kinds.count("corrections") == 1 or "inferred" in kinds):
            result[-1] = event._replace(onset=last.onset)
        else:
            result.append(event)
    return result


def merged_classes(layer: list[Label], renames: Mapping[str, str]) -> list[Label]:
    """One layer under other names. That a class is absent does not deny the tag of another."""
    labels = [x._replace(name=renames[x.name]) if x.name in renames else x for x in layer]
    tagged: dict[tuple[str, str], Intervals] = defaultdict(Intervals)
    for tag in (label for label in labels if label.present and label.is_tag):
        tagged[tag.timeline, tag.name].add(tag.onset, tag.offset)
    return [
        piece
        for x in labels
        for piece in ([x] if x.present else uncovered(x, tagged.get((x.timeline, x.name))))
    ]


def unheard(labels: Iterable[Label], others: Iterable[Label]) -> list[Label]:
    """The parts of these labels where no other one of their kind and class is present."""
    heard: dict[tuple, Intervals] = defaultdict(Intervals)
    for x in (label for label in others if label.present):
        heard[x.timeline, x.name, x.is_tag].add(x.onset, x.offset)
    pieces = (uncovered(x, heard.get((x.timeline, x.name, x.is_tag))) for x in labels)
    return [piece for some in pieces for piece in some if piece.offset > piece.onset]
