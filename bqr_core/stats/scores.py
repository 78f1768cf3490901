"""How good predictions are. Each row's log-loss is in ``links``."""

import math

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Bools
from bqr_core.stats.intervals import Z_95, Estimate, Rate


def accuracy(labels: ArrayLike, predicted: ArrayLike) -> Rate:
    return Rate.of(np.asarray(labels) == np.asarray(predicted))


def clearly_better(right: Bools, rival_right: Bools) -> bool:
    """McNemar's test on the same rows: only those on which the two disagree say which is better."""
    won, lost = int((right & ~rival_right).sum()), int((~right & rival_right).sum())
    return won - lost > Z_95 * math.sqrt(won + lost)


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive row scores above a negative one, a tie counting half. NaN with one class."""
    positive, values = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=np.float64)
    positives, negatives = np.sort(values[positive]), np.sort(values[~positive])
    if not len(positives) or not len(negatives):
        return math.nan
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / (2 * len(negatives)))


def auc_estimate(labels: ArrayLike, scores: ArrayLike) -> Estimate:
    """AUC with a score interval: every true AUC from which the observed one is within 1.96 sd.

    The variance is Hanley and McNeil's, taken at the candidate rather than at the observed value, with both class
    sizes averaged as Newcombe does. Unlike DeLong's, it does not shrink to nothing when a few rows rank perfectly.
    """
    observed, rows = auc(labels, scores), Rate.of(labels)
    if math.isnan(observed):
        return Estimate(observed, (0.0, 1.0))
    area = np.append(np.linspace(0, 1, 20_001), observed)
    shared = (rows.total / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
    variance = area * (1 - area) * (1 + shared) / (rows.count * (rows.total - rows.count))
    plausible = area[(area - observed) ** 2 <= Z_95**2 * variance]
    return Estimate(observed, (float(plausible.min()), float(plausible.max())))
