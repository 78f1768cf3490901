"""Raw and corrected log-loss against α."""

import plotly.graph_objects as go

from bqr_core.figures import theme
from bqr_core.figures.noise.theory import CLEAN, TWISTED, UNTWISTED, line
from bqr_core.figures.noise.untwisting import ALPHA_AXIS
from bqr_core.studies.noise.noisy_scores import CORRECTED, RAW, UNFLIPPED, NoisyScores


def score_curves(result: NoisyScores) -> go.Figure:
    styles = {RAW: TWISTED, CORRECTED: UNTWISTED, UNFLIPPED: CLEAN}
    yours = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": theme.MUTED, "width": 1.5}}
    return theme.figure(
        [line(result.alphas, scores, name, styles[name]) for name, scores in result.curves.items()],
        title="Held-out log-loss: lower is better",
        x="α",
        hovermode="x unified",
        xaxis=ALPHA_AXIS,
        yaxis={"rangemode": "tozero", "hoverformat": ".3f"},
        shapes=[yours | {"x0": result.alpha, "x1": result.alpha}],
    )
