"""A picture, with a mark on each part as large as its effect on the score."""

import numpy as np
import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.records import Bools
from bqr_core.scoring.reasons import NEGLIGIBLE
from bqr_core.studies.pictures.parts import PartMap

SIDE = 230  # pixels
FAINTEST = 0.2  # of the largest effect


def part_marks(result: PartMap) -> go.Figure:
    effects, count, (no, yes) = result.effects, len(result.effects), map(theme.shortened, result.class_names)
    shares = np.abs(effects) / max(np.abs(effects).max(), NEGLIGIBLE)

    def marks(name: str, where: Bools, colour: str, symbol: str) -> go.Scatter:
        rows, columns = np.nonzero(where & (shares >= FAINTEST))
        sizes = 0.7 * SIDE / count * shares[rows, columns]
        return go.Scatter(
            name=name, x=columns + 0.5, y=rows + 0.5, customdata=np.abs(effects[rows, columns]), mode="markers",
            marker={"size": sizes, "color": colour, "symbol": symbol, "line": {"color": "white", "width": 1}},
            opacity=0.85, showlegend=True, hovertemplate="%{customdata:.2f} in log-odds",
        )  # fmt: skip

    if result.log_odds is None:
        traces = [marks("moves the score", effects > 0, theme.MODEL, "square")]
    else:
        traces = [marks(no, effects < 0, theme.NO, "circle"), marks(yes, effects > 0, theme.YES, "triangle-up")]
    axis = {"visible": False, "fixedrange": True, "constrain": "domain"}
    picture = {"source": result.picture, "xref": "x", "yref": "y", "x": 0, "y": 0, "sizex": count, "sizey": count}
    return theme.figure(
        traces,
        title=theme.shortened(result.title),
        height=SIDE + 90,
        images=[picture | {"sizing": "stretch", "layer": "below"}],
        xaxis=axis | {"range": [0, count], "constraintoward": "left"},
        yaxis=axis | {"range": [count, 0], "scaleanchor": "x"},
        legend={"itemsizing": "constant"},
    )
