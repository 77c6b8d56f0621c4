"""The grid of maps on the Domain gap page."""

from collections.abc import Sequence

import plotly.graph_objects as go
import streamlit as st

from core.colours import map_colour
from core.recipes.projection import Panel, grid_of, groups
from core.web.figures import as_text, new_figure

SYMBOLS = {"real": "circle", "synthetic": "triangle-up"}
FRAME = {"showticklabels": False, "showgrid": False, "zeroline": False, "showline": True}


def map_grid(
    panels: Sequence[Panel], colouring: str, classes: Sequence[str], chosen: Sequence[int]
) -> go.Figure:
    """The chosen clips are ringed in every panel."""
    rows, columns = grid_of(panels)
    alone = len(panels) == 1
    figure = new_figure(560 if alone else 90 + 300 * len(rows), dragmode="lasso", showlegend=True)
    figure.update_layout(clickmode="event+select", margin={"t": 0, "b": 60, "r": 2})
    figure.update_layout(legend={"yref": "container", "yanchor": "top", "itemsizing": "constant"})
    figure.set_subplots(
        len(rows), len(columns), horizontal_spacing=0.012, vertical_spacing=0.26 / len(rows)
    )
    figure.update_xaxes(FRAME, mirror=True, title_font_size=13, title_standoff=4)
    figure.update_yaxes(FRAME, mirror=True)
    ink, listed = "#fafafa" if st.context.theme.type == "dark" else "#16202a", set()
    for panel in panels:
        place = {"row": rows.index(panel.ada) + 1, "col": columns.index(panel.strategy) + 1}
        title = f"<b>{panel.strategy}{', ADA' * panel.ada}</b>"
        figure.update_xaxes(title_text="<br>".join(panel.caption), **place)
        corner = {"xref": "x domain", "yref": "y domain", "x": 0, "y": 1, "yanchor": "bottom"}
        figure.add_annotation(text=title, showarrow=False, font_size=14, **corner, **place)
        for name, members in groups(panel, colouring).items():
            points = [panel.points[index] for index in members]
            figure.add_scatter(
                x=panel.plane[members, 0],
                y=panel.plane[members, 1],
                customdata=members.tolist(),
                hovertext=[as_text(point["timeline"].rpartition("/")[2]) for point in points],
                hoverinfo="text",
                name=as_text(name),
                legendgroup=name,
                showlegend=name not in listed,
                mode="markers",
                marker_color=map_colour(name, colouring, classes),
                marker_symbol=[SYMBOLS[point["domain"]] for point in points],
                marker_size=7 if alone else 5,
                marker_opacity=0.8,
                unselected_marker_opacity=0.8,
                **place,
            )
            listed.add(name)
        if chosen:
            ring = {"symbol": "circle-open", "size": 9, "color": ink}
            x, y = panel.plane[list(chosen)].T
            figure.add_scatter(
                x=x, y=y, mode="markers", marker=ring, hoverinfo="skip", showlegend=False, **place
            )
    return figure
