"""How a policy treats each group."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.decide.breakdown import MEASURES, Breakdown


def breakdown_bars(result: Breakdown) -> go.Figure:
    """Retention and the capped mistake in each group, side by side, with 95% intervals."""
    places, traces, cap = list(range(len(result.groups))), [], result.caps.get(result.measure)
    for measure, colour, axis in (("decided", theme.MODEL, "x"), (result.measure, theme.ERROR, "x2")):
        rates = result.rates(measure)
        traces.append(
            go.Bar(
                x=[rate.value for rate in rates],
                y=places,
                xaxis=axis,
                orientation="h",
                name=MEASURES[measure],
                marker={"color": theme.faded(colour, 0.75)},
                error_x=theme.error_bars(rates, color=theme.MUTED),
                customdata=[(rate.count, rate.total) for rate in rates],
                hovertemplate="%{customdata[0]:,} of %{customdata[1]:,} (%{x:.1%})",
            )
        )
    return theme.figure(
        traces,
        title=f"By {theme.shortened(result.column, 24)}, held-out rows",
        x=MEASURES["decided"],
        height=130 + 30 * len(places),
        showlegend=False,
        xaxis={"domain": (0, 0.43), "tickformat": ".0%", "range": (0, 1)},
        xaxis2={"domain": (0.57, 1), "tickformat": ".2~%", "rangemode": "tozero", "anchor": "y"}
        | {"title": {"text": MEASURES[result.measure]}},
        yaxis={"tickvals": places, "ticktext": theme.told_apart((name for name, _ in result.groups), 26)}
        | {"autorange": "reversed", "zeroline": False},
        shapes=[theme.cap_line("", x0=cap, x1=cap, xref="x2", y0=0, y1=1, yref="paper")] if cap else [],
    )
