"""The floor that wrong labels leave."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.suspects import Suspects


def floor_chart(result: Suspects) -> go.Figure:
    groups, (no_rate, yes_rate) = result.group_yes, result.noise.flip_rates
    flips = "one-sided flips" if result.noise.one_sided else f"{no_rate:.0%} of flips"
    observed = go.Scatter(
        x=list(range(1, len(groups) + 1)),
        y=[group.value for group in groups],
        customdata=[(group.count, group.total) for group in groups],
        error_y=theme.error_bars(groups, thickness=1, width=0),
        name="Labels, with 95% intervals",
        mode="lines+markers",
        line={"color": theme.MODEL},
        hovertemplate="%{y:.0%} (%{customdata[0]:,} of %{customdata[1]:,})<extra></extra>",
    )
    floors = go.Scatter(
        x=[1, len(groups), None, 1, len(groups)],
        y=[no_rate, no_rate, None, 1 - yes_rate, 1 - yes_rate],
        name=f"Where {flips} would stop them",
        mode="lines",
        line={"color": theme.ERROR, "dash": "dashdot", "width": 1.5},
    )
    return theme.figure(
        [observed, floors],
        title="Wrong labels would keep both ends off 0% and 100%",
        x="Groups of rows, from least to most likely",
        y=f"Labelled {theme.told_apart(result.dataset.class_names, 24)[1]}",
        yaxis={"tickformat": ".0%", "range": [-0.03, 1.03]},
    )
