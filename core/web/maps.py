"""The grid of maps on the Domain gap page."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from core.colours import map_colour
from core.recipes.study.projection import Panel, grid_of, groups
from core.web.figures import as_text, ink, new_figure

CIRCLE, TRIANGLE = 0, 5  # by number, since Plotly takes long to check names
BARE = {"showticklabels": False, "showgrid": False, "zeroline": False}


def map_grid(
    panels: Sequence[Panel], colouring: str, classes: Sequence[str], chosen: Sequence[int]
) -> go.Figure:
    """The chosen clips are ringed in every panel."""
    rows, columns = grid_of(panels)
    alone = len(panels) == 1
    figure = new_figure(560 if alone else 60 + 320 * len(rows), showlegend=True)
    figure.update_layout(clickmode="event+select", margin={"t": 70, "b": 60, "pad": 0})
    figure.update_layout(plot_bgcolor="rgba(128,128,128,0.08)")
    figure.update_layout(legend={"yref": "container", "yanchor": "top", "itemsizing": "constant"})
    figure.set_subplots(
        len(rows), len(columns), horizontal_spacing=0.012, vertical_spacing=0.34 / len(rows)
    )
    figure.update_xaxes(BARE, title_font_size=13, title_standoff=6)
    figure.update_yaxes(BARE)
    listed = set()
    for panel in panels:
        place = {"row": rows.index(panel.ada) + 1, "col": columns.index(panel.strategy) + 1}
        title = f"<b>{panel.strategy}{', ADA' * panel.ada}</b>"
        figure.update_xaxes(title_text="<br>".join(panel.caption), **place)
        corner = {"xref": "x domain", "yref": "y domain", "x": 0, "y": 1, "yanchor": "bottom"}
        figure.add_annotation(text=title, showarrow=False, font_size=14, **corner, **place)
        is_real = np.array([point["domain"] == "real" for point in panel.points])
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
                marker_symbol=np.where(is_real[members], CIRCLE, TRIANGLE),
                marker_size=7 if alone else 5,
                marker_opacity=0.8,
                unselected_marker_opacity=0.8,
                **place,
            )
            listed.add(name)
        if chosen:
            ring = {"symbol": "circle-open", "size": 9, "color": ink()}
            x, y = panel.plane[list(chosen)].T
            figure.add_scatter(
                x=x, y=y, mode="markers", marker=ring, hoverinfo="skip", showlegend=False, **place
            )
    return figure
