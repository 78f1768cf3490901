"""The two classes along one column."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.studies.data.overview import Overview
from bqr_core.words import counted


def classes_along(result: Overview) -> go.Figure:
    """Stacked bars, the positive class hatched and at the bottom, where its heights can be compared."""
    places = list(range(len(result.bins))) if result.centres is None else result.centres
    names = theme.told_apart(result.class_names)
    yes = f'"{names[1]}"'
    details = [
        f"{theme.literal(name)}<br>{100 * share:.0f}&#37; {yes}"
        for name, share in zip(result.bins, result.positive_share, strict=True)
    ]
    bars = [
        go.Bar(
            x=places,
            y=result.counts[:, side],
            name=names[side],
            marker={"color": colour, "pattern": {"shape": hatching, "solidity": 0.15, "fillmode": "overlay"}},
            hovertext=details,
            hovertemplate="%{hovertext}<extra>%{fullData.name}: %{y:,} rows</extra>",
        )
        for side, colour, hatching in ((1, theme.YES, "/"), (0, theme.NO, ""))
    ]
    axis = theme.shortened(result.column, 60)
    if result.without_value:
        axis += f" (missing in {counted(result.without_value, 'row')}, not drawn)"
    figure = theme.figure(bars, title="Labelled rows of each class", x=axis, y="Rows", height=330, barmode="stack")
    if result.centres is None:
        figure.update_xaxes(tickvals=places, ticktext=theme.told_apart(result.bins, 24))
        top = {"text": [f"{100 * share:.0f}&#37;" for share in result.positive_share], "textposition": "outside"}
        figure.data[1].update(top, cliponaxis=False)
        figure.update_layout(title_text=f"Labelled rows of each class, and the share that is {yes}")
    legend = {"traceorder": "normal", "title": {"text": theme.shortened(result.target)}}
    return figure.update_layout(bargap=0.25 if result.centres is None else 0.08, legend=legend)
