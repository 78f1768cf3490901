"""How a policy answers, all cases together and group by group, and where the model fails."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.stats.intervals import Rate
from bqr_core.studies.groups.breakdown import BASE_RATE, Breakdown, too_few
from bqr_core.studies.groups.sentences import TITLES
from bqr_core.studies.groups.weak_spots import WeakSpots

_ORDER = ("no", "review", "yes")
_SHARES = {"tickformat": ".0%", "range": (0, 1), "fixedrange": True}
_COUNTS = "%{customdata[0]:,} of %{customdata[1]:,} (%{x:.1%})"


def answers_bar(rates: Sequence[Rate], class_names: tuple[str, str], cases: str = "held-out cases") -> go.Figure:
    """One bar of the ``rates`` of NO, REVIEW and YES."""
    return theme.figure(
        _answers([rates], class_names, named=True),
        title=f"Answers to {rates[0].total:,} {cases}" + ", by weight" * bool(rates[0].weighted),
        height=140,
        barmode="stack",
        bargap=0.05,
        legend={"traceorder": "normal"},
        xaxis=_SHARES | {"visible": False},
        yaxis={"visible": False, "fixedrange": True},
    )


def group_answers(result: Breakdown) -> go.Figure:
    """That bar for each group, with the share of real positives marked from the right, where yes begins."""
    base = result.rates(BASE_RATE)
    marks = go.Scatter(
        x=[1 - rate.value for rate in base],
        y=[place + 0.4 for place in range(len(base))],
        name="Base rate, from the right",
        mode="markers",
        marker={"symbol": "triangle-up", "size": 11, "color": "white", "line": {"color": "black", "width": 1.5}},
        customdata=[(rate.count, rate.total, rate.value) for rate in base],
        hovertemplate="%{customdata[0]:,} of %{customdata[1]:,} (%{customdata[2]:.1%})",
        cliponaxis=False,
    )
    return theme.figure(
        [*_answers([[group.rates[answer] for answer in _ORDER] for group in result.groups], result.class_names), marks],
        title=f"Answers by {theme.shortened(result.column, 20)}",
        barmode="stack",
        legend={"traceorder": "normal"},
        xaxis=_SHARES,
        **_by_group(result),
    )


def group_mistakes(result: Breakdown) -> go.Figure:
    """Misses and false alarms in each group, and the error if it is capped, with 95% intervals."""
    looks = {"missed": (theme.YES, "circle"), "false_alarms": (theme.NO, "square")}
    looks |= {"error": (theme.ERROR, "diamond")} if "error" in result.caps else {}
    traces = [
        _points(result.rates(measure), TITLES[measure], *look, shift=0.26 * (place - (len(looks) - 1) / 2))
        for place, (measure, look) in enumerate(looks.items())
    ]
    caps = [
        theme.cap_line("", x0=cap, x1=cap, y0=0, y1=1, yref="paper")
        | {"line": {"color": looks[measure][0], "dash": "dash", "width": 1}}
        for measure, cap in result.caps.items()
    ]
    return theme.figure(
        traces,
        title=f"Mistakes by {theme.shortened(result.column, 20)}",
        xaxis={"tickformat": ".2~%", "rangemode": "tozero"},
        shapes=caps,
        **_by_group(result),
    )


def weak_spot_errors(result: WeakSpots) -> go.Figure:
    """Segments are numbered as in the list beside it, since their words are too long for an axis."""
    names = [*(f"Segment {place}" for place in range(1, len(result.spots) + 1)), "All rows"]
    return theme.figure(
        [_points([*(spot.error for spot in result.spots), result.error], "Wrong", theme.ERROR, "circle")],
        title="Wrong, of held-out rows",
        height=90 + 34 * len(names),
        showlegend=False,
        xaxis={"tickformat": ".2~%", "rangemode": "tozero"},
        yaxis=_names_axis(names),
    )


def answer_names(class_names: tuple[str, str]) -> tuple[str, str, str]:
    """NO, REVIEW and YES as labels, in the user's words."""
    no, yes = class_names
    return f"No ({no})" if no.lower() != "no" else "No", "Review", f"Yes ({yes})" if yes.lower() != "yes" else "Yes"


def _answers(bars: Sequence[Sequence[Rate]], class_names: tuple[str, str], named: bool = False) -> list[go.Bar]:
    no, yes = theme.told_apart(class_names, 24)
    parts = zip(_ORDER, answer_names((no, yes)), (theme.NO, theme.REVIEW, theme.YES), ("", "/", ""), strict=True)
    return [
        go.Bar(
            x=[rate.value for rate in rates],
            y=list(range(len(bars))),
            orientation="h",
            name=name,
            marker={"color": colour, "pattern": {"shape": hatch, "fillmode": "overlay", "fgopacity": 0.15}},
            text=[f"{answer.capitalize()}<br>" * named + f"{rate.value:.0%}" if rate.count else "" for rate in rates],
            textposition="inside",
            insidetextanchor="middle",
            insidetextfont={"color": theme.INK_ON[colour]},
            textangle=0,
            customdata=[(rate.count, rate.total) for rate in rates],
            hovertemplate=_COUNTS,
        )
        for answer, name, colour, hatch in parts
        for rates in [[bar[_ORDER.index(answer)] for bar in bars]]
    ]


def _points(rates: Sequence[Rate], name: str, colour: str, symbol: str, shift: float = 0.0) -> go.Scatter:
    """Hollow where a rate rests on too few rows."""
    return go.Scatter(
        x=[rate.value for rate in rates],
        y=[place + shift for place in range(len(rates))],
        name=name,
        mode="markers",
        marker={"color": colour, "size": 8, "symbol": [symbol + "-open" * too_few(rate) for rate in rates]},
        error_x=theme.error_bars(rates, color=theme.faded(colour, 0.6), width=0),
        customdata=[(rate.count, rate.total) for rate in rates],
        hovertemplate=_COUNTS,
    )


def _by_group(result: Breakdown) -> dict[str, Any]:
    labels = theme.told_apart((group.name for group in result.groups), 22)
    names = [label + "<br>(too few)" * group.tiny for label, group in zip(labels, result.groups, strict=True)]
    return {"height": 140 + 38 * len(names), "yaxis": _names_axis(names)}


def _names_axis(names: Sequence[str]) -> dict[str, Any]:
    places = list(range(len(names)))
    return {"tickvals": places, "ticktext": names, "range": (len(names) - 0.5, -0.5), "zeroline": False}
