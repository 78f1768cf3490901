"""One case's probability among the policy's zones, before and after its edits."""

from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.figures.labels import wrapped_apart
from bqr_core.records import Floats
from bqr_core.studies.what_if.edits import WhatIf

DECISION_COLOURS = (theme.NO, theme.REVIEW, theme.YES)
_ROOM_FOR_A_NAME = 0.1


def decision_labels(class_names: tuple[str, str]) -> tuple[str, str, str]:
    no, yes = wrapped_apart(class_names, 22, lines=1)
    return no, "Review", yes


def probability_strip(result: WhatIf) -> go.Figure:
    before, after = result.answers.prediction.probability
    labels, (was, edges) = decision_labels(result.class_names), result.zone_edges
    widths = np.diff(edges)
    # Another amount can mean other zones, and then each point lies in its own.
    strips = [(edges, 0.0, 1.0)] if np.array_equal(was, edges) else [(was, 0.26, 0.48), (edges, -0.26, 0.48)]
    zones = [_zones(labels, *strip) for strip in strips]
    names = {
        "name": "Answers", "mode": "text", "x": [0, edges[1:3].mean(), 1], "y": [0.8] * 3, "hoverinfo": "skip",
        "textposition": ["middle right", "middle center", "middle left"],  # inwards, or long names would be cut off
        "text": [label if width > _ROOM_FOR_A_NAME else "" for label, width in zip(labels, widths, strict=True)],
    }  # fmt: skip
    points = (
        [_point("Before", before, 0.22, "circle-open"), _point("Now", after, -0.22, "circle")]
        if result.changed
        else [_point("This case", after, 0, "circle")]
    )
    return theme.figure(
        [*zones, names, *points],
        title=f"Chance of {labels[2]}, and what the policy answers{' at this amount' * result.policy.varies}",
        height=110,
        barmode="overlay",
        showlegend=False,
        margin={"t": 0, "l": 14, "r": 20, "b": 26},
        xaxis={"range": [0, 1], "tickformat": ".0%", "fixedrange": True, "showgrid": False, "zeroline": False},
        yaxis={"range": [-0.5, 1.1], "visible": False, "fixedrange": True},
    )


def _zones(labels: tuple[str, str, str], edges: Floats, height: float, thickness: float) -> dict[str, Any]:
    spans = [f"{label}: {low:.1%} to {high:.1%}" for label, (low, high) in zip(labels, pairwise(edges), strict=True)]
    return {
        "type": "bar", "orientation": "h", "name": "Policy", "x": np.diff(edges), "base": edges[:-1], "y": [height] * 3,
        "marker": {"color": [theme.faded(colour, 0.3) for colour in DECISION_COLOURS]}, "hoverinfo": "text",
        "width": thickness, "hovertext": spans,
    }  # fmt: skip


def _point(name: str, probability: float, height: float, symbol: str) -> dict[str, Any]:
    return {
        "name": name, "x": [probability], "y": [height], "mode": "markers+text", "text": [name], "cliponaxis": False,
        "textposition": "middle left" if probability > 0.7 else "middle right",
        "marker": {"symbol": symbol, "size": 13, "color": theme.MODEL, "line": {"width": 2, "color": theme.MODEL}},
        "hovertemplate": f"{name}: %{{x:.1%}}<extra></extra>",
    }  # fmt: skip
