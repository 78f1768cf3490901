"""No, review and yes over two columns."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from bqr_core.data.cell_text import value_text
from bqr_core.figures import theme
from bqr_core.figures.labels import wrapped, wrapped_apart
from bqr_core.figures.what_if.edits import DECISION_COLOURS, decision_labels
from bqr_core.studies.what_if.decision_map import Axis, DecisionMap


def decision_regions(result: DecisionMap) -> go.Figure:
    x, y, labels = _places(result.x), _places(result.y), decision_labels(result.class_names)
    steps = [
        ((kind + end) / 3, theme.faded(colour, 0.5)) for kind, colour in enumerate(DECISION_COLOURS) for end in (0, 1)
    ]
    where = "".join(f"{wrapped(axis.column, 40)}: %{{{name}}}<br>" for axis, name in ((result.x, "x"), (result.y, "y")))
    traces = [
        go.Heatmap(
            x=x, y=y, z=result.decisions, zmin=-0.5, zmax=2.5, colorscale=steps, showscale=False, name="Answers",
            xgap=2 * result.x.discrete, ygap=2 * result.y.discrete, customdata=result.probability,
            hovertemplate=f"{where}Chance of {labels[2]}: %{{customdata:.1%}}<extra></extra>",
        ),
        go.Scatter(
            x=x[[column for _, column in result.centres.values()]], y=y[[row for row, _ in result.centres.values()]],
            text=[f"<b>{labels[kind]}</b>" for kind in result.centres], mode="text", textposition="top center",
            name="Regions", showlegend=False, hoverinfo="skip", cliponaxis=False,
        ),
    ]  # fmt: skip
    traces += [
        go.Scatter(
            x=[None], y=[None], name=label, mode="markers", marker={"symbol": "square", "size": 14, "color": fill}
        )
        for label, (_, fill) in zip(labels, steps[::2], strict=True)
    ]
    if result.x.own_place is not None and result.y.own_place is not None:
        own_x, own_y = ([axis.own_place if axis.discrete else axis.own_value] for axis in (result.x, result.y))
        marker = {"symbol": "x", "size": 13, "color": theme.MODEL}
        traces.append(go.Scatter(x=own_x, y=own_y, name="This case", mode="markers", marker=marker, hoverinfo="name"))
    return theme.figure(
        traces,
        title="This case's answer, as two columns move",
        x=wrapped(result.x.column, 60),
        y=wrapped(result.y.column, 36),
        height=380,
        xaxis=_layout(result.x),
        yaxis=_layout(result.y),
    )


def _places(axis: Axis) -> np.ndarray:
    return np.arange(len(axis.values)) if axis.discrete else axis.values.to_numpy()


def _layout(axis: Axis) -> dict[str, Any]:
    plain = {"showgrid": False, "zeroline": False}
    if not axis.discrete:
        return plain | {"range": [axis.values.iloc[0], axis.values.iloc[-1]]}
    names = wrapped_apart(map(value_text, axis.values), 22)
    return plain | {"tickvals": _places(axis), "ticktext": names, "range": [-0.5, len(names) - 0.5]}
