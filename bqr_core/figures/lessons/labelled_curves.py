"""Chances along x, between the labels that they were learnt from: yes above, and no below."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.figures.noise.theory import CLEAN, UNTWISTED, line
from bqr_core.records import Bools, Floats
from bqr_core.studies.lessons.flips import Flips
from bqr_core.studies.lessons.little_data import GRID, Fan
from bqr_core.studies.noise.untwisting import Untwisting

MOST_LABELS = 300
_GOLDEN = 0.618034  # its multiples spread evenly from 0 to 1
_DOTS = {"color": theme.MUTED, "size": 6}
_Y_AXIS = {
    "tickvals": [-0.15, 0, 0.5, 1, 1.15],
    "ticktext": ["no", "0%", "50%", "100%", "yes"],
    "range": [-0.28, 1.28],
    "hoverformat": ".0%",
    "zeroline": False,
}


def flips_chart(result: Untwisting, flips: Flips) -> go.Figure:
    crosses = {"color": theme.ERROR, "symbol": "x", "size": 7}
    traces = [
        _labels(flips.x, flips.labels, ~flips.flipped, "Right label", _DOTS),
        _labels(flips.x, flips.labels, flips.flipped, "Flipped label", crosses),
        line(result.x, result.untwisted, f"Model, α = {result.alpha:g}", UNTWISTED),
        line(result.x, result.clean, "Clean", CLEAN),
    ]
    flipped = f"{flips.flipped.sum():,} of {len(flips.x):,} labels flipped{_some_drawn(flips.x)}"
    return _figure(traces, f"{flipped}. Distance from the clean curve: {result.at_alpha:.3f}")


def fan_chart(fan: Fan, *, with_truth: bool) -> go.Figure:
    style, every = {"color": theme.faded(theme.MODEL, 0.7), "width": 2}, np.ones_like(fan.labels)
    refits = [
        line(GRID, chances, f"{len(fan.chances)} refits", style).update(legendgroup="refits", showlegend=not place)
        for place, chances in enumerate(fan.chances)
    ]
    labels = _labels(fan.x, fan.labels, every, f"One refit's labels{_some_drawn(fan.x)}", _DOTS)
    return _figure(
        [labels, *refits, *[line(GRID, fan.truth, "Truth", CLEAN | {"width": 3})] * with_truth],
        f"From {len(fan.x):,} rows, refits lie {100 * fan.width:.0f} points apart, and get {fan.error:.0%} wrong",
    )


def _labels(x: Floats, labels: Bools, shown: Bools, name: str, marker: dict[str, Any]) -> go.Scatter:
    """A row has the same place in its strip at every call, so that a flip moves nothing else."""
    heights = np.where(labels, 1.15, -0.15) + 0.18 * (np.arange(len(x)) * _GOLDEN % 1 - 0.5)
    rows = shown & (np.arange(len(x)) < MOST_LABELS)
    return go.Scatter(x=x[rows], y=heights[rows], name=name, mode="markers", marker=marker, hoverinfo="skip")


def _some_drawn(x: Floats) -> str:
    return f" ({MOST_LABELS} are drawn)" * (len(x) > MOST_LABELS)


def _figure(traces: list[go.Scatter], title: str) -> go.Figure:
    x_axis = {"range": [-1.02, 1.02], "zeroline": False, "hoverformat": ".2f"}
    return theme.figure(traces, title=title, x="x", y="Chance of yes", xaxis=x_axis, yaxis=_Y_AXIS)
