"""Mounts the editor. From there on the browser owns the review loop, through the routes."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.audio.clips import Clip
from core.colours import PALETTE
from core.labels.table import Label
from core.web.paths import ASSETS
from core.web.routes import ASSETS_URL
from core.workspace.corrections import finished_clips
from core.workspace.datasets import Dataset


def component(name: str, dataset: Dataset, data: dict[str, Any], **callbacks: Any) -> Any:
    """Mount assets/NAME/NAME.js, with its page and the style that all components share."""
    files = f"{name}/{name}.html", "editor/editor.css", "editor/mount.js"
    html, css, js = ((ASSETS / file).read_text(encoding="utf-8") for file in files)
    common = {
        "module": f"{ASSETS_URL}/{name}/{name}.js",
        # Names the dataset in the browser's storage, where two workspaces may meet.
        "store": f"{dataset.workspace.folder} {dataset.name}",
        "dataset": dataset.name,
        "classes": dataset.classes(),
        "palette": PALETTE,
    }
    mount = st.components.v2.component(name, html=html, css=css, js=js)
    return mount(key=name, data=common | data, **callbacks)


def editor(
    dataset: Dataset, queue: str, clips: Sequence[Clip], layer: str | None, found: Sequence[Label]
) -> None:
    """`found` are events to show for comparison, which cannot be edited."""
    timelines, finished = {clip.timeline for clip in clips}, finished_clips(dataset)
    data = {
        "queue": queue,
        "layer": layer,
        "found": [event[:4] for event in found if event.timeline in timelines],
        "clips": [[*clip, clip[:2] in finished] for clip in clips],
    }
    component("editor", dataset, data)
