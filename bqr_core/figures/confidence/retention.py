"""Retention, error, calibration and ROC against δ."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from bqr_core.figures import theme
from bqr_core.stats.thinning import evenly
from bqr_core.studies.confidence.retention import Confidence, Separation
from bqr_core.words import counted

_DELTA_AXIS = "Answer only when confidence δ is at least"


def retention_curve(result: Confidence) -> go.Figure:
    return _against_confidence(result, "retention", "Rows answered", "Share of held-out rows").update_layout(
        yaxis_range=[0, 1.04]
    )


def error_curve(result: Confidence) -> go.Figure:
    chart = _against_confidence(result, "error", "Mistakes among those", "Share of answered rows")
    return chart.add_scatter(
        x=result.curve.cutoffs,
        y=result.expected_error,
        name="Expected",
        line={"color": theme.TRUTH, "dash": "dash", "width": 1.5},
        hovertemplate="%{y:.1%}",
    )


def _against_confidence(result: Confidence, rate: Literal["retention", "error"], title: str, y: str) -> go.Figure:
    no, yes = (f"Really {name}" for name in theme.told_apart(result.class_names, 18))
    lines = [
        ("All rows", result.curve, {"color": theme.MODEL, "width": 3}),
        (no, result.class_curves[0], {"color": theme.NO, "width": 1.8, "dash": "dot"}),
        (yes, result.class_curves[1], {"color": theme.YES, "width": 1.8, "dash": "dashdot"}),
    ]
    traces = [
        go.Scatter(
            x=curve.cutoffs,
            y=getattr(curve, rate),
            customdata=np.column_stack(
                [curve.kept, np.full_like(curve.kept, curve.rows)] if rate == "retention" else [curve.wrong, curve.kept]
            ),
            name=name,
            mode="lines",
            line=line,
            hovertemplate="%{y:.1%} (%{customdata[0]:,} of %{customdata[1]:,})",
        )
        for name, curve, line in lines
    ]
    cut = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": theme.REVIEW, "width": 2}}
    return theme.figure(
        traces,
        title=title,
        x=_DELTA_AXIS,
        y=y,
        height=340,
        hovermode="x unified",
        xaxis_range=[0, 0.5],
        yaxis={"tickformat": ".1~%", "rangemode": "tozero"},
        shapes=[cut | {"x0": result.min_confidence, "x1": result.min_confidence}],
    )


def calibration(result: Confidence) -> go.Figure:
    """Each bin's observed error, with its 95% interval, beside its mean of 0.5 − δ."""
    names = [f"{group.name}<br>{counted(group.kept.count, 'row')}" for group in result.bins]
    errors = [group.wrong for group in result.bins]
    observed = go.Bar(
        x=names,
        y=[error.value for error in errors],
        customdata=[(error.count, error.total) for error in errors],
        error_y=theme.error_bars(errors, color=theme.ERROR),
        name="Observed, with its 95% interval",
        marker_color=theme.faded(theme.ERROR, 0.45),
        hovertemplate="%{y:.1%} (%{customdata[0]:,} of %{customdata[1]:,})<extra>Observed</extra>",
    )
    expected = go.Scatter(
        x=names,
        y=[group.expected_error for group in result.bins],
        name="Expected: 0.5 − δ",
        mode="lines+markers",
        line={"color": theme.TRUTH, "dash": "dash"},
        marker={"symbol": "diamond", "size": 11},
        hovertemplate="%{y:.1%}<extra>Expected</extra>",
    )
    return theme.figure(
        [observed, expected],
        title="Mistakes in each δ bin",
        y="Held-out rows that are wrong",
        height=340,
        xaxis={"type": "category", "tickangle": 0, "tickfont_size": 11},
        yaxis={"tickformat": ".1~%", "rangemode": "tozero"},
    )


def roc_curves(groups: Sequence[Separation], class_names: tuple[str, str]) -> go.Figure:
    no, yes = theme.told_apart(class_names, 18)
    chart = _rank_curves(
        groups, "false_alarm_rate", "recall", "ROC", f'Of "{no}" rows, called "{yes}"', f'Of "{yes}" rows, found'
    )
    return chart.add_shape(type="line", x0=0, y0=0, x1=1, y1=1, line={"color": theme.MUTED, "width": 1}, layer="below")


def precision_recall_curves(groups: Sequence[Separation], class_names: tuple[str, str]) -> go.Figure:
    _, yes = theme.told_apart(class_names, 18)
    return _rank_curves(
        groups, "recall", "precision", "Precision and recall", f'Of "{yes}" rows, found', f'Of "{yes}" answers, right'
    )


def _rank_curves(groups: Sequence[Separation], x: str, y: str, title: str, x_name: str, y_name: str) -> go.Figure:
    traces, colours = [], sample_colorscale([colour for _, colour in theme.LOW_TO_HIGH], len(groups))
    for place, group in enumerate(groups):
        if group.curve:
            points = evenly(len(group.curve.recall), theme.CURVE_POINTS)
            line = {"color": colours[place], "dash": theme.DASHES[1 + place % 3], "width": 1.6}
            if group.chosen:
                line = {"color": theme.MODEL, "width": 3.5}
            traces.append(
                go.Scatter(
                    x=getattr(group.curve, x)[points],
                    y=getattr(group.curve, y)[points],
                    name=group.rows.name,
                    mode="lines",
                    line=line | {"shape": "vh" if y == "precision" else "linear"},
                    hovertemplate="%{x:.1%}, %{y:.1%}",
                )
            )
    axis = {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return theme.figure(traces, title=title, x=x_name, y=y_name, height=340, showlegend=True, xaxis=axis, yaxis=axis)
