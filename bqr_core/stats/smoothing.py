"""A whole distribution from a few quantile heads.

Each level owns the cell of (0, 1) nearest to it. The quantile at t is the average of the heads, weighted by the mass
that a Gaussian kernel at t puts on their cells. The weights sum to one, so no mass is lost at the ends.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Floats

BANDWIDTH = 0.1
_GRID = (np.arange(400) + 0.5) / 400
_erf = np.vectorize(math.erf, otypes=[np.float64])


def kernel_weights(levels: ArrayLike, at: ArrayLike) -> Floats:
    """The weight of each head (..., levels) in the quantile at each t of ``at`` (...)."""
    taus, t = np.asarray(levels, dtype=np.float64), np.asarray(at, dtype=np.float64)
    edges = np.concatenate([[0.0], (taus[:-1] + taus[1:]) / 2, [1.0]])
    mass = np.diff(_erf((edges - t[..., None]) / (BANDWIDTH * math.sqrt(2))), axis=-1)
    return mass / mass.sum(axis=-1, keepdims=True)


def smoothed_quantiles(quantiles: ArrayLike, levels: ArrayLike, at: ArrayLike) -> Floats:
    """Sorted quantiles (..., levels) to quantiles at any levels (..., at). They never leave the outer heads."""
    return np.asarray(quantiles, dtype=np.float64) @ kernel_weights(levels, at).T


def mean_weights(levels: ArrayLike) -> Floats:
    """The smoothed mean is ``quantiles @ mean_weights(levels)``."""
    return _moments(tuple(np.asarray(levels, dtype=np.float64)))[0].copy()


def smoothed_mean(quantiles: ArrayLike, levels: ArrayLike) -> Floats:
    return np.asarray(quantiles, dtype=np.float64) @ mean_weights(levels)


def smoothed_variance(quantiles: ArrayLike, levels: ArrayLike) -> Floats:
    """The variance over t. It misses the tails beyond the outer heads: the deciles of N(0, 1) give 0.60."""
    heads = np.asarray(quantiles, dtype=np.float64)
    centred = heads - smoothed_mean(heads, levels)[..., None]
    return (centred @ _moments(tuple(np.asarray(levels, dtype=np.float64)))[1] * centred).sum(axis=-1)


@lru_cache(maxsize=16)
def _moments(levels: tuple[float, ...]) -> tuple[Floats, Floats]:
    """The mean over t of the weights (levels), and of their outer product (levels, levels)."""
    weights = kernel_weights(levels, _GRID)
    return weights.mean(axis=0), weights.T @ weights / len(_GRID)
