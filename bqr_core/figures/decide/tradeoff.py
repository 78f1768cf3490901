"""Pictures of a policy: where its thresholds fall, and what other ones would do."""

import math
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.stats.links import logit, sigmoid
from bqr_core.studies.decide.tradeoff import AmountZones, Line, Tradeoff, Zones
from bqr_core.words import percent

# By the widest stretch of log-odds that each suits.
_TICKS = {7: (0.05, 0.2, 0.5, 0.8, 0.95), 13: (0.01, 0.1, 0.5, 0.9, 0.99), math.inf: (0.001, 0.05, 0.5, 0.95, 0.999)}
_LINES = {
    None: ("Uncertified curve", theme.ERROR, "solid"),
    True: ("Missed", theme.YES, "solid"),
    False: ("False alarms", theme.NO, "dot"),
}
_ERROR_TITLES = ("Error as more cases are decided", "Share of held-out cases decided", "Wrong, of those decided")
_TITLES = {
    "classes": (
        "Mistakes as a threshold moves, uncertified",
        "Held-out cases answered {}",
        "Share of the class",
    ),
    "costs": ("Cost as more cases are reviewed", "Share of held-out cases reviewed", "Cost a case"),
    "capacity": ("Mistakes as more cases are reviewed", "Share of held-out cases reviewed", "Wrong, of all cases"),
}


