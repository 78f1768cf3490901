"""How noisy do labels look, and which tilt undoes that, judged from the noisy labels alone."""

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.stats.links import sigmoid


def choose_tilt(out_of_fold_log_odds: ArrayLike, labels: ArrayLike) -> tuple[float, float]:
    """(α, noise rate). The rate is an upper bound; α is 1 unless the labels show noise clearly."""
    z, y = np.asarray(out_of_fold_log_odds, dtype=np.float64), np.asarray(labels, dtype=bool)
    ranked = y[np.argsort(z, kind="stable")]
    size = max(len(y) // 7, 1)
    low, high = ranked[:size].mean(), 1 - ranked[-size:].mean()
    rate = float(min((low + high) / 2, 0.5))
    error = np.sqrt(rate * (1 - rate) / size)
    if size < 50 or not 0.03 < rate < 0.5 - 3 * error or abs(low - high) > 4 * error:
        return 1.0, float(min(low, high, 0.5))
    alphas = np.geomspace(1, 12, 40)
    noisy = rate + (1 - 2 * rate) * sigmoid(alphas[:, None] * np.where(y, z, -z))
    return float(alphas[np.log(noisy).sum(axis=1).argmax()]), rate
