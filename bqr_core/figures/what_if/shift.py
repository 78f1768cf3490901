"""How many rows get each answer, before and after a change to all of them."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.figures.what_if.edits import DECISION_COLOURS, decision_labels
from bqr_core.studies.what_if.shift import Shift


def shift_bars(result: Shift) -> go.Figure:
    bars = [
        go.Bar(
            x=[0, 1, 2],
            y=counts,
            name=name,
            marker_color=[theme.faded(colour, opacity) for colour in DECISION_COLOURS],
            texttemplate=f"{name}<br>%{{y:,}}",
            textposition="outside",
            cliponaxis=False,
            hoverinfo="skip",
        )
        for name, counts, opacity in (("Before", result.before, 0.4), ("After", result.after, 1.0))
    ]
    return theme.figure(
        bars,
        title="Answers before and after",
        y=f"Rows, of {result.moves.sum():,}",
        showlegend=False,
        yaxis_range=[0, 1.2 * max(*result.before, *result.after)],  # room for the labels
        xaxis={"tickvals": [0, 1, 2], "ticktext": decision_labels(result.class_names)},
    )
