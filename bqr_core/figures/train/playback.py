"""A model learning: two figures whose first traces are empty, and the snapshots that fill them in the browser."""

import base64
import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.train.playback import Pinned, Stage
from bqr_core.studies.training import Moment

HEIGHT = 390
UNITS = 100  # heights travel as 16-bit hundredths


def bands_figure(stage: Stage, pinned: Pinned | None = None) -> go.Figure:
    """One trace a level, from the lowest, each filled down to the one before."""
    no, yes = theme.told_apart(stage.class_names)
    categories = pd.api.types.is_string_dtype(stage.values)
    shape, middle = "hvh" if categories else "linear", len(stage.levels) // 2
    traces = [
        go.Scatter(
            x=_axis_values(stage.values),
            mode="lines+markers" if categories and place == middle else "lines",
            name="Median" if place == middle else f"Quantiles {stage.levels[0]:g} to {stage.levels[-1]:g}",
            showlegend=place in (middle, len(stage.levels) - 1),
            line={"color": theme.MODEL, "width": 2.5 if place == middle else 0.4, "shape": shape},
            fill="tonexty" if place else None,
            fillcolor=theme.faded(theme.MODEL, 0.55 - abs(level + stage.levels[place - 1] - 1) / 2),
            hovertemplate=f"quantile {level:g}: %{{y:.2f}}<extra></extra>",
        )
        for place, level in enumerate(stage.levels)
    ]
    if pinned and pinned.kept.column == stage.column:
        line = {"color": theme.PEER, "dash": "dot", "width": 2.5, "shape": shape}
        median = pinned.kept.prediction.pooled[:, len(pinned.recipe.levels) // 2]
        traces.append(go.Scatter(x=_axis_values(pinned.kept.values), y=median, name="Pinned median", line=line))
    for values, name, colour, height, symbol in zip(
        stage.row_values or (), (no, yes), (theme.NO, theme.YES), (0, 1), ("triangle-down", "triangle-up"), strict=False
    ):
        marker = {"color": colour, "symbol": symbol, "size": 7, "opacity": 0.6}
        rug = {"x": values, "y": np.full(len(values), height), "yaxis": "y2", "hoverinfo": "x+name"}
        traces.append(go.Scatter(**rug, mode="markers", marker=marker, name=f"Really {name}"))
    if stage.turning_points is not None:
        marker = {"color": theme.TRUTH, "symbol": "diamond", "size": 10}
        points = {"x": stage.turning_points, "y": np.zeros(len(stage.turning_points)), "hoverinfo": "x+name"}
        traces.append(go.Scatter(**points, mode="markers", marker=marker, name="True turning points"))
    return theme.figure(
        traces,
        title=f"Latent score: above zero means {yes}" + (" (other columns typical)" if stage.others_held else ""),
        x=theme.shortened(stage.column, 48) if stage.column else "Training rows, sorted by label",
        y="Pooled quantiles",
        height=HEIGHT,
        xaxis_type="category" if categories else "-",
        yaxis_zerolinecolor=theme.MUTED,
        yaxis2={"overlaying": "y", "range": (-0.03, 1.03), "visible": False, "fixedrange": True},
        legend_traceorder="normal",
    )


def loss_figure(kept_step: int | None = None, pinned: Pinned | None = None) -> go.Figure:
    """The first two traces are the loss on the rows that members train on, and on those they leave out."""
    curve = partial(go.Scatter, mode="lines", connectgaps=True)
    traces = [
        curve(name="Rows trained on", line={"color": theme.MUTED, "dash": "dash"}),
        curve(name="Rows left out", line={"color": theme.MODEL, "width": 2.5}),
    ]
    if pinned:
        line = {"color": theme.PEER, "dash": "dot"}
        traces.append(curve(x=pinned.steps, y=pinned.validation_losses, name="Pinned", line=line))
    label = {"text": "kept", "textposition": "start", "textangle": 0, "xanchor": "right", "yanchor": "bottom"}
    kept: dict[str, object] = {"type": "line", "x0": kept_step, "x1": kept_step, "yref": "paper", "y0": 0, "y1": 1}
    kept |= {"line": {"color": theme.MUTED, "width": 1}, "label": label}
    return theme.figure(
        traces,
        title="Loss: lower is better",
        x="Training step",
        height=HEIGHT,
        xaxis={"type": "log", "dtick": 1},
        yaxis_rangemode="tozero",
        hovermode="x unified",
        shapes=[kept] if kept_step else [],
    )


def snapshot(moment: Moment) -> dict[str, Any]:
    """A moment as the browser's player wants it. ``reach`` is how far from zero its curves go."""
    packed = np.clip(np.round(moment.prediction.pooled.T * UNITS), -32767, 32767).astype("<i2")
    losses = moment.training_loss, moment.validation_loss
    return {
        "step": moment.step,
        "label": f"Step {moment.step:,} · epoch {moment.epoch:.1f}",
        "curves": [base64.b64encode(curve.tobytes()).decode() for curve in packed],
        "reach": int(np.abs(packed).max()) / UNITS,
        "losses": [round(loss, 5) if math.isfinite(loss) else None for loss in losses],
    }


def _axis_values(values: pd.Series) -> list[Any]:
    return [theme.literal(value) for value in values] if pd.api.types.is_string_dtype(values) else values.tolist()
