"""Each method's accuracy under each condition, with its spread over splits."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.noise.contest import Contest

_COLOURS = (*theme.SERIES[:4], theme.MUTED)
_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down")


def contest_chart(result: Contest, *, x: str = "", joined: bool = False) -> go.Figure:
    """``joined`` draws lines, for conditions that are steps along one scale."""
    below, above = result.reach
    traces = [
        go.Scatter(
            x=result.conditions,
            y=result.mean[:, index],
            error_y={"array": above[:, index], "arrayminus": below[:, index], "thickness": 1.3, "width": 3},
            name=method,
            offsetgroup=method,
            mode="lines+markers" if joined else "markers",
            marker={"color": _COLOURS[index], "symbol": _SYMBOLS[index], "size": 10},
            line={"dash": theme.DASHES[index]},
        )
        for index, method in enumerate(result.methods)
    ]
    return theme.figure(
        traces,
        title="Accuracy on clean held-out rows",
        x=x,
        scattermode="group",
        scattergap=0.8 if joined else 0.5,
        hovermode="x unified",
        xaxis_type="category",
        yaxis={"tickformat": ".1~%", "range": [result.accuracy.min() - 0.015, result.accuracy.max() + 0.015]},
    )
