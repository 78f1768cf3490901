"""One row's latent score as a distribution."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.figures.labels import towards_classes
from bqr_core.studies.what_if.distribution import Distribution

_STRIP = 1.1  # the interval and the median sit above the curve, whose top is 1


def distribution_curve(result: Distribution) -> go.Figure:
    """The heads as a distribution function, which meets zero at the chance of no. Their smoothing only comes near."""
    below = "%{y:.0%} chance of a score below %{x:.2f}<extra></extra>"
    traces = [
        go.Scatter(
            x=result.fine_quantiles,
            y=result.fine_levels,
            name="Smoothed",
            mode="lines",
            line={"color": theme.faded(theme.MODEL, 0.4), "width": 3},
            hoverinfo="skip",
        ),
        go.Scatter(
            x=result.heads,
            y=result.levels,
            name="Quantile heads",
            mode="lines+markers",
            line={"color": theme.MODEL, "width": 1.5},
            marker={"color": [theme.YES if head > 0 else theme.NO for head in result.heads], "size": 8},
            hovertemplate=below,
        ),
        go.Scatter(
            x=result.interval,
            y=[_STRIP, _STRIP],
            name=f"{result.mass:.0%} interval",
            mode="lines",
            line={"color": theme.faded(theme.MODEL, 0.4), "width": 10},
            hovertemplate=f"{result.interval[0]:.2f} to {result.interval[1]:.2f}<extra></extra>",
        ),
        go.Scatter(
            x=[result.median],
            y=[_STRIP],
            name=f"Median {result.median:+.2f}",
            mode="markers",
            marker={"color": theme.MODEL, "symbol": "diamond", "size": 12},
            hovertemplate="Median %{x:.2f}<extra></extra>",
        ),
    ]
    return theme.figure(
        traces,
        title="This row's latent score",
        x=towards_classes(result.class_names, "latent score"),
        y="Chance of a lower score",
        height=320,
        xaxis_rangemode="tozero",
        yaxis={"tickformat": ".0%", "tickvals": [0, 0.25, 0.5, 0.75, 1], "range": [-0.03, _STRIP + 0.08]},
        shapes=[
            {"type": "line", "x0": 0, "x1": 0, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": theme.MUTED}},
        ],
    )
