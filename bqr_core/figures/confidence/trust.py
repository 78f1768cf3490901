"""δ beside the Trust Score and a cross-entropy network."""

import numpy as np
import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.stats.thinning import evenly
from bqr_core.studies.confidence.trust import Rivals

_LINES = (
    {"color": theme.MODEL, "width": 3},
    {"color": theme.REVIEW, "dash": "dashdot"},
    {"color": theme.PEER, "dash": "dot"},
)


def rival_curves(result: Rivals) -> go.Figure:
    traces = []
    for ranking, line in zip(result.rankings, _LINES, strict=True):
        curve = ranking.curve
        points = evenly(len(curve.kept), theme.CURVE_POINTS)
        traces.append(
            go.Scatter(
                x=curve.retention[points],
                y=curve.error[points],
                customdata=np.column_stack([curve.wrong, curve.kept])[points],
                name=ranking.label,
                mode="lines" if len(points) > 1 else "markers",
                line=line,
                hovertemplate="%{y:.1%} wrong (%{customdata[0]:,} of %{customdata[1]:,})",
            )
        )
    return theme.figure(
        traces,
        title="Mistakes against rows answered",
        x="Share of held-out rows answered, surest first",
        y="Share of those that are wrong",
        height=340,
        xaxis={"tickformat": ".0%", "range": [0, 1.01]},
        yaxis={"tickformat": ".1~%", "rangemode": "tozero"},
    )


def trust_against_confidence(result: Rivals) -> go.Figure:
    """The paper's Table 5: mean δ in each tenth of the rows by Trust Score, and the mistakes there."""
    deciles = result.deciles
    places = np.arange(1, len(deciles.rows) + 1)
    confidence = go.Scatter(
        x=places,
        y=deciles.mean_confidence,
        name="Mean δ",
        mode="lines+markers",
        line={"color": theme.MODEL, "width": 3},
        hovertemplate="%{y:.2f}",
    )
    mistakes = go.Bar(
        x=places,
        y=deciles.error,
        customdata=np.column_stack([deciles.wrong, deciles.rows]),
        name="Share wrong",
        marker_color=theme.faded(theme.ERROR, 0.45),
        hovertemplate="%{y:.1%} (%{customdata[0]:,} of %{customdata[1]:,})",
    )
    medians = [
        "∞" if np.isinf(trust) else f"{trust:,.0f}" if trust >= 100 else f"{trust:.2g}"
        for trust in deciles.median_trust
    ]
    return theme.figure(
        [mistakes, confidence],
        title="δ in each tenth by Trust Score",
        x="Median Trust Score of each tenth of the rows",
        y="Mean δ, or share wrong",
        height=340,
        hovermode="x unified",
        xaxis={"tickvals": places, "ticktext": medians},
        yaxis_rangemode="tozero",
    )
