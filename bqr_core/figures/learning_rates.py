"""The race between learning rates: accuracy and rate over time, and the epochs that each took."""

from collections.abc import Callable
from typing import Any

import numpy as np
import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.records import Floats
from bqr_core.studies.learning_rates import Runner, Standings
from bqr_core.words import counted

_LINES = (
    {"color": theme.MODEL, "width": 3},
    {"color": theme.MUTED, "width": 2, "dash": "dot"},
    {"color": theme.PEER, "width": 2, "dash": "dashdot"},
    {"color": theme.REVIEW, "width": 2, "dash": "9px,3px"},
)
_DECADES = {"type": "log", "dtick": 1, "tickformat": "~g"}


def accuracy_curves(result: Standings) -> go.Figure:
    target = go.Scatter(
        x=[1, result.race.max_epochs],
        y=[result.target] * 2,
        name="Target",
        mode="lines",
        line={"color": theme.TRUTH, "width": 1.5, "dash": "dash"},
        hoverinfo="skip",
    )
    return theme.figure(
        [*_curves(result, lambda runner: runner.accuracy, f"%{{y:{result.form}}}"), target],
        title=f"Accuracy on {result.majority.total:,} {result.rows_name}",
        x="Epochs",
        y="Accuracy",
        height=380,
        hovermode="x unified",
        xaxis=_epoch_axis(result),
        yaxis={"tickformat": ".1~%"},
    )


def rate_curves(result: Standings) -> go.Figure:
    return theme.figure(
        _curves(result, lambda runner: runner.rates, "%{y:.3~g}"),
        title="Learning rate over time",
        x="Epochs",
        y="Learning rate",
        height=300,
        hovermode="x unified",
        xaxis=_epoch_axis(result),
        yaxis=_DECADES,
    )


def arrival_bars(result: Standings) -> go.Figure:
    """A rate that has not arrived gets a hollow bar, as long as the race so far."""
    runners = result.runners
    lengths = [runner.arrival or len(result.race.epochs) for runner in runners]
    colours = [str(line["color"]) for line in _LINES]
    bars = go.Bar(
        x=lengths,
        y=[runner.name for runner in runners],
        orientation="h",
        marker={
            "color": [
                theme.faded(c, 0.4 if runner.arrival else 0.08) for c, runner in zip(colours, runners, strict=True)
            ],
            "line": {"color": colours, "width": 1.5},
        },
        hoverinfo="skip",
    )
    # Plotly colours a bar's own text against the bar, which fails on a dark page; annotations follow the page.
    labels = [
        {"x": length, "y": runner.name, "text": _outcome(runner, result), "showarrow": False}
        | ({"xanchor": "right", "xshift": -4} if length > max(lengths) / 2 else {"xanchor": "left", "xshift": 4})
        for runner, length in zip(runners, lengths, strict=True)
    ]
    return theme.figure(
        [bars],
        title=f"Epochs to {result.target:{result.form}}",
        x="Epochs (fewer is better)",
        height=380,
        annotations=labels,
        xaxis={"rangemode": "tozero"},
        yaxis={"autorange": "reversed", "ticksuffix": " "},
    )


def _outcome(runner: Runner, result: Standings) -> str:
    if runner.arrival:
        return counted(runner.arrival, "epoch")
    state = "not reached" if result.finished else "stopped" if result.stopped else "not yet"
    return "diverged" if runner.diverged else f"{state} (best {runner.best:{result.form}})"


def _curves(result: Standings, values: Callable[[Runner], Floats], hover: str) -> list[go.Scatter]:
    return [
        go.Scatter(
            x=result.race.epochs,
            y=values(runner),
            name=runner.name,
            mode="lines",
            line=line,
            hovertemplate=hover,
        )
        for runner, line in zip(result.runners, _LINES, strict=True)
    ]


def _epoch_axis(result: Standings) -> dict[str, Any]:
    """Fixed from the start, so that the lines run across it as the race goes on."""
    return _DECADES | {"range": np.log10([1, result.race.max_epochs]), "hoverformat": "d"}
