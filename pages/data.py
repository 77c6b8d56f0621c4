from pathlib import Path
from typing import get_args

import streamlit as st

from core.datasets.importing import import_dataset
from core.datasets.summary import class_table, node_table, split_table
from core.errors import EarmarkError
from core.labels.table import Kind
from core.recipes.exporting import Format, export_archive
from core.review.overview import next_step
from core.web.widgets import (
    chosen_dataset,
    page,
    plain,
    progress_bar,
    sentences,
    skipped_table,
    use_dataset,
)
from core.workspace.activities import has_activities, is_on_wall
from core.workspace.datasets import open_dataset
from core.workspace.store import Workspace

KINDS: dict[Kind | None, str] = {
    None: "Truth, or predictions if they have scores",
    "truth": "Truth: unmarked time is empty",
    "partial": "Partial: unmarked time is unknown",
    "predictions": "Predictions: a model made them",
}


def typed_path(text: str) -> Path:
    return Path(text.strip().strip("\"'"))  # file managers copy paths in quotes


st.title("Data")
dataset = chosen_dataset()

with st.form("import"):
    left, right = st.columns([2, 1])
    folder = left.text_input(
        "Folder of recordings",
        placeholder="A folder of audio or of nodes, a data set such as DESED or SINS, or a file",
    )
    name = right.text_input("Name", placeholder="The folder's name")
    labels = st.text_input(
        "Label file (optional)",
        placeholder="A table of filename, onset, offset and event_label; or a diary",
    )
    with st.expander("More choices"):
        kind = st.selectbox("The labels are", list(KINDS), format_func=KINDS.__getitem__)
        percent = st.number_input(
            "Percent of labelled recordings to set aside for scoring",
            min_value=0,
            max_value=90,
            value=None,
            placeholder="20, if there are ten or more",
        )
    submitted = st.form_submit_button("Import", type="primary")

if submitted:
    with sentences(), progress_bar() as progress:
        if not folder.strip():
            raise EarmarkError("Type the path of a folder of recordings.")
        st.session_state["imported"] = report = import_dataset(
            Workspace(),
            typed_path(folder),
            name.strip() or typed_path(folder).expanduser().resolve().name,
            typed_path(labels) if labels.strip() else None,
            kind,
            None if percent is None else percent / 100,
            progress=progress,
        )
        use_dataset(report.dataset)
        st.rerun()

if report := st.session_state.pop("imported", None):
    st.success(plain(report.summary))
    for note in report.notes:
        st.info(plain(note))
    skipped_table([each._asdict() for each in report.skipped])
    step = next_step(open_dataset(Workspace(), report.dataset))
    st.page_link(page(step.page), label=step.action, icon=":material/arrow_forward:")

if dataset:
    st.subheader(plain(dataset.name), anchor=False)
    st.caption(f"Read from {plain(str(dataset.root))}, and never changed.")
    left, right = st.columns(2)
    left.dataframe(split_table(dataset), hide_index=True)
    if dataset.shares_clocks():
        left.dataframe(node_table(dataset), hide_index=True)
    if classes := class_table(dataset):
        right.dataframe(classes, hide_index=True)
        with left.container(horizontal=True):
            titles = [
                "DCASE",
                "CSV",
                *["a diary"] * (has_activities(dataset) and is_on_wall(dataset)),
            ]
            for to, title in zip(get_args(Format), titles, strict=False):
                st.download_button(
                    f"Export labels as {title}",
                    lambda to=to: export_archive(dataset, to),  # type: ignore[misc]
                    file_name="labels.zip",
                    on_click="ignore",
                )
        left.caption(
            "An export has your corrections and imported labels and, where there are neither, the "
            "newest model's guesses."
        )
