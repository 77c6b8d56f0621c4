"""Mounts the editor. From there on the browser owns the review loop, through the routes."""

from collections.abc import Sequence

import streamlit as st

from core.audio.clips import Clip
from core.colours import PALETTE
from core.labels.table import Label
from core.web.paths import ASSETS
from core.web.routes import ASSETS_URL
from core.workspace.corrections import finished_clips
from core.workspace.datasets import Dataset


def editor(
    dataset: Dataset, queue: str, clips: Sequence[Clip], layer: str | None, found: Sequence[Label]
) -> None:
    """`found` are events to show for comparison, which cannot be edited."""
    timelines = {clip.timeline for clip in clips}
    html, css, js = (
        (ASSETS / "editor" / name).read_text(encoding="utf-8")
        for name in ("editor.html", "editor.css", "mount.js")
    )
    finished = finished_clips(dataset)
    st.components.v2.component("editor", html=html, css=css, js=js)(
        key="editor",
        data={
            "module": f"{ASSETS_URL}/editor/editor.js",
            # Names the dataset in the browser's storage, where two workspaces may meet.
            "store": f"{dataset.workspace.folder} {dataset.name}",
            "dataset": dataset.name,
            "queue": queue,
            "layer": layer,
            "classes": dataset.classes(),
            "found": [event[:4] for event in found if event.timeline in timelines],
            "palette": PALETTE,
            "clips": [[*clip, clip[:2] in finished] for clip in clips],
        },
    )
