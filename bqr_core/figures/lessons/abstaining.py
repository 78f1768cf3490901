"""The error and the rows answered, as far as δ has been raised."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.confidence.retention import Confidence


def trail_chart(result: Confidence, *, whole: bool) -> go.Figure:
    curve, chosen, delta = result.curve, result.chosen, result.min_confidence
    drawn = curve.cutoffs <= (0.5 if whole else delta + 1e-9)
    lines = (
        ("Rows answered", curve.retention, {"color": theme.MODEL}),
        ("Error rate", curve.error / result.everything.wrong.value, {"color": theme.ERROR, "dash": "dot"}),
    )
    traces = [
        go.Scatter(
            x=curve.cutoffs[drawn], y=shares[drawn], name=name, mode="lines+markers", line=line | {"width": 3},
            marker={"size": 13 * (abs(curve.cutoffs[drawn] - delta) < 1e-9), "opacity": 1}, cliponaxis=False,
        )
        for name, shares, line in lines
    ]  # fmt: skip
    answered = f"{chosen.kept.value:.0%} of held-out rows are answered, and {chosen.wrong.value:.1%} of those wrongly"
    return theme.figure(
        traces,
        title=f"At δ = {delta:g}, {answered if chosen.kept.count else 'no row is answered'}",
        x="Least confidence δ",
        y="Share of its value at δ = 0",
        hovermode="x unified",
        xaxis_range=[0, 0.5],
        yaxis={"tickformat": ".0%", "range": [0, 1.05]},
        shapes=[theme.cap_line("Half", "start", x0=0, x1=0.5, y0=0.5, y1=0.5)],
    )
