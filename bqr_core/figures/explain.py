"""SHAP values four ways: beeswarm, mean importance, dependence and one row's waterfall."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.figures.labels import towards_classes, wrapped, wrapped_apart
from bqr_core.records import Floats
from bqr_core.studies.explain import Explanation, Waterfall
from bqr_core.studies.what_if.edits import chance_beside_answer

MOST_COLUMNS = 10
_HEIGHT = 420
_SWARM_SLOTS = 70


def beeswarm(result: Explanation, most_columns: int = MOST_COLUMNS) -> go.Figure:
    """A dot for each row and column. Numbers are coloured by size; a category column names its two extremes."""
    columns = result.columns[:most_columns]
    slot = float(np.ptp(result.values) or 1.0) / _SWARM_SLOTS
    dots = pd.concat(
        pd.DataFrame(
            {
                "x": result.effects(name),
                "y": place + _swarm(result.effects(name), slot),
                "rank": result.ranks(name),
                "text": [f"{wrapped(name, 60)}: {wrapped(text, 60)}" for text in result.texts(name)],
            }
        )
        for place, name in enumerate(columns)
    )
    ordered, unordered = dots[dots["rank"].notna()], dots[dots["rank"].isna()]
    scale = {
        "color": ordered["rank"].to_numpy(),
        "colorscale": theme.LOW_TO_HIGH,
        "cmin": 0,
        "cmax": 1,
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "tickvals": [0.03, 0.97],
            "ticktext": ["low", "high"],
            "len": 0.7,
        }
        | {"title": {"text": "Value in the row", "side": "right", "font": {"size": 12}}, "xpad": 4},
    }
    traces = [
        go.Scatter(
            x=group["x"].to_numpy(),
            y=group["y"].to_numpy(),
            text=group["text"].to_numpy(),
            name=name,
            mode="markers",
            marker={"size": 5, "opacity": 0.8} | marker,
            showlegend=False,
            hovertemplate="%{text}<br>effect %{x:+.3f}<extra></extra>",
        )
        for group, name, marker in (
            (unordered, "A category, a text or a gap", {"color": theme.MUTED, "symbol": "diamond"}),
            (ordered, "A number or a date", scale),
        )
        if len(group)
    ]
    return theme.figure(
        traces,
        title="Each held-out row's pushes",
        x=_effect_axis(result.class_names),
        height=_height(len(columns)),
        xaxis_zerolinecolor=theme.MUTED,
        yaxis=_named_rows(wrapped_apart(columns, 26)),
        annotations=[
            note
            for place, name in enumerate(columns)
            if result.kinds[name] == "categorical"
            for note in _extreme_values(result.mean_effects(name), result.effects(name), place)
        ],
    )


def _swarm(effects: Floats, slot: float) -> Floats:
    """Offsets that fan out the dots which would fall on one spot."""
    turn = pd.Series(effects).groupby(np.round(effects / slot)).cumcount().to_numpy()
    offsets = np.ceil(turn / 2) * np.where(turn % 2, 1, -1)
    return 0.33 * offsets / max(offsets.max(), 4)


def _extreme_values(means: pd.Series, effects: Floats, place: int) -> list[dict[str, Any]]:
    """The values that push furthest each way, beyond the outermost dots."""
    if len(means) < 2:
        return []
    style, names = {"y": place, "showarrow": False, "font": {"size": 11}}, wrapped_apart(means.index[[0, -1]], 18)
    return [
        style | {"x": x, "text": names[end], "xanchor": anchor, "xshift": shift}
        for end, x, anchor, shift in ((0, effects.min(), "right", -4), (-1, effects.max(), "left", 4))
    ]


def importance_bars(result: Explanation, most_columns: int = MOST_COLUMNS) -> go.Figure:
    columns = result.columns[:most_columns]
    bars = go.Bar(
        x=result.importance[:most_columns],
        y=list(range(len(columns))),
        orientation="h",
        width=0.6,
        text=[f"{share:.0%}" for share in result.shares[:most_columns]],
        customdata=[theme.literal(name) for name in columns],
        textposition="outside",
        cliponaxis=False,
        marker_color=theme.faded(theme.MODEL, 0.75),
        hovertemplate="%{customdata}<br>mean size %{x:.3f}, %{text} of all<extra></extra>",
    )
    return theme.figure(
        [bars],
        title="Mean importance",
        x="Mean size of the push",
        margin_r=36,
        height=_height(len(columns)),
        yaxis=_named_rows(wrapped_apart(columns, 26)),
    )


def dependence(result: Explanation, column: str) -> go.Figure:
    """The effect of one column against its value. Values with no order, and gaps, get a place of their own."""
    effects, texts = result.effects(column), result.texts(column)
    hover = np.array(
        [f"{theme.literal(row)}<br>{wrapped(text, 60)}" for row, text in zip(result.row_names, texts, strict=True)]
    )
    title = f"The push of {wrapped(column, 120, lines=1)}"
    if result.kinds[column] in ("numeric", "date"):
        known = result.cells[column].notna().to_numpy()
        traces = _by_class(result, result.cells[column].to_numpy(), effects, hover, known)
        chart = theme.figure(traces, title=title, x=wrapped(column, 50), y="Push on the score", height=_HEIGHT)
        if not known.all():
            gap = result.effect_of_gaps(column)
            chart.add_shape(
                type="line", xref="paper", x0=0, x1=1, y0=gap, y1=gap, showlegend=True,
                name=f"Mean of the {(~known).sum()} with a gap", line={"color": theme.MUTED, "dash": "dot"},
            )  # fmt: skip
        return chart.update_layout(yaxis_zerolinecolor=theme.MUTED)

    values = result.mean_effects(column).index[::-1]
    places = values.get_indexer(texts)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(places))
    return theme.figure(
        _by_class(result, effects, places + jitter, hover, places >= 0, effect_axis="x"),
        title=title,
        x=_effect_axis(result.class_names),
        height=max(_HEIGHT, _height(len(values))),
        xaxis_zerolinecolor=theme.MUTED,
        yaxis=_named_rows(wrapped_apart(values, 36)),
    )


def _by_class(
    result: Explanation, x: np.ndarray, y: Floats, hover: np.ndarray, shown: np.ndarray, effect_axis: str = "y"
) -> list[go.Scatter]:
    styles = ((theme.NO, "circle", shown & ~result.labels), (theme.YES, "triangle-up", shown & result.labels))
    return [
        go.Scatter(
            x=x[rows],
            y=y[rows],
            text=hover[rows],
            name=f"Really {name}",
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 7, "opacity": 0.75},
            hovertemplate=f"%{{text}}<br>effect %{{{effect_axis}:+.3f}}<extra></extra>",
        )
        for name, (colour, symbol, rows) in zip(wrapped_apart(result.class_names, 30), styles, strict=True)
    ]


def waterfall_chart(result: Waterfall) -> go.Figure:
    names = list(map(_step_name, wrapped_apart(result.columns, 30), result.cells))
    steps = list(result.steps)
    if result.other_columns:
        names, steps = [*names, f"{result.other_columns} other columns"], [*steps, result.others]
    even, line = result.even_score, {"color": theme.MUTED, "dash": "dash", "width": 1.5}
    digits = 2 if np.abs(steps).max() >= 0.2 else 4
    stops = np.r_[result.even_score, np.cumsum([result.base, *steps])]
    bars = go.Waterfall(
        base=result.even_score,  # so the first and last bars lie on the side of their likelier class
        x=[result.base - result.even_score, *steps, result.score - result.even_score],
        y=list(range(len(steps) + 2)),
        measure=["absolute", *["relative"] * len(steps), "total"],
        text=[f"{result.base:.{digits}f}", *(f"{step:+.{digits}f}" for step in steps), f"{result.score:.{digits}f}"],
        orientation="h",
        textposition="outside",  # inside a short bar, a white label would spill onto the page
        constraintext="none",
        cliponaxis=False,
        increasing_marker_color=theme.YES,
        decreasing_marker_color=theme.NO,
        totals_marker_color=theme.MODEL,
        connector_line={"color": theme.MUTED, "width": 1},
        hoverinfo="y+text",
    )
    return theme.figure(
        [bars],
        title="From the average row to this one",
        x=towards_classes(result.class_names, result.scale),
        height=_height(len(steps) + 2, row_height=max(36, 17 * (1 + max(name.count("<br>") for name in names)))),
        xaxis_zeroline=False,
        shapes=[{"type": "line", "x0": even, "x1": even, "yref": "paper", "y0": 0, "y1": 1, "line": line}],
        annotations=[{"text": "50% chance", "x": even, "y": 1, "yref": "paper", "yshift": 20, "showarrow": False}],
        xaxis_autorangeoptions_include=stops.min() - 0.3 * np.ptp(stops),  # room for a label beside a bar
        yaxis=_named_rows(
            ["<b>Average row</b>", *names, f"<b>This row: {chance_beside_answer(result.probability)}</b>"]
        ),
        margin_r=40,
    )


def _step_name(column: str, cell: str) -> str:
    """On several lines if it is long, or a phone would have no room left for the bars."""
    gap = "<br>" if len(column + cell) > 20 else " "
    return f"{column}{gap}= {wrapped(cell, 30)}"


def _named_rows(names: Sequence[str]) -> dict[str, Any]:
    """Rows go by position, because two names may look the same once shortened."""
    places = list(range(len(names)))
    return {"tickvals": places, "ticktext": names, "range": [len(names) - 0.5, -0.7], "zeroline": False}


def _effect_axis(class_names: tuple[str, str]) -> str:
    return towards_classes(class_names, "push on the score")


def _height(rows: int, row_height: int = 34) -> int:
    return max(300, 120 + row_height * rows)
