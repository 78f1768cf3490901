"""Log-odds and back. SciPy has both, but importing it would slow the app's first chart."""

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Floats


def sigmoid(log_odds: ArrayLike) -> Floats:
    z = np.asarray(log_odds, dtype=np.float64)
    tail = np.exp(-np.abs(z))
    return np.where(z >= 0, 1.0, tail) / (1 + tail)


def logit(probability: ArrayLike) -> Floats:
    p = np.asarray(probability, dtype=np.float64)
    with np.errstate(divide="ignore"):
        return np.log(p) - np.log1p(-p)


def log_loss(log_odds: ArrayLike, labels: ArrayLike) -> Floats:
    """Each row's −log P(label). ``labels`` may be probabilities, which gives the cross-entropy."""
    z, y = np.asarray(log_odds, dtype=np.float64), np.asarray(labels, dtype=np.float64)
    return np.logaddexp(0, z) - y * z
