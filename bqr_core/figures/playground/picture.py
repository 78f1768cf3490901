"""The playground's pictures, as numbers for a canvas: Plotly cannot keep up with a hand.

Places run from −1 to 1. Whatever is under "moving" glides from one picture to the next.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bqr_core.figures import theme
from bqr_core.records import Bools, Floats
from bqr_core.stats.links import logit
from bqr_core.studies.playground.recovery import Recovery
from bqr_core.studies.playground.spot import Spot
from bqr_core.studies.playground.zones import FAR, Zones

COLOURS = {"yes": theme.YES, "no": theme.NO, "review": theme.REVIEW, "model": theme.MODEL, "truth": theme.TRUTH}
COLOURS |= {"flipped": theme.ERROR, "muted": theme.MUTED}
SHOWN_ROWS = 400  # of a curve
_NEVER = 1000.0  # log-odds that no model reaches
_FEWEST_CELLS = 20  # of an area that gets a name
_MARGIN = 3  # cells along the edge, which a name would stick out of


def zones_picture(zones: Zones, spot: Spot) -> dict[str, Any]:
    fit, scores = zones.fit, zones.scores
    seen, sure = fit.gaps <= FAR, scores.confidence >= zones.min_confidence
    areas = {"yes": sure & scores.positive, "no": sure & ~scores.positive, "review": ~sure, "no data": ~seen}
    names = {
        name: _roomiest(area, sure if name == "no data" else seen, fit.gaps)
        for name, area in areas.items()
        if area.sum() >= _FEWEST_CELLS
    }
    cut = float(logit(0.5 + zones.min_confidence)) if zones.min_confidence < 0.5 else _NEVER
    moving = {"logOdds": scores.log_odds, "cut": np.array([cut]), "beyondData": fit.gaps - FAR}
    return {
        "kind": "points",
        "spot": _spot(spot),
        "moving": {name: _listed(values) for name, values in moving.items()},
        "names": names,
        "flipped": [point for point, flipped in zip(fit.drawing.points, fit.flipped, strict=True) if flipped],
    }


def curve_picture(recovery: Recovery, spot: Spot) -> dict[str, Any]:
    x, labels = recovery.rows.x[:SHOWN_ROWS], recovery.rows.labels[:SHOWN_ROWS]
    moving = {"quantiles": recovery.quantiles.T, "truth": recovery.true_quantiles.T[[0, -1]], "silent": recovery.silent}
    return {
        "kind": "curve",
        "spot": _spot(spot),
        "moving": {name: _listed(values) for name, values in moving.items()},
        "rows": {"yes": _listed(x[labels]), "no": _listed(x[~labels])},
    }


def _spot(spot: Spot) -> dict[str, Any]:
    return {"verdict": spot.verdict, "band": spot.band, "quantiles": _listed(spot.quantiles)}


def _listed(values: NDArray[Any]) -> list[float]:
    return values.astype(float).round(3).ravel().tolist()


def _roomiest(area: Bools, preferred: Bools, gaps: Floats) -> list[float]:
    """Where to write an area's name: well inside it, and clear of the points."""
    if (area & preferred).sum() >= 2 * _FEWEST_CELLS:
        area = area & preferred
    depth, core = np.zeros(area.shape), area
    for _ in range(3):
        depth += core
        padded = np.pad(core, 1, mode="edge")
        core = core & padded[2:, 1:-1] & padded[:-2, 1:-1] & padded[1:-1, 2:] & padded[1:-1, :-2]
    off_edge = np.pad(np.ones(np.subtract(area.shape, 2 * _MARGIN)), _MARGIN)
    row, column = np.unravel_index((area * (depth + 2 * off_edge + 8 * gaps)).argmax(), area.shape)
    return _listed(np.linspace(-1, 1, len(area))[[column, row]])
