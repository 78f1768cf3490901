"""One case's probability among the policy's zones, before and after its edits."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.what_if import WhatIf

DECISION_COLOURS = (theme.NO, theme.REVIEW, theme.YES)
_ROOM_FOR_A_NAME = 0.1


def decision_labels(class_names: tuple[str, str]) -> tuple[str, str, str]:
    return theme.shortened(class_names[0], 18), "Review", theme.shortened(class_names[1], 18)


def probability_strip(result: WhatIf) -> go.Figure:
    before, after = result.scores.prediction.probability
    labels, edges = decision_labels(result.class_names), (0, result.policy.no_below, result.policy.yes_above, 1)
    zones = list(zip(labels, DECISION_COLOURS, edges[:-1], edges[1:], strict=True))
    traces = [
        go.Bar(
            x=[high - low], base=[low], y=[0], orientation="h", width=1, name=label,
            marker_color=theme.faded(colour, 0.3), hovertemplate=f"{label}: {low:.1%} to {high:.1%}<extra></extra>",
        )
        for label, colour, low, high in zones
    ]  # fmt: skip
    points = [("Before", before, "circle-open", 0.22), ("Now", after, "circle", -0.22)]
    for name, probability, symbol, height in points if result.changed else [("This case", after, "circle", 0)]:
        traces.append(
            go.Scatter(
                x=[probability], y=[height], name=name, mode="markers+text", text=[name], cliponaxis=False,
                textposition="middle left" if probability > 0.7 else "middle right",
                marker={"symbol": symbol, "size": 13, "color": theme.MODEL, "line": {"width": 2, "color": theme.MODEL}},
                hovertemplate=f"{name}: %{{x:.1%}}<extra></extra>",
            )
        )  # fmt: skip
    names = [
        {"text": label, "x": (low + high) / 2, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
        for label, _, low, high in zones
        if high - low > _ROOM_FOR_A_NAME
    ]
    return theme.figure(
        traces,
        title=f"Chance of {labels[2]}, and what the policy answers",
        height=110,
        barmode="overlay",
        showlegend=False,
        annotations=names,
        margin={"t": 24, "l": 14, "r": 20, "b": 26},
        xaxis={"range": [0, 1], "tickformat": ".0%", "fixedrange": True, "showgrid": False},
        yaxis={"range": [-0.5, 0.5], "visible": False, "fixedrange": True},
    )