def policy_zones(result: Zones | AmountZones) -> go.Figure:
    """Each class along the probability, over the three answers."""
    if isinstance(result, AmountZones):
        return _zones_by_amount(result)
    names = theme.told_apart(result.class_names, 24)
    outlines = [
        go.Scatter(
            x=result.edges,
            y=[*result.shares[label], result.shares[label, -1]],
            customdata=[*result.counts[label], result.counts[label, -1]],
            name=f"Really {names[label]}",
            mode="lines",
            line={"shape": "hv", "color": colour, "dash": dash, "width": 2},
            fill="tozeroy",
            fillcolor=theme.faded(colour, 0.25),
            hovertemplate="%{customdata:,} rows (%{y:.1%} of the class)",
        )
        for label, colour, dash in ((0, theme.NO, "dot"), (1, theme.YES, "solid"))
    ]
    start, end = result.edges[0], result.edges[-1]
    spans = [
        (low, high, text, colour)
        for low, high, text, colour in (
            (start, result.no_below, f"← {names[0]}", theme.NO),
            (result.no_below, result.yes_above, "Review", theme.REVIEW),
            (result.yes_above, end, f"{names[1]} →", theme.YES),
        )
        if low < high
    ]
    return theme.figure(
        outlines,
        title="Where the thresholds fall",
        x=f"Probability of {names[1]}, held-out rows",
        y="Share of the class",
        height=320,
        xaxis=_probability_axis(start, end),
        yaxis={"tickformat": ".1~%", "range": (0, 1.15 * result.shares.max())},  # room for the word "Review"
        shapes=[
            {"type": "rect", "x0": low, "x1": high, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
            | {"fillcolor": theme.faded(colour, 0.12), "line": {"width": 1, "color": theme.faded(colour, 0.5)}}
            for low, high, _, colour in spans
        ],
        # The outer names sit in the corners above the plot, so that they cannot collide however narrow a zone is.
        annotations=[
            {"text": text, "showarrow": False, "y": 1, "yref": "paper", "yanchor": "bottom"}
            | {
                theme.NO: {"x": start, "xanchor": "left"},
                theme.REVIEW: {"x": (low + high) / 2, "yanchor": "top"},
                theme.YES: {"x": end, "xanchor": "right"},
            }[colour]
            for low, high, text, colour in spans
        ],
    )


def _zones_by_amount(result: AmountZones) -> go.Figure:
    names, (start, end), grid = theme.told_apart(result.class_names, 24), result.reach, result.grid
    borders = [np.full(len(grid), start), result.no_below, result.yes_above, np.full(len(grid), end)]
    answers = ((f"Answer {names[0]}", theme.NO), ("Review", theme.REVIEW), (f"Answer {names[1]}", theme.YES))
    regions = [
        go.Scatter(
            x=np.clip([*left, *right[::-1]], start, end), y=[*grid, *grid[::-1]], name=name, mode="lines",
            fill="toself", fillcolor=theme.faded(colour, 0.12), line={"width": 1, "color": theme.faded(colour, 0.5)},
            hoveron="fills", hoverinfo="name", showlegend=False,
        )
        for (left, right), (name, colour) in zip(pairwise(borders), answers, strict=True)
    ]  # fmt: skip
    dots = [
        go.Scatter(
            x=result.log_odds[rows], y=result.amounts[rows], customdata=sigmoid(result.log_odds[rows]),
            name=f"Really {names[label]}", mode="markers", hovertemplate="%{customdata:.1%}, at %{y:,.6~r}",
            marker={"color": theme.faded(colour, 0.7), "symbol": symbol, "size": 5},
        )
        for label, colour, symbol in ((0, theme.NO, "circle-open"), (1, theme.YES, "x"))
        for rows in [result.labels == label]
    ]  # fmt: skip
    low, high = np.clip([result.no_below[-1], result.yes_above[-1]], start, end)
    titles = [(f"← {names[0]}", start, "left", "bottom"), (f"{names[1]} →", end, "right", "bottom")]
    titles += [("Review", (low + high) / 2, "center", "top")] * bool(low < high)
    return theme.figure(
        [*regions, *dots],
        title="Where the thresholds fall at each amount",
        x=f"Probability of {names[1]}, held-out rows",
        y="Amount",
        height=320,
        xaxis=_probability_axis(start, end),
        yaxis={"type": "log", "range": np.log10(grid[[0, -1]]), "minorloglabels": "complete"},
        annotations=[
            {"text": text, "showarrow": False, "x": x, "xanchor": side, "y": 1, "yref": "paper", "yanchor": edge}
            for text, x, side, edge in titles
        ],
    )


def _probability_axis(start: float, end: float) -> dict[str, object]:
    ticks = next(ticks for widest, ticks in _TICKS.items() if end - start < widest)
    labels = {"tickvals": logit(ticks), "ticktext": list(map(percent, ticks)), "tickangle": 0}
    return labels | {"range": (start, end), "zeroline": False}


def tradeoff_curve(result: Tradeoff) -> go.Figure:
    """The uncertified curve, with the cap and the policy on it."""
    title, x, y = _TITLES.get(result.kind, _ERROR_TITLES)
    number = ",.3~r" if result.kind == "costs" else ".1~%"
    traces = [trace for line in result.lines for trace in _line_traces(line, *_style(line), number)]
    if chosen := [line.chosen for line in result.lines if line.chosen]:
        traces.append(
            go.Scatter(
                x=[point[0] for point in chosen],
                y=[point[1] for point in chosen],
                name="This policy",
                mode="markers",
                marker={"color": theme.MODEL, "size": 13, "symbol": "diamond"},
                cliponaxis=False,
                hovertemplate=f"%{{x:.1%}}: %{{y:{number}}}",
            )
        )
    caps = {line.cap: f"Cap on {_style(line)[0].lower()}" for line in result.lines if line.cap}
    if len(caps) == 1:
        caps = dict.fromkeys(caps, "Cap")
    return theme.figure(
        traces,
        title=title,
        x=x.format(", or ".join(dict.fromkeys("no" if line.label else "yes" for line in result.lines))),
        y="Share of the class's amount" if all(line.of_amount for line in result.lines) else y,
        height=320,
        xaxis={"tickformat": ".0%", "range": (0, 1)},
        yaxis={"tickformat": number, "range": (0, result.ceiling)},
        shapes=[theme.cap_line(name, y0=cap, y1=cap, x0=0, x1=1) for cap, name in caps.items()],
        showlegend=True,
    )


def _style(line: Line) -> tuple[str, str, str]:
    return ("Missed amount", theme.ERROR, "solid") if line.of_amount else _LINES[line.label]


def _line_traces(line: Line, name: str, colour: str, dash: str, number: str) -> list[go.Scatter]:
    curve = go.Scatter(
        x=line.x,
        y=line.y,
        name=name,
        mode="lines",
        line={"color": colour, "dash": dash},
        hovertemplate=f"%{{x:.1%}}: %{{y:{number}}}",
    )
    if line.interval is None:
        return [curve]
    band = go.Scatter(
        x=[*line.x, *line.x[::-1]],
        y=[*line.interval[0], *line.interval[1][::-1]],
        name="95% interval",
        mode="none",
        fill="toself",
        fillcolor=theme.faded(colour, 0.15),
        hoverinfo="skip",
        showlegend=line.label is None,
    )
    return [band, curve]
