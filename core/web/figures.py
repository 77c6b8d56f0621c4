from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from core.web.colours import DOMAINS, PALETTE

MARGIN = {"l": 0, "r": 0, "t": 30, "b": 0}
LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}


def show(figure: go.Figure, key: str, **options: Any) -> Any:
    figure.update_layout(margin=MARGIN, legend=LEGEND)
    config = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}
    return st.plotly_chart(figure, key=key, config=config, **options)


def ticks(names: Sequence[str]) -> dict[str, Any]:
    """Axes count classes and only label them, so a class called 7, or missed, is just a class."""
    texts = [escape(name, quote=False) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": texts, "showgrid": False}


def loss_curves(losses: Sequence[Mapping[str, float]], steps: int) -> go.Figure:
    figure = go.Figure(layout={"height": 280, "colorway": PALETTE})
    for name in list(losses[0])[1:]:
        x, y = [row["step"] for row in losses], [row[name] for row in losses]
        figure.add_scatter(x=x, y=y, name=name, mode="lines")
    figure.update_xaxes(title="Step", range=[0, steps])
    return figure.update_yaxes(title="Loss", type="log", dtick=1, exponentformat="none")


def class_bars(scores: Mapping[str, Mapping[str, Mapping[str, float]]]) -> go.Figure:
    """Event F1 for each class, for one run or for two."""
    classes = sorted({name for run in scores.values() for name in run})
    figure = go.Figure(layout={"height": 110 + len(classes) * (14 + 18 * len(scores))})
    for (run, counts), colour in zip(scores.items(), ["#17948d", "#999999"], strict=False):
        f1 = [counts[name]["f1"] if name in counts else None for name in classes]
        figure.add_bar(x=f1, name=run, orientation="h", marker_color=colour)
    figure.update_traces(texttemplate="%{x:.0%}", textposition="outside", hoverinfo="skip")
    figure.update_xaxes(title="Event F1", tickformat=".0%", range=[0, 1.09])
    return figure.update_yaxes(autorange="reversed", **ticks(classes))


def confusion_matrix(counts: Sequence[Sequence[int]], classes: Sequence[str]) -> go.Figure:
    matrix = np.array(counts)
    heatmap = go.Heatmap(
        z=matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1),
        text=np.where(matrix > 0, matrix.astype(str), ""),
        texttemplate="%{text}",
        textfont={"size": 13, "color": "#fafafa" if st.context.theme.type == "dark" else "#16202a"},
        hovertemplate="%{z:.0%} of this row<extra></extra>",
        colorscale=[[0, "rgba(23,148,141,0.06)"], [1, "rgba(23,148,141,0.9)"]],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    figure = go.Figure(heatmap, layout={"height": 190 + 34 * len(classes)})
    figure.update_xaxes(title="Found", zeroline=False, **ticks([*classes, "(missed)"]))
    return figure.update_yaxes(
        title="True", zeroline=False, autorange="reversed", **ticks([*classes, "(spurious)"])
    )


def domain_map(points: Sequence[Mapping[str, Any]]) -> go.Figure:
    figure = go.Figure(layout={"height": 500, "showlegend": True, "clickmode": "event+select"})
    for (domain, colour), symbol in zip(DOMAINS.items(), ["circle", "diamond"], strict=True):
        some = [point for point in points if point["domain"] == domain]
        figure.add_scatter(
            x=[point["x"] for point in some],
            y=[point["y"] for point in some],
            customdata=[index for index, point in enumerate(points) if point["domain"] == domain],
            hovertext=[escape(point["path"], quote=False) for point in some],
            hoverinfo="text",
            name=domain,
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 7, "opacity": 0.8},
            selected={"marker": {"size": 14}},
            unselected={"marker": {"opacity": 0.6}},
        )
    return figure.update_xaxes(visible=False).update_yaxes(visible=False)
