"""Quantile bands along a sweep, and their coverage."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bqr_core.data.cell_text import value_text
from bqr_core.figures import theme
from bqr_core.records import Bools
from bqr_core.stats.bands.coverage import Coverage, bands_of
from bqr_core.stats.heads import Prediction
from bqr_core.stats.thinning import at_random
from bqr_core.studies.bands.latent import Bands, Dots
from bqr_core.studies.sweep import Sweep

_MOST_ROWS = 800
_BAR_WIDTH = 0.56
_HEIGHT = 440


def sweep_chart(sweep: Sweep) -> go.Figure:
    """One row's pooled bands along a column, with the row's own value marked. Without heads, just its chance."""
    banded = isinstance(sweep.prediction, Prediction)
    chart = (
        bands_chart(Bands(sweep, bands_of(sweep.heads, pooled=True)), height=390) if banded else _chance_chart(sweep)
    )
    place = _places(sweep, pd.Series([sweep.own_value]))[0] if sweep.own_value is not None else None
    if pd.isna(place):
        return chart
    line = {"color": theme.ERROR, "width": 2, "dash": "dot"}
    return chart.add_scatter(
        x=np.array([place, place]), y=[0, 1], yaxis="y2", name="This row", mode="lines", line=line, hoverinfo="skip"
    )


def _chance_chart(sweep: Sweep) -> go.Figure:
    x, name = _positions(sweep), f"Chance of {theme.told_apart(sweep.class_names)[1]}"
    mode = "markers" if sweep.discrete else "lines"
    return theme.figure(
        [go.Scatter(x=x, y=sweep.prediction.probability, name=name, mode=mode, line={"color": theme.MODEL})],
        title=f"{name} along {theme.shortened(sweep.column or '')}",
        x=theme.shortened(sweep.column or "", 60),
        y=name,
        height=390,
        xaxis=_x_axis(sweep, x),
        yaxis={"range": [0, 1], "tickformat": ".0%"},
        yaxis2={"range": [0, 1], "visible": False, "overlaying": "y"},
    )


def _positions(sweep: Sweep) -> np.ndarray:
    return np.arange(len(sweep.values)) if sweep.discrete else sweep.values.to_numpy()


def bands_chart(bands: Bands, height: int = _HEIGHT) -> go.Figure:
    sweep = bands.sweep
    x = _positions(sweep)
    score = theme.between_classes(sweep.class_names, "latent score")
    traces = [*_bands(bands, x), _middle(bands, x), *_truth(bands, x), *_guides(bands, x)]
    if bands.rows:
        traces = [*_rows(bands, bands.rows), *traces]
    y_axis: dict[str, Any] = {"zeroline": False, "overlaying": "y2", "tickmode": "auto"}  # the stripes lie behind
    if bands.target_values:
        names = theme.told_apart(bands.target_values, 20)
        y_axis |= {"tickmode": "array", "tickvals": list(range(len(names))), "ticktext": names}
    y_axis["showgrid"] = bands.cuts is None
    return theme.figure(
        traces,
        title="Each held-out row's bands" if sweep.column is None else f"Bands along {theme.shortened(sweep.column)}",
        x=theme.shortened(sweep.column or "Held-out rows, ranked from lowest to highest (%)", 60),
        y=theme.shortened(bands.target, 40) if bands.target else score,
        height=height,
        barmode="overlay",
        legend={"traceorder": "normal", "font_size": 12},
        xaxis=_x_axis(sweep, x),
        yaxis=y_axis,
        yaxis2={"range": [0, 1], "visible": False, "fixedrange": True},
    )


def estimate_chart(bands: Bands) -> go.Figure:
    """Only the middle quantile, the rows at their true latent, and the lines that part their labels."""
    assert bands.rows
    x = _positions(bands.sweep)
    cuts = [bands.threshold] if bands.cuts is None else bands.cuts
    lines = _across(x[[0, -1]], cuts, "Between labels", color=theme.MUTED, width=1)
    return theme.figure(
        [*_rows(bands, bands.rows), lines, _middle(bands, x).update(name="Estimate", line_width=4)],
        title="The hidden number, estimated from " + ("yes and no" if len(cuts) == 1 else f"{len(cuts) + 1} grades"),
        x=theme.shortened(bands.sweep.column),
        y=theme.shortened(bands.target),
        xaxis=_x_axis(bands.sweep, x),
        yaxis={"zeroline": False, "showgrid": False},
    )


def _x_axis(sweep: Sweep, x: np.ndarray) -> dict[str, Any]:
    if not sweep.discrete:
        return {"range": [sweep.values.iloc[0], sweep.values.iloc[-1]], "zeroline": False}
    names = theme.told_apart(map(value_text, sweep.values), 22)
    return {"tickvals": x, "ticktext": names, "range": [-0.5, len(x) - 0.5], "zeroline": False, "showgrid": False}


def _bands(bands: Bands, x: np.ndarray) -> list[go.Scatter | go.Bar]:
    """One see-through band for each pair of levels, outermost first, so that the middle is darkest."""
    levels, pairs = bands.sweep.heads.levels, len(bands.sweep.heads.levels) // 2
    colour = theme.faded(theme.MODEL, min(0.35, 0.8 / max(pairs, 1)))
    name = f"Quantiles {levels[0]:.3g} to {levels[-1]:.3g}"
    traces = []
    for pair in range(pairs):
        low, high = bands.quantiles[:, pair], bands.quantiles[:, -1 - pair]
        shared = {"name": name, "legendgroup": "bands", "showlegend": not pair, "hoverinfo": "skip"}
        if bands.sweep.discrete:
            marker = {"color": colour, "line": {"width": 0}}
            traces.append(go.Bar(x=x, base=low, y=high - low, width=_BAR_WIDTH, marker=marker, **shared))
        else:
            outline = {"x": np.append(x, x[::-1]), "y": np.append(low, high[::-1])}
            traces.append(go.Scatter(mode="none", fill="toself", fillcolor=colour, **outline, **shared))
    return traces


def _middle(bands: Bands, x: np.ndarray) -> go.Scatter:
    sweep, levels = bands.sweep, bands.sweep.heads.levels
    middle = int(np.abs(levels - 0.5).argmin())
    name = "Median" if np.isclose(levels[middle], 0.5) else f"Quantile {levels[middle]:.3g}"
    hover = f"%{{text}}<br>{name} %{{y:.4~g}}<br>Band %{{customdata[0]:.4~g}} to %{{customdata[1]:.4~g}}"
    if bands.cuts is None:
        hover += f"<br>Chance of {theme.told_apart(sweep.class_names)[1]}: %{{customdata[2]:.1%}}"
    return go.Scatter(
        x=x,
        y=bands.quantiles[:, middle],
        text=[theme.shortened(value_text(value), 100) for value in sweep.rounded_values],
        customdata=np.column_stack([bands.quantiles[:, 0], bands.quantiles[:, -1], sweep.prediction.probability]),
        name=name,
        mode="markers" if sweep.discrete else "lines",
        line={"color": theme.MODEL, "width": 2.5},
        marker={"color": theme.MODEL, "symbol": "diamond", "size": 12},
        hovertemplate=hover + "<extra></extra>",
    )


def _truth(bands: Bands, x: np.ndarray) -> list[go.Scatter]:
    if bands.true_quantiles is None:
        return []
    levels = bands.sweep.heads.levels
    return [
        go.Scatter(
            x=x,
            y=bands.true_quantiles[:, outer],
            name=f"True {levels[0]:.3g} and {levels[-1]:.3g}",
            legendgroup="truth",
            showlegend=outer == 0,
            mode="lines",
            line={"color": theme.TRUTH, "dash": "dash", "width": 1.5},
            hovertemplate=f"True quantile {levels[outer]:.3g}: %{{y:.4~g}}<extra></extra>",
        )
        for outer in (0, -1)
    ]


def _across(ends: np.ndarray, heights: Any, name: str, **line: Any) -> go.Scatter:
    x, y = np.tile(ends[[0, 1, 1]], len(heights)), np.ravel([[height, height, np.nan] for height in heights])
    return go.Scatter(x=x, y=y, name=name, mode="lines", line=line, hoverinfo="skip")


def _guides(bands: Bands, x: np.ndarray) -> list[go.Scatter]:
    """The lines between no and yes, or the cut-points; and the stretches to be careful with."""
    sweep = bands.sweep
    ends = np.array([-0.5, len(x) - 0.5]) if sweep.discrete else x[[0, -1]]

    def stripes(marked: Bools, name: str, **fill: Any) -> go.Scatter:
        edged = np.concatenate([ends[:1], x, ends[1:]])
        return go.Scatter(
            x=edged, y=np.pad(marked, 1, mode="edge").astype(float), yaxis="y2", name=name, mode="none",
            line_shape="hvh", fill="tozeroy", hoverinfo="skip", **fill,
        )  # fmt: skip

    if bands.cuts is not None:
        return [_across(ends, bands.cuts, "Cut-points", color=theme.faded(theme.MUTED, 0.7), width=1)]
    guides = []
    if bands.boundary is not None:
        guides.append(_across(ends, [bands.boundary], "Model's no/yes line", color=theme.MUTED, width=1.5))
    if bands.threshold is not None:
        guides.append(_across(ends, [bands.threshold], "Labels' no/yes line", color=theme.TRUTH, width=1, dash="dot"))
    if bands.uncertain.any():
        guides.append(stripes(bands.uncertain, "Region of uncertainty", fillcolor=theme.faded(theme.REVIEW, 0.16)))
    if bands.guessed:
        hatch = {"shape": "/", "fgcolor": theme.faded(theme.MUTED, 0.35), "size": 9, "solidity": 0.1}
        guides.append(
            stripes(sweep.silent, "Labels say little", fillcolor=theme.faded(theme.MUTED, 0), fillpattern=hatch)
        )
    return guides


def _rows(bands: Bands, rows: Dots) -> list[go.Scatter]:
    """Held-out rows at their true latent; without one, as ticks along the top (yes) and the bottom (no)."""
    sweep, drawn = bands.sweep, at_random(len(rows.labels), _MOST_ROWS)
    x, labels = _places(sweep, rows.places.iloc[drawn]), rows.labels[drawn]
    placed = pd.notna(x)
    if sweep.discrete:
        x = x + np.random.default_rng(0).uniform(-0.4, 0.4, len(x))
    y = np.where(labels, 0.98, 0.02) if rows.latent is None else rows.latent[drawn]
    traces, size = [], 5 if len(x) > _MOST_ROWS / 2 else 7
    for label, colour, symbol in ((False, theme.NO, "circle"), (True, theme.YES, "triangle-up")):
        shown = placed & (labels == label)
        marker = {"symbol": "line-ns-open", "size": 8} if rows.latent is None else {"symbol": symbol, "size": size}
        traces.append(
            go.Scatter(
                x=x[shown],
                y=y[shown],
                yaxis="y2" if rows.latent is None else "y",
                name=f"Really {theme.told_apart(sweep.class_names, 18)[label]}",
                mode="markers",
                marker=marker | {"color": colour, "opacity": 0.65},
                hoverinfo="skip",
            )
        )
    return traces


def _places(sweep: Sweep, cells: pd.Series) -> np.ndarray:
    """Where cells lie on the x axis; missing for those that have no place there."""
    if not sweep.discrete:
        return cells.to_numpy()
    places = {value: place for place, value in enumerate(sweep.values)}
    return np.array([places.get(cell, np.nan) for cell in cells], dtype=float)


def coverage_chart(coverage: Coverage) -> go.Figure:
    """Observed coverage against nominal, with 95% intervals."""
    ideal = go.Scatter(
        x=[0, 1], y=[0, 1], name="Ideal", mode="lines", line={"color": theme.TRUTH, "dash": "dash"}, hoverinfo="skip"
    )
    observed = go.Scatter(
        x=coverage.levels,
        y=coverage.observed,
        customdata=coverage.below,
        error_y=theme.error_bars(coverage.rates, thickness=1, width=3),
        name="Observed",
        mode="lines+markers",
        line={"color": theme.MODEL},
        hovertemplate=f"%{{customdata:,}} of {coverage.rows:,} rows lie below quantile %{{x}}<extra></extra>",
    )
    return theme.figure(
        [ideal, observed],
        title=f"Coverage: off by {coverage.error:.3f}",
        x="Level of the quantile",
        y="Held-out rows below it",
        height=_HEIGHT,
        xaxis_range=[0, 1],
        yaxis={"range": [0, 1], "tickformat": ".0%"},
    )
