"""From a figure to sound, and from there to Review."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from core.audio.clips import CLIP_SECONDS, Clip, clip_at
from core.labels.table import Label
from core.progress import counted
from core.web.widgets import page, plain, sentences
from core.workspace.datasets import Dataset

AT_ONCE = 6


class Sound(NamedTuple):
    stretch: Clip
    remark: str = ""


def listen(
    dataset: Dataset,
    sounds: Sequence[Sound],
    key: str,
    columns: int,
    margin: float = 0,
    found: tuple[str, Sequence[Label]] = ("", ()),
) -> None:
    """Players for the sounds, a few at a time. The first starts by itself.

    `found` is a run's name and its events, for Review to show beside the labels.
    """
    from core.review.media import clip_samples, sound

    pages = math.ceil(len(sounds) / AT_ONCE)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Open in Review", icon=":material/hearing:", key=f"review {key}"):
            clips = (clip_at(dataset.recording(x.timeline), x.onset) for x, _ in sounds)
            st.session_state["selected clips"] = dataset.id, list(dict.fromkeys(clips)), found
            st.session_state[f"queue {dataset.id}"] = "Selected"
            # With the query unchanged: each change is one more stop for the browser's Back.
            st.switch_page(page("review"), query_params=st.query_params.to_dict())
        number = 1
        if pages > 1:
            number = st.number_input(
                "Page", 1, pages, key=f"page {key}", label_visibility="collapsed", width=130
            )
        st.caption(counted(len(sounds), "sound") + f", page {number} of {pages}" * (pages > 1))
    places = st.columns(columns)
    for index, (stretch, remark) in enumerate(sounds[(number - 1) * AT_ONCE :][:AT_ONCE]):
        with places[index % columns], sentences():
            rate, onset = dataset.recording(stretch.timeline).rate, max(0, stretch.onset - margin)
            offset = min(stretch.offset + margin, onset + CLIP_SECONDS + 1)
            when = f"{stretch.onset:.1f} to {stretch.offset:.1f} s"
            st.caption(plain(" · ".join(filter(None, [Path(stretch.timeline).name, when, remark]))))
            samples = clip_samples(dataset.root, Clip(stretch.timeline, onset, offset), rate)
            st.audio(sound(samples, rate), autoplay=index == 0)
