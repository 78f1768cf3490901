"""A policy's error month by month, as far as the months have passed."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.lessons.shift import LAST_QUIET_MONTH, MONTHS, TwoYears

_STATUS = {"holding": "holding", "too_early": "too early to say", "broken": "broken"}


def months_chart(years: TwoYears, month: int) -> go.Figure:
    months, watched = list(range(1, month + 1)), years.watched(month)
    errors = [years.error(one, one) for one in months]
    traces = [
        go.Bar(
            x=months,
            y=[error.value for error in errors],
            customdata=[(error.count, error.total) for error in errors],
            name="Real error",
            marker_color=theme.faded(theme.ERROR, 0.6),
            hovertemplate="%{y:.1%} (%{customdata[0]:,} of %{customdata[1]:,})",
        ),
        go.Scatter(
            x=months,
            y=[years.expected_error(one, one) for one in months],
            name="The model expects",
            mode="lines+markers",
            line={"color": theme.MODEL, "width": 3},
            hovertemplate="%{y:.1%}",
        ),
    ]
    shapes = [theme.cap_line("Cap", "start", x0=0.5, x1=MONTHS + 0.5, y0=years.cap, y1=years.cap)]
    if years.lured:
        shapes.append(_moment(LAST_QUIET_MONTH + 0.5, "A rival arrives ", "right", theme.MUTED))
    if watched.alarm:
        shapes.append(_moment(watched.alarm + 0.5, " Alarm", "left", theme.YES))
    return theme.figure(
        traces,
        title=f"After month {month}, Monitor says: {_STATUS[watched.status]}",
        x="Month",
        y="Wrong, of automatic answers",
        xaxis={"range": [0.5, MONTHS + 0.6], "dtick": 3, "showgrid": False},
        yaxis={"tickformat": ".0%", "range": [0, 1.15 * max(2 * years.cap, *(error.value for error in errors))]},
        shapes=shapes,
    )


def _moment(month: float, name: str, anchor: str, colour: str) -> dict[str, object]:
    label = {"text": name, "textposition": "end", "textangle": 0, "xanchor": anchor, "yanchor": "top"}
    place = {"x0": month, "x1": month, "y0": 0, "y1": 1, "yref": "paper"}
    return {"type": "line", "line": {"color": colour, "width": 2}, "label": label, **place}
