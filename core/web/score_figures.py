"""The figures of Results. Runs are given by name, and keep their colour by their order."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from core.colours import RUNS
from core.web.figures import ink, new_figure, ticks

Results = Mapping[str, Mapping[str, Any]]


def class_bars(results: Results, key: str, title: str) -> go.Figure:
    scores = {run: each["classes"].get(key, {}) for run, each in results.items()}
    classes = sorted({name for run in scores.values() for name in run})
    figure = new_figure(110 + len(classes) * (14 + 16 * len(scores)))
    for (run, values), colour in zip(scores.items(), RUNS, strict=False):
        if values:
            lengths = [values.get(name) for name in classes]
            figure.add_bar(x=lengths, name=run, orientation="h", marker_color=colour)
    figure.update_traces(texttemplate="%{x:.0%}", textposition="outside", hoverinfo="skip")
    figure.update_xaxes(title=title, tickformat=".0%", range=[0, 1.12])
    return figure.update_yaxes(autorange="reversed", **ticks(classes))


def curves(results: Results) -> list[tuple[str, str, Mapping[str, Any]]]:
    runs = zip(results.items(), RUNS, strict=False)
    return [(run, colour, each["curves"]) for (run, each), colour in runs if each.get("curves")]


def psd_roc(results: Results, key: str) -> go.Figure:
    figure = new_figure(320, showlegend=True)
    for run, colour, each in curves(results):
        figure.add_scatter(y=each[key], name=run, mode="lines", line_color=colour, line_shape="hv")
    figure.update_xaxes(title="Effective false positives per hour")
    return figure.update_yaxes(title="Recall, less its spread", rangemode="tozero")


def precision_recall(results: Results, name: str) -> go.Figure:
    figure = new_figure(320, showlegend=True)
    for run, colour, each in curves(results):
        curve = each["precision_recall"][name]
        line = {"color": colour, "shape": "vh"}
        figure.add_scatter(
            x=curve["recall"], y=curve["precision"], name=run, mode="lines", line=line
        )
    figure.update_xaxes(title="Recall", range=[0, 1], tickformat=".0%")
    return figure.update_yaxes(title="Precision", range=[0, 1.02], tickformat=".0%")


def confusion_matrix(
    counts: Sequence[Sequence[int]], classes: Sequence[str], in_percent: bool = False
) -> go.Figure:
    """A row and a column beyond the classes hold the spurious and the missed."""
    matrix = np.array(counts)
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    numbers = np.char.mod("%.1f", 100 * shares) if in_percent else matrix.astype(str)
    figure = new_figure(190 + 34 * len(classes), hoverdistance=-1, clickmode="event+select")
    figure.add_heatmap(
        z=shares,
        text=np.where(matrix > 0, numbers, ""),
        texttemplate="%{text}",
        textfont={"size": 13, "color": ink()},
        hoverinfo="skip",
        colorscale=[[0, "rgba(23,148,141,0.06)"], [1, "rgba(23,148,141,0.9)"]],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    # A heatmap takes no clicks, so unseen markers lie over its cells.
    true, found = np.indices(matrix.shape).reshape(2, -1).tolist()
    figure.add_scatter(
        x=found,
        y=true,
        text=[f"{share:.0%} of this row. Click to hear." for share in shares.flat],
        hoverinfo="text",
        mode="markers",
        marker={"symbol": "square-open", "size": 28, "color": "#e69f00", "opacity": 0},
        selected={"marker": {"opacity": 1}},
        unselected={"marker": {"opacity": 0}},
    )
    axis = {"zeroline": False, "fixedrange": True}
    edges = [-0.5, len(matrix) - 0.5]
    figure.update_xaxes(title="Found", range=edges, **axis, **ticks([*classes, "(missed)"]))
    return figure.update_yaxes(
        title="True", range=edges[::-1], **axis, **ticks([*classes, "(spurious)"])
    )
