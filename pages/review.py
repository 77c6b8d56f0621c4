import streamlit as st

from core.review.clips import queues
from core.web.editor import editor
from core.web.widgets import empty_state, plain, required_dataset
from core.workspace.layers import prediction_layers

heading, left, right = st.columns([2, 1, 1], vertical_alignment="bottom")
heading.title("Review")
dataset = required_dataset()
layers, clips = prediction_layers(dataset), queues(dataset)
owner, selected, (rival, found) = st.session_state.get("selected clips", (None, [], ("", [])))
if owner == dataset.id:
    clips["Selected"] = selected
if not clips:
    empty_state("All these recordings are set aside for scoring.", "data", "Import more")

queue = left.selectbox("Clips", clips, key=f"queue {dataset.id}")
splits = (
    {dataset.recording(x.timeline).split for x in selected} if queue == "Selected" else {"train"}
)
layer = None
if "train" in splits:
    layer = right.selectbox(
        "Pseudo-labels from", layers, placeholder="No run yet", disabled=not layers
    )
editor(dataset, queue, clips[queue], layer, found if queue == "Selected" else [])
if splits != {"train"}:
    st.info(
        "Validation clips show their imported truth"
        + f" and, as thin bars under it, what {plain(rival)} found" * bool(rival)
        + ". Your corrections of them are kept and exported, but no run learns from them, and "
        "scores stay those of the imported truth."
    )
