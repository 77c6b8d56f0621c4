import streamlit as st

from core.review.clips import queues
from core.web.editor import editor
from core.web.widgets import empty_state, required_dataset
from core.workspace.layers import prediction_layers

heading, left, right = st.columns([2, 1, 1], vertical_alignment="bottom")
heading.title("Review")
dataset = required_dataset()
layers, clips = prediction_layers(dataset), queues(dataset)
owner, selected = st.session_state.get("selected clips", (None, []))
if owner == dataset.id:
    clips["Selected"] = selected
if not clips:
    empty_state("All these recordings are set aside for scoring.", "data", "Import more")

wanted = st.query_params.get("queue")
queue = left.selectbox("Clips", clips, list(clips).index(wanted) if wanted in clips else 0)
layer = right.selectbox("Pseudo-labels from", layers, placeholder="No run yet", disabled=not layers)
editor(dataset, queue, clips[queue], layer)
if queue == "Selected" and any(dataset.recording(x.timeline).split != "train" for x in selected):
    st.info(
        "Validation clips show their imported truth. Your corrections of them are kept and "
        "exported, but no run learns from them, and scores stay those of the imported truth."
    )
