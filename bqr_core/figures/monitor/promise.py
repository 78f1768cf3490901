"""A cap's rate or the cost, by period and by group; how true the probabilities are; and two models' decisions."""

import math

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.monitor.against import Duel
from bqr_core.studies.monitor.changes import Calibration
from bqr_core.studies.monitor.check import COST, Series

_TITLES = {
    "max_error": "Wrong automatic answers",
    "max_missed": "Missed cases",
    "max_false_alarms": "False alarms",
    "max_missed_amount": "Missed share of the amount",
    COST: "Cost of a case",
}


def by_part(series: Series, *, periods: bool) -> go.Figure:
    """Each figure with its 95% interval, beside what the model expected. Periods are joined by a line."""
    form, places = ",.4~r" if series.measure == COST else ".1~%", list(range(len(series.names)))
    names, joined = theme.told_apart(series.names, 18), "lines+markers" if periods else "markers"
    observed = go.Scatter(
        x=places,
        y=[each.value for each in series.observed],
        error_y=theme.error_bars(series.observed, color=theme.faded(theme.ERROR, 0.5), width=0),
        name="Observed, with its 95% interval",
        mode=joined,
        marker={"color": theme.ERROR, "size": 8},
        cliponaxis=False,
        customdata=list(zip(names, series.rows, strict=True)),
        hovertemplate=f"%{{customdata[0]}}: %{{y:{form}}} among %{{customdata[1]:,}}<extra>Observed</extra>",
    )
    foretold = go.Scatter(
        x=places,
        y=series.foretold,
        name="Expected by the model",
        mode=joined,
        line={"color": theme.MODEL, "dash": "dot"},
        marker={"symbol": "diamond-open", "size": 8},
        hovertemplate=f"%{{y:{form}}}<extra>Expected</extra>",
    )
    traces = [trace for trace in (observed, foretold) if not all(map(math.isnan, trace.y))]
    if series.limit is not None:  # a trace, as a shape's label would lie on the points
        traces.append(
            go.Scatter(
                x=[-0.5, len(places) - 0.5],
                y=[series.limit] * 2,
                name="Held-out cost" if series.measure == COST else "Cap",
                mode="lines",
                line={"color": theme.MUTED, "dash": "dash"},
                hoverinfo="skip",
            )
        )
    step = math.ceil(len(places) / 12) if periods else 1
    return theme.figure(
        traces,
        title=f'{_TITLES[series.measure]}, by "{theme.shortened(series.column, 20)}"',
        height=320,
        showlegend=True,
        xaxis={"tickvals": places[::step], "ticktext": names[::step], "range": (-0.5, len(places) - 0.5)}
        | {"zeroline": False, "showgrid": False, "ticklabeloverflow": "allow"},
        yaxis={"tickformat": form, "rangemode": "tozero"},
    )


def reliability(found: Calibration) -> go.Figure:
    """Tenths of the cases, from the least likely on."""
    truth = go.Scatter(
        x=[0, 1], y=[0, 1], name="As foretold", mode="lines", line={"color": theme.TRUTH, "dash": "dash"}
    )
    observed = go.Scatter(
        x=found.reliability.stated,
        y=found.reliability.observed,
        name="Each tenth of the cases",
        mode="lines+markers",
        line={"color": theme.MODEL},
        hovertemplate="foretold %{x:.0%}, came true in %{y:.0%}<extra></extra>",
    )
    shares = {"tickformat": ".0%", "range": (-0.02, 1.02)}
    return theme.figure(
        [truth, observed], title="Did the probabilities come true?", x="Foretold", y="Came true", height=320,
        xaxis=shares, yaxis=shares,
    )  # fmt: skip


def moves(duel: Duel) -> go.Figure:
    """Cases by the two decisions. Only those that change are shaded."""
    no, yes = theme.told_apart(duel.class_names, 16)
    ours, theirs = theme.told_apart(duel.names, 28)
    ticks = {"tickvals": [0, 1, 2], "ticktext": [no, "review", yes], "showgrid": False, "zeroline": False}
    counts = duel.moves.tolist()
    cells = go.Heatmap(
        z=[[count * (row != column) for column, count in enumerate(line)] for row, line in enumerate(counts)],
        text=[[f"{count:,}" for count in line] for line in counts],
        texttemplate="%{text}",
        textfont={"size": 15, "color": "#1f2430"},
        colorscale=[(0, "#e9ebee"), (1, "#b9a8e6")],
        zmin=0,
        zmax=max(len(duel.places), 1) / 2,
        showscale=False,
        hoverinfo="skip",
        xgap=3,
        ygap=3,
    )
    return theme.figure(
        [cells], title="Cases by each model's decision", x=ours, y=theirs, height=300, xaxis=ticks,
        yaxis=ticks | {"autorange": "reversed"},
    )  # fmt: skip
