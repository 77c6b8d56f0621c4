"""What all of the Plotly figures share, and the loss curves."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from core.colours import PALETTE

MARGIN = {"l": 0, "r": 0, "t": 30, "b": 0}
LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}


def new_figure(height: int, **layout: Any) -> go.Figure:
    return go.Figure(layout={"height": height, "margin": MARGIN, "legend": LEGEND, **layout})


def show(figure: go.Figure, key: str, **options: Any) -> Any:
    config = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}
    return st.plotly_chart(figure, key=key, config=config, **options)


def clicked_cell(matrix: go.Figure, key: str) -> tuple[int, int] | None:
    """Show a matrix, and return the row and column that were last clicked."""
    for point in show(matrix, key, on_select="rerun", selection_mode="points").selection.points:
        st.session_state[f"cell of {key}"] = round(point["y"]), round(point["x"])
    return st.session_state.get(f"cell of {key}")


def ink() -> str:
    """The theme's colour for text."""
    return "#fafafa" if st.context.theme.type == "dark" else "#16202a"


def as_text(name: str) -> str:
    return escape(name, quote=False)


def ticks(names: Sequence[str]) -> dict[str, Any]:
    """Axes count classes and only label them, so a class called 7, or missed, is just a class."""
    texts = [as_text(name) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": texts, "showgrid": False}


def loss_curves(losses: Sequence[Mapping[str, float]], steps: int) -> go.Figure:
    figure = new_figure(300, colorway=PALETTE, showlegend=True)
    some = [*losses[:: 1 + len(losses) // 500], losses[-1]]
    for index, name in enumerate(list(losses[-1])[1:]):
        x, y = [row["step"] for row in some], [row.get(name) for row in some]
        dash = "dot" if index >= len(PALETTE) else "solid"
        figure.add_scatter(x=x, y=y, name=name, mode="lines", line_dash=dash)
    figure.update_xaxes(title="Step", range=[0, steps])
    return figure.update_yaxes(title="Loss", type="log", dtick=1, exponentformat="none")
