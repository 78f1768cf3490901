"""Differences between two models on the same rows, with 95% intervals.

The two err on much the same rows, so the interval of their difference is far narrower than those of their figures.
"""

import math

import numpy as np
import scipy

from bqr_core.records import Bools, Floats
from bqr_core.stats.intervals import Estimate, skewed_mean_estimate
from bqr_core.stats.scores import placements


def mean_difference(ours: Floats, theirs: Floats, weights: Floats | None = None) -> Estimate:
    """The mean of one value a row, ours less theirs, with Student's interval."""
    return _estimate(*_mean_and_variance(np.subtract(ours, theirs, dtype=float), weights))


def cost_difference(ours: Floats, theirs: Floats, weights: Floats | None = None) -> Estimate:
    """The same where a few rows hold most of the difference. Student's interval stops short on their side."""
    return skewed_mean_estimate(np.subtract(ours, theirs, dtype=float), weights)


def auc_difference(labels: Bools, ours: Floats, theirs: Floats, weights: Floats | None = None) -> Estimate:
    """DeLong's interval, with Student's t for the rarer class, since a few rows tell their spread poorly."""
    weights = np.ones(len(labels)) if weights is None else weights
    gaps = placements(labels, ours, weights) - placements(labels, theirs, weights)
    yes, no = (_mean_and_variance(gaps[rows], weights[rows]) for rows in (labels, ~labels))
    return _estimate(yes[0], yes[1] + no[1], min(yes[2], no[2]))


def _mean_and_variance(values: Floats, weights: Floats | None) -> tuple[float, float, float]:
    """A mean, its variance, and the number of evenly weighted rows that these are worth."""
    weights = np.ones(len(values)) if weights is None else weights
    shares = weights / weights.sum()
    mean, rows = float(shares @ values), 1 / float(shares @ shares)
    return mean, float(shares**2 @ (values - mean) ** 2) * rows / (rows - 1) if rows > 1 else math.inf, rows


def _estimate(mean: float, variance: float, rows: float) -> Estimate:
    reach = float(scipy.special.stdtrit(rows - 1, 0.975)) * math.sqrt(variance) if rows > 1.5 else math.inf
    return Estimate(mean, (mean - reach, mean + reach))
