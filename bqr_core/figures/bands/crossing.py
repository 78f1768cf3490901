"""A model's unsorted heads along a column."""

import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from bqr_core.figures import theme
from bqr_core.studies.bands.crossing import Crossing


def heads_chart(result: Crossing, *, marked: bool) -> go.Figure:
    """If ``marked``, with stripes where they are out of order."""
    colours = sample_colorscale([list(stop) for stop in theme.LOW_TO_HIGH], len(result.levels))
    heads = [
        go.Scatter(
            x=result.values,
            y=result.heads[:, place],
            name=f"{level:g}",
            mode="lines",
            line={"color": colours[place], "width": 2, "dash": theme.DASHES[place % 3]},
            hovertemplate="%{y:.2f}",
        )
        for place, level in enumerate(result.levels)
    ]
    stripes = go.Scatter(
        x=result.values, y=result.out_of_order.astype(float), yaxis="y2", name="Out of order", mode="none",
        line_shape="hvh", fill="tozeroy", fillcolor=theme.faded(theme.ERROR, 0.16), hoverinfo="skip",
    )  # fmt: skip
    return theme.figure(
        [*heads, stripes] if marked else heads,
        title=f"Each head by its level, unsorted: out of order on {result.everywhere.value:.0%} of held-out rows",
        x=theme.shortened(result.column),
        y="← no · latent score · yes →",
        height=440,
        hovermode="x unified",
        legend={"traceorder": "normal", "font_size": 12},
        xaxis={"zeroline": False, "hoverformat": ".2f"},
        yaxis={"overlaying": "y2" if marked else None, "tickmode": "auto", "zerolinecolor": theme.MUTED},
        yaxis2={"range": [0, 1], "visible": False, "fixedrange": True},  # the stripes lie behind
    )
