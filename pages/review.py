import streamlit as st

from core.review.clips import activity_queues, queues
from core.web.editor import editor
from core.web.widgets import empty_state, plain, required_dataset
from core.workspace.activities import has_activities
from core.workspace.layers import prediction_layers

heading, middle, left, right = st.columns([0.8, 1.2, 1, 1], vertical_alignment="bottom")
heading.title("Review")
dataset = required_dataset()
if (activities := has_activities(dataset)) or dataset.shares_clocks():
    st.session_state.setdefault(f"activities {dataset.id}", activities)
    middle.segmented_control(
        "Label",
        [False, True],
        format_func=lambda on: "Activities" if on else "Sounds",
        required=True,
        key=f"activities {dataset.id}",
        persist_state="session",
        help="Sounds lie in one recording, and may overlap. One activity holds for all nodes.",
    )
    activities = st.session_state[f"activities {dataset.id}"]
layers = prediction_layers(dataset, activities)
clips = activity_queues(dataset) if activities else queues(dataset)
owner, selected, (rival, found) = st.session_state.get("selected clips", (None, [], ("", [])))
if owner == (dataset.id, activities):
    clips["Selected"] = selected
if not clips:
    empty_state("All these recordings are set aside for scoring.", "data", "Import more")

queue = left.selectbox("Clips", clips, key=f"queue {dataset.id} {activities}")
splits = {"train"}
if queue == "Selected" and not activities:
    splits = {dataset.recording(clip.timeline).split for clip in selected}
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
