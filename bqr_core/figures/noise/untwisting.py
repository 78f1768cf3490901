"""The clean, twisted and untwisted posterior, and the distance to the truth against α."""

from typing import Any

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.figures.noise.theory import CLEAN, TWISTED, UNTWISTED, line
from bqr_core.studies.noise.untwisting import Untwisting

ALPHA_AXIS = {"type": "log", "tickvals": [0.5, 1, 2, 3, 4, 6, 8, 12], "tickformat": "~g"}
_TRAINED = {"color": theme.PEER, "dash": "dot", "width": 2.5}
_MOVED = {"color": theme.PEER, "dash": "longdash", "width": 3}
_BOUNDARY = {"color": theme.MUTED, "dash": "dot", "width": 1.5}


def posterior_chart(result: Untwisting) -> go.Figure:
    known = result.clean_interval is None
    traces = [
        line(result.x, result.twisted, "Twisted (α = 1)", TWISTED),
        line(result.x, result.untwisted, f"Untwisted (α = {result.alpha:g})", UNTWISTED),
        line(result.x, result.clean, "Clean" if known else "Clean (held-out labels)", CLEAN),
    ]
    if result.clean_interval:
        shade = {"color": "rgba(0,0,0,0)"}
        edges = [line(result.x, edge, "95% interval", shade) for edge in result.clean_interval]
        edges[1].update(fill="tonexty", fillcolor=theme.faded(theme.TRUTH, 0.15))
        traces = [edge.update(showlegend=False, hoverinfo="skip") for edge in edges] + traces
    if result.trained is not None:
        traces.append(line(result.x, result.trained, f"Trained (α = {result.trained_alpha:g})", _TRAINED))
    if moved := result.moved:
        traces.append(line(result.x, moved.posterior, "Boundary moved back", _MOVED))
        label = f"New boundary: {moved.boundary:.0%} of twisted"
        traces.append(line(result.x[[0, -1]], [moved.boundary] * 2, label, _BOUNDARY).update(hoverinfo="skip"))
    return theme.figure(
        traces,
        title=f"The chance of {theme.shortened(result.posteriors.class_name)}",
        x="x" if known else "Held-out rows, from least to most likely",
        hovermode="x unified",
        xaxis={"hoverformat": ".2f"} if known else {"tickformat": ".1~%"},
        yaxis={"tickformat": ".0%", "range": [-0.03, 1.03]},
        legend_traceorder="normal",
    )


def distance_chart(result: Untwisting) -> go.Figure:
    traces = [
        line(result.alphas, result.posteriors.distances, "Untwisted", UNTWISTED | {"width": 2}),
        _marks([result.best_alpha], [result.at_best], f"Best: {result.best_alpha:g}", theme.TRUTH, "star", 17),
        _marks([result.alpha], [result.at_alpha], f"Yours: {result.alpha:g}", theme.MODEL, "circle", 10),
    ]
    if result.trained_distances:
        alphas, distances = zip(*result.trained_distances.items(), strict=True)
        traces.append(_marks(alphas, distances, "Trained", theme.PEER, "diamond", 10))
    if result.moved:
        traces.append(line(result.alphas[[0, -1]], [result.moved.distance] * 2, "Boundary moved back", _MOVED))
    title = f"{result.measure[0].upper()}{result.measure[1:]}: lower is better"
    return theme.figure(
        traces, title=title, x="α", xaxis=ALPHA_AXIS, yaxis={"rangemode": "tozero", "hoverformat": ".3f"}
    )


def _marks(x: Any, y: Any, name: str, colour: str, symbol: str, size: int) -> go.Scatter:
    marker = {"color": colour, "symbol": symbol, "size": size}
    return go.Scatter(x=x, y=y, name=name, mode="markers", marker=marker, cliponaxis=False)
