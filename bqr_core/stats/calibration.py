"""Temperature scaling for quantile heads, as an affine map that folds into a network's last layer.

Near zero a head is about logit p + logit τ, so t·q + (1 − t)·logit τ are the heads of t·logit p.
"""

import numpy as np

from bqr_core.records import Bools, Floats
from bqr_core.stats.heads import crossing_log_odds
from bqr_core.stats.links import log_loss, logit

SHARPNESS_GRID = np.r_[1.06 ** np.arange(-10, 1), 1.2 ** np.arange(1, 6)]
# Where labels are pure, sharper always looks a little better, and the pooled bands suffer. So it must gain this share.
SHARPENING_COST = 0.04
MOST_ROWS = 4000


def sharpened(heads: Floats, levels: Floats, sharpness: float) -> Floats:
    """``heads`` (..., levels), with log-odds about ``sharpness`` times as large."""
    return sharpness * heads + (1 - sharpness) * logit(levels)


def best_sharpness(heads: Floats, labels: Bools, levels: Floats, weights: Floats | None = None) -> float:
    """The sharpness with the least log-loss on rows that these heads were not fitted to."""
    rows = slice(None, None, len(heads) // MOST_ROWS + 1)
    trials = np.sort([sharpened(heads[rows], levels, sharpness) for sharpness in SHARPNESS_GRID])
    log_odds = crossing_log_odds(trials.reshape(-1, len(levels)), levels).reshape(len(trials), -1)
    losses = np.average(log_loss(log_odds, labels[rows]), axis=1, weights=None if weights is None else weights[rows])
    losses *= np.where(SHARPNESS_GRID > 1, 1 + SHARPENING_COST, 1)
    return float(SHARPNESS_GRID[losses.argmin()])
