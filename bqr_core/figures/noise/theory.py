"""The α-loss, its minimiser, the exact repair, and focal loss."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.noise.theory import Focal, Repair, Risk

CLEAN = {"color": theme.TRUTH, "dash": "dash", "width": 2}
TWISTED = {"color": theme.ERROR, "dash": "dashdot", "width": 2}
UNTWISTED = {"color": theme.MODEL, "width": 3}

_SHARE = {"tickformat": ".0%", "range": [-0.02, 1.02]}
_HEIGHT = 330


def loss_curves(result: Risk) -> go.Figure:
    styles = {1.0: TWISTED, result.alpha: UNTWISTED}
    dashes = iter(theme.DASHES)
    traces = [
        line(
            result.guesses,
            costs,
            f"α = {'∞' if np.isinf(alpha) else format(alpha, 'g')}",
            styles.get(alpha) or {"color": theme.MUTED, "dash": next(dashes), "width": 1.3},
        )
        for alpha, costs in result.costs.items()
    ]
    return _figure(
        traces, "A large α caps the cost of a wrong label", "Probability given to the label", "Loss", _SHARE, [0, 4]
    )


def risk_curves(result: Risk) -> go.Figure:
    traces = [
        line(result.guesses, result.proper_risk, "Log-loss", TWISTED),
        line(result.guesses, result.alpha_risk, f"α = {result.alpha:g}", UNTWISTED),
        line([result.clean] * 2, [-1, 2], "True chance", CLEAN),
        go.Scatter(
            x=[result.twisted, result.minimiser],
            y=[0, 0],
            name="Least loss",
            mode="markers",
            marker={"color": [theme.ERROR, theme.MODEL], "size": 12, "symbol": "diamond"},
        ),
    ]
    return _figure(
        traces, "So the best answer moves", "The model's answer", "Expected loss, rescaled", _SHARE, [-0.08, 1.05]
    )


def repair_curve(result: Repair) -> go.Figure:
    traces = [
        _dots(result.x, result.exact_alpha, "Exact α*(x)"),  # a line would join its poles
        line([-1, 1], [result.best_alpha] * 2, f"Best fixed α = {result.best_alpha:.1f}", UNTWISTED),
        line([-1, 1], [1, 1], "No repair", TWISTED),
    ]
    return _figure(traces, "The α that repairs each point exactly", "x", "α", {}, [-1, 4 * max(result.best_alpha, 1)])


def focal_curve(result: Focal) -> go.Figure:
    traces = [
        _dots(result.twisted, result.clean, "Truth"),
        line(result.twisted, result.twisted, "Log-loss", TWISTED),
        line(result.twisted, result.by_alpha, f"α = {result.alpha:g}", UNTWISTED),
        line(result.twisted, result.by_focal, f"Focal, γ = {result.gamma:g}", {"color": theme.PEER, "dash": "dot"}),
    ]
    return _figure(
        traces,
        "What each loss answers for twisted labels",
        "Twisted chance of yes",
        "Best answer",
        {"tickformat": ".0%"},
        [-0.02, 1.02],
    ).update_layout(yaxis_tickformat=".0%")


def line(x: Any, y: Any, name: str, style: dict[str, Any]) -> go.Scatter:
    return go.Scatter(x=x, y=y, name=name, mode="lines", line=style)


def _dots(x: Any, y: Any, name: str) -> go.Scatter:
    return go.Scatter(x=x, y=y, name=name, mode="markers", marker={"color": theme.TRUTH, "size": 4})


def _figure(
    traces: list[go.Scatter], title: str, x: str, y: str, xaxis: dict[str, Any], span: list[float]
) -> go.Figure:
    yaxis = {"range": span, "hoverformat": ".3f"}
    return theme.figure(traces, title=title, x=x, y=y, height=_HEIGHT, xaxis=xaxis, yaxis=yaxis)
