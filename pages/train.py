import streamlit as st

from core.jobs import queue
from core.progress import counted
from core.recipes.config import load_config, parse_settings
from core.recipes.prepare import prepare_run, usual_steps
from core.web.jobs import run_card
from core.web.widgets import required_dataset, sentences
from core.workspace.corrections import edit_count
from core.workspace.history import dataset_runs
from core.workspace.layers import prediction_layers

st.title("Train")
dataset = required_dataset()
layers, corrections = prediction_layers(dataset), edit_count(dataset)

with st.container(border=True):
    left, right = st.columns([2, 1])
    teacher = left.selectbox(
        "Learn from",
        [*layers, "none"],
        format_func=lambda name: (
            "Imported labels and your corrections"
            if name == "none"
            else f"Imported labels, your corrections and the pseudo-labels of {name}"
        ),
        key=f"teacher {dataset.id} {len(layers)}",  # a new run becomes the default
    )
    steps = right.number_input(
        "Steps",
        min_value=1,
        value=usual_steps(dataset),
        step=100,
        help="More steps take longer and usually score higher.",
    )
    with st.expander("More choices"):
        typed = st.text_input("Settings", placeholder="seed=1 learning_rate=0.002")
    with st.container(horizontal=True, vertical_alignment="center"):
        role = "teacher" if teacher == "none" else "student"
        launch = st.button(f"Train a {role}", type="primary")
        st.caption(f"It will learn from {counted(corrections, 'correction')}." * bool(corrections))
    if launch:
        with sentences(), st.spinner("Gathering the labels"):
            settings = {"pseudo_labels": teacher, "steps": steps} | parse_settings(typed.split())
            queue.submit(prepare_run(dataset, load_config("fast", settings)))

for index, run in enumerate(dataset_runs(dataset)):
    run_card(run, curves=index == 0 or run.status().state == "running")
