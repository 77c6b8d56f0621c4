"""The parts of Results that answer to the hand: the sliders, and the confusion matrix."""

from collections.abc import Sequence

import streamlit as st

from core.audio.clips import Clip
from core.recipes.rescoring import Decoding, events_in_cell, results_of
from core.web.figures import show
from core.web.listening import Sound, listen
from core.web.score_figures import confusion_matrix
from core.web.widgets import plain
from core.workspace.datasets import Dataset
from core.workspace.runs import Run

THRESHOLDS = [step / 20 for step in range(1, 20)]
SLIDERS = {
    "Threshold": (THRESHOLDS, "An event lasts while its score is above this."),
    "Peak threshold": (THRESHOLDS, "An event counts only if its score gets above this somewhere."),
    "Median filter, s": (
        [0, 0.25, 0.45, 0.7, 1, 1.5, 2, 2.7],
        "Scores are smoothed over this long. PSDS and the curves follow this slider alone.",
    ),
}


def detectors(runs: Sequence[Run]) -> dict[str, Run]:
    return {run.name: run for run in runs if "confusion" in results_of(run, Decoding())}


def decoding_sliders(runs: Sequence[Run]) -> Decoding:
    if not detectors(runs):
        return Decoding()
    with st.container(border=True):
        values = [
            column.select_slider(
                label,
                [-1, *options],
                format_func=lambda value: "as trained" if value < 0 else f"{value:g}",
                help=meaning,
                key=label,
            )
            for column, (label, (options, meaning)) in zip(
                st.columns(3, gap="large"), SLIDERS.items(), strict=True
            )
        ]
        decoding = Decoding(*(None if value < 0 else value for value in values))
        if decoding != Decoding():
            st.markdown(
                ":orange-badge[Exploratory] Settings that are chosen on these recordings flatter "
                "their scores. The runs keep their own."
            )
    return decoding


def confusion_panel(dataset: Dataset, runs: Sequence[Run], decoding: Decoding) -> None:
    if not (named := detectors(runs)):
        return
    st.subheader("Confusion matrix", anchor=False)
    run = named[st.selectbox("Of", named, disabled=len(named) == 1)]
    confusion = results_of(run, decoding)["confusion"]
    key = f"confusion {run.name} {decoding}"
    clicked = show(confusion_matrix(**confusion), key, on_select="rerun", selection_mode="points")
    if not clicked.selection.points:
        st.caption(
            "Click a cell to hear its events. They are paired by their edges, as for event F1: "
            "one whose edges are off counts as missed and as spurious."
        )
        return
    true, found = (round(clicked.selection.points[0][axis]) for axis in "yx")
    names = [*confusion["classes"], "nothing"]
    st.write(f"**{plain(names[true])}**, found as **{plain(names[found])}**")
    sounds = [
        Sound(Clip(x.timeline, x.onset, x.offset), f"{x.onset:.1f} to {x.offset:.1f} s")
        for x in events_in_cell(run, decoding, true, found).itertuples()
    ]
    if sounds:
        listen(dataset, sounds, f"{key} {true} {found}", columns=2, margin=0.5)
    else:
        st.caption("This cell has no events.")
