"""Mounts the editor. From there on the browser owns the review loop, through the routes."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.audio.clips import Clip
from core.colours import PALETTE
from core.labels.table import Label
from core.review.queues import BLIND, CHECKS, SMART, Choice
from core.web.paths import ASSETS
from core.web.routes import ASSETS_URL
from core.workspace.corrections import default_author
from core.workspace.datasets import Dataset
from core.workspace.log import clip_states, latest_number


def component(name: str, dataset: Dataset, data: dict[str, Any], **callbacks: Any) -> Any:
    """Mount assets/NAME/NAME.js, with its page and what all components share."""
    files = f"{name}/{name}.html", "editor/common.html", "editor/editor.css", "editor/mount.js"
    own, shared, css, js = ((ASSETS / file).read_text(encoding="utf-8") for file in files)
    html = own.replace("<!-- common -->", shared)
    common = {
        "module": f"{ASSETS_URL}/{name}/{name}.js",
        # Names the dataset in the browser's storage, where two workspaces may meet.
        "store": f"{dataset.workspace.folder} {dataset.name}",
        "dataset": dataset.name,
        "classes": dataset.classes(),
        "palette": PALETTE,
        "author": default_author(),
    }
    mount = st.components.v2.component(name, html=html, css=css, js=js)
    return mount(key=name, data=common | data, **callbacks)


def editor(
    dataset: Dataset,
    queue: Sequence,
    clips: Sequence[Clip],
    choice: Choice,
    way: str,
    found: tuple[str, Sequence[Label]],
    of_activities: bool,
) -> None:
    """`queue` names the choices that gave these clips. `found` is a run's name and its events, to
    show in place of the compared run's."""
    timelines, states = {clip.timeline for clip in clips}, clip_states(dataset)
    events = [(x.name, x.onset, x.offset, x.timeline) for x in found[1] if x.timeline in timelines]
    if is_smart := choice.order in (SMART, CHECKS):  # so that Back retraces the clips that are done
        turns = {place: turn for turn, place in enumerate(states)}
        clips = sorted(clips, key=lambda clip: turns.get(clip[:2], len(turns)))
    data = {
        "queue": queue,
        "smart": [queue[0], choice, of_activities] if is_smart else None,
        "way": way,
        "next": "Results has the score." if queue[0] == BLIND else "Retrain below.",
        "layer": choice.layer,
        "other": found[0] if events else choice.other,
        "brush": choice.name,
        "found": events,
        "seen": latest_number(dataset),
        "clips": [[*clip, states.get(clip[:2])] for clip in clips],
    }
    component("editor", dataset, data)


def grid(dataset: Dataset, queue: Sequence, candidates: Sequence[Label]) -> None:
    rows = [(*x[:4], x.is_tag, x.score) for x in candidates]
    component("grid", dataset, {"queue": queue, "candidates": rows, "seen": latest_number(dataset)})


def similar_grid(dataset: Dataset, example: str) -> None:
    """`example` is an event as JSON, which the grid sends back with each search."""
    data = {"queue": example, "like": example, "candidates": [], "seen": latest_number(dataset)}
    component("grid", dataset, data)
