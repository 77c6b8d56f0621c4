import streamlit as st

from core.progress import counted
from core.web.figures import class_bars, confusion_matrix, show
from core.web.widgets import describe, empty_state, finished_runs, required_dataset

SCORES = {
    "event_f1": (
        "Event F1",
        "An event is right if its class is, it starts within 0.2 s of the true one, and it ends "
        "within 0.2 s or a fifth of its length. The mean over classes.",
    ),
    "segment_f1": ("Segment F1", "Whether each class sounds in each second. Edges matter little."),
    "intersection_f1": ("Intersection F1", "An event is right if half of it overlaps a true one."),
}

st.title("Results")
dataset = required_dataset()
runs = finished_runs(dataset)
left, right = st.columns(2)
run = left.selectbox("Run", runs, format_func=describe)
results = run.read("results")
if not results["validated"]:
    empty_state(
        f"{run.name} has no score, since that takes recordings that no run learns from. Put some "
        "new ones into a subfolder named validation, import the folder again with a label file "
        "for them, and train again.",
        "data",
        "Go to Data",
    )
# Only runs that were scored against the very same truth can be compared.
others = [x for x in runs if x != run and x.read("results")["truth"] == results["truth"]]
others.sort(key=lambda other: other.name != run.read("manifest")["teacher"])
other = right.selectbox(
    "Compared with", others, format_func=describe, placeholder="No other run", disabled=not others
)
shown = {each.name: each.read("results") for each in (run, other) if each}

for column, (key, (title, meaning)) in zip(st.columns(3), SCORES.items(), strict=True):
    score = results["metrics"][key]
    gain = f"{100 * (score - shown[other.name]['metrics'][key]):+.1f} points" if other else None
    column.metric(title, f"{score:.1%}", gain, help=meaning)
st.caption(
    f"Scored on {counted(results['validated'], 'validation recording')} that no run learns from."
    + " The audio is simulated." * dataset.simulated
)

left, right = st.columns([2, 3], gap="medium")
with left:
    st.subheader("Event F1 per class", anchor=False)
    show(class_bars({name: each["classes"] for name, each in shown.items()}), key="classes")
with right:
    st.subheader("Confusion matrix", anchor=False)
    show(confusion_matrix(results["confusion"], list(results["classes"])), key="confusion")
    st.caption(
        "Events are paired by their edges, as for event F1. One whose edges are off counts as "
        "missed and as spurious."
    )
