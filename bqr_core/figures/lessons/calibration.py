"""Stated chances against what came true."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.lessons.calibration import STATED, Record

_MODELS = (("Model A", theme.MODEL, "solid", "circle"), ("Model B", theme.PEER, "dot", "diamond-open"))


def stated_chart(records: tuple[Record, Record], stated: int, *, whole: bool) -> go.Figure:
    """Both models at one stated chance or, if ``whole``, at every one. Bars are 95% intervals."""
    drawn = STATED if whole else (stated,)
    ideal = {"color": theme.TRUTH, "dash": "dash"}
    traces = [go.Scatter(x=[0, 1], y=[0, 1], name="As stated", mode="lines", line=ideal, hoverinfo="skip")]
    for record, (name, colour, dash, symbol) in zip(records, _MODELS, strict=True):
        rates = [record.came_true[one] for one in drawn]
        traces.append(
            go.Scatter(
                x=[one / 100 for one in drawn],
                y=[rate.value for rate in rates],
                customdata=[(rate.count, rate.total) for rate in rates],
                error_y=theme.error_bars(rates, thickness=1.5, width=0),
                name=name,
                mode="lines+markers",
                line={"color": colour, "dash": dash},
                marker={"symbol": symbol, "size": [18 if one == stated else 8 for one in drawn], "opacity": 1}
                | {"line": {"width": 3 * ("open" in symbol)}},
                hovertemplate="%{y:.0%} (%{customdata[0]:,} of %{customdata[1]:,})",
            )
        )
    first, second = (record.came_true[stated].value for record in records)
    axis = {"tickformat": ".0%", "range": [0, 1]}
    return theme.figure(
        traces,
        title=f"Of those given about {stated}% by A, {first:.0%} cancel; by B, {second:.0%}",
        x="The chance that a model states",
        y="New subscribers who cancel",
        xaxis=axis,
        yaxis=axis,
    )
