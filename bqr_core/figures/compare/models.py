"""Each model's difference from BQR, its calibration, and its error against the share of rows that it answers."""

import math
from typing import Any

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.figures.labels import wrapped
from bqr_core.stats.thinning import evenly
from bqr_core.studies.compare.comparison import DECIDED, MISTAKES, Comparison, Entry, Measure
from bqr_core.studies.compare.sentences import gap_text

_STYLES = {
    "bqr": (theme.MODEL, "solid", "circle"),
    "logistic": (theme.REVIEW, "longdash", "square"),
    "trees": (theme.PEER, "dot", "triangle-up"),
    "mix": (theme.ERROR, "dashdot", "diamond"),
    "current": (theme.MUTED, "dash", "x"),
}
_FEWEST_ANSWERED = 20  # the error among fewer rows is mostly noise


def differences(result: Comparison, measure: Measure) -> go.Figure:
    """A dot and a 95% interval for each rival. The dot is hollow where there is no clear difference."""
    rivals, traces = [entry for entry in result.entries.values() if entry.name != "bqr"], []
    for place, entry in enumerate(rivals):
        difference, (colour, *_) = entry.against["bqr"][measure], _STYLES[entry.name]
        below, above = (abs(end - difference.gap.value) for end in difference.gap.interval)
        symbol = "circle-open" if difference.verdict == "no clear difference" else "circle"
        traces.append(
            go.Scatter(
                x=[difference.gap.value],
                y=[place],
                error_x={"array": [above], "arrayminus": [below], "color": colour, "visible": math.isfinite(above)},
                name=theme.literal(entry.label),
                mode="markers",
                marker={"color": colour, "size": 12, "symbol": symbol, "line": {"width": 2, "color": colour}},
                hovertemplate=f"{theme.literal(gap_text(difference))}: {difference.verdict}",
            )
        )
    names = [wrapped(entry.label, 16, lines=3) for entry in rivals]
    return theme.figure(
        traces,
        title=f"{measure.label}, against BQR",
        x="← worse · better →" if measure.higher_is_better else "← better · worse →",
        height=110 + 44 * len(rivals),
        showlegend=False,
        xaxis={"tickformat": ".1~%" if measure in (DECIDED, MISTAKES) else "", "rangemode": "tozero", "nticks": 4}
        | {"zerolinecolor": theme.MODEL, "zerolinewidth": 2},
        yaxis={"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.5, -0.5]}
        | {"zeroline": False},
    )


def retention_against_error(result: Comparison) -> go.Figure:
    """Unfamiliar rows are never answered, as under a policy. Each row counts once, whatever its weight."""
    traces = []
    for entry in result.entries.values():
        curve, rows = entry.decision.evidence.curve, len(entry.run.held_out)
        points = evenly(int((curve.kept >= min(_FEWEST_ANSWERED, curve.rows)).sum()), theme.CURVE_POINTS)
        mode = "lines" if len(points) > 20 else "lines+markers"
        traces.append(_line(entry, x=curve.kept[points] / rows, y=curve.error[points], mode=mode))
    cap = result.goal.max_error
    return theme.figure(
        traces,
        title="Mistakes, answering the surest rows first",
        x="Held-out rows answered",
        y="Wrong among those",
        height=400,
        xaxis={"tickformat": ".0%", "range": [0, 1.02]},
        yaxis={"tickformat": ".1~%", "rangemode": "tozero"},
        shapes=[theme.cap_line("Cap", xref="paper", x0=0, x1=1, y0=cap, y1=cap)] if cap else [],
    )


def reliability(result: Comparison) -> go.Figure:
    entries = result.entries.values()
    top = max(max(entry.reliability.stated.max(), entry.reliability.observed.max()) for entry in entries)
    ideal = {"type": "line", "x0": 0, "y0": 0, "x1": top, "y1": top, "layer": "below"}
    return theme.figure(
        [_line(one, x=one.reliability.stated, y=one.reliability.observed, mode="lines+markers") for one in entries],
        title="Do the stated chances come true?",
        x="Stated chance",
        y="Observed rate",
        height=400,
        xaxis={"tickformat": ".1~%", "rangemode": "tozero"},
        yaxis={"tickformat": ".1~%", "rangemode": "tozero"},
        shapes=[ideal | {"line": {"color": theme.TRUTH, "dash": "dash", "width": 1}}],
    )


def _line(entry: Entry, **points: Any) -> go.Scatter:
    colour, dash, symbol = _STYLES[entry.name]
    return go.Scatter(
        name=theme.shortened(entry.label, 40),
        line={"color": colour, "dash": dash, "width": 3 if entry.name == "bqr" else 1.8},
        marker={"symbol": symbol, "size": 6},
        hovertemplate="%{x:.1%}, %{y:.1%}",
        **points,
    )
