import streamlit as st

from core.web.figures import domain_map, show
from core.web.widgets import describe, empty_state, finished_runs, page, plain, required_dataset

st.title("Domain gap")
dataset = required_dataset()
run = st.columns(2)[0].selectbox("Run", finished_runs(dataset), format_func=describe)
points, metrics = run.read("map"), run.read("results")["metrics"]
if not points:
    empty_state("A map needs five or more training clips.", "data", "Import more recordings")

left, right = st.columns([3, 1], gap="medium")
with left:
    chosen = show(domain_map(points), key=f"map {run.name}", on_select="rerun").selection.points
    st.caption(
        f"A t-SNE map of {len(points):,} training clips: those that the model hears alike lie "
        "close together. Click one to hear it." + " The audio is simulated." * dataset.simulated
    )
with right:
    if "silhouette" in metrics:
        st.metric("Silhouette on the map", f"{metrics['silhouette']:.2f}")
        st.metric("Silhouette before projection", f"{metrics['silhouette_raw']:.2f}")
        st.caption(
            "Near 0, real and synthetic clips are mixed. Near 1, the model holds them apart, so "
            "what it learns from one helps less with the other. A score near 0 does not prove "
            "that there is no gap: clips cluster by their sounds first."
        )
    else:
        st.info(
            "There is no gap to measure without both real and synthetic clips. Audio in a "
            "subfolder named synthetic is imported as synthetic."
        )
    if chosen:
        from core.review.clips import clip_at
        from core.review.media import clip_samples, sound

        point = points[chosen[0]["customdata"]]
        path, onset = point["path"], point["onset"]
        recording = dataset.recording(path)
        clip = clip_at(recording, onset)
        st.caption(plain(path))
        samples = clip_samples(dataset.root, clip, recording.rate)
        st.audio(sound(samples, recording.rate), autoplay=True)
        link = {"dataset": dataset.name, "file": path, "at": f"{clip.onset:.0f}"}
        st.page_link(
            page("review"), label="Open in Review", icon=":material/hearing:", query_params=link
        )
