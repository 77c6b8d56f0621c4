"""A run as the pages show it, live while it is active."""

import streamlit as st

from core.jobs import queue
from core.progress import duration
from core.web.widgets import describe, plain, sentences, skipped_table
from core.workspace.runs import Run

STATE_COLOURS = {"done": "green", "running": "blue", "failed": "red", "interrupted": "orange"}


def run_card(run: Run, curves: bool = False) -> None:
    was_active = run.status().active

    @st.fragment(run_every=1 if was_active else None)
    def card() -> None:
        if run.status().active != was_active:
            st.rerun()  # the rest of the page depends on it, and the timer must stop
        with st.container(border=True), sentences():
            heading(run)
            details(run)
            if curves and (losses := run.losses()):
                from core.web.figures import loss_curves, show

                show(loss_curves(losses, run.status().steps), key=f"losses {run.name}")

    card()


def heading(run: Run) -> None:
    status = run.status()
    colour = STATE_COLOURS.get(status.state, "gray")
    with st.container(horizontal=True, vertical_alignment="center"):
        title = f"**{plain(describe(run))}** :{colour}-badge[{status.state}]"
        st.markdown(title, width="stretch")
        if status.active and st.button("Cancel", key=f"cancel {run.name}"):
            queue.cancel(run)
            st.rerun()
        stopped = not status.active and status.state != "done"
        if stopped and st.button("Resume", key=f"resume {run.name}"):
            queue.resume(run)
            st.rerun()


def details(run: Run) -> None:
    status = run.status()
    if status.active:
        st.progress(status.fraction, status.doing)
    elif status.state == "done":
        results = run.read("results")
        score = results["metrics"].get("event_f1")
        scored = "" if score is None else f" Event F1 {score:.1%} on the validation recordings."
        st.caption(f"It took {duration(status.seconds)}.{scored}")
        skipped_table(results["skipped"])
    else:
        st.caption(plain(f"Stopped at step {status.step:,} of {status.steps:,}. {status.error}"))
    for note in run.read("manifest")["notes"]:
        st.caption(plain(note))
