"""How good predictions are. Each row's log-loss is in ``links``."""

import math

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Bools, Floats
from bqr_core.stats.intervals import Z_95, Estimate, Rate
from bqr_core.stats.weights import effective_rows


def accuracy(labels: ArrayLike, predicted: ArrayLike, weights: Floats | None = None) -> Rate:
    return Rate.of(np.asarray(labels) == np.asarray(predicted), weights)


def clearly_better(right: Bools, rival_right: Bools, weights: Floats | None = None) -> bool:
    """McNemar's test on the same rows: only those on which the two disagree say which is better."""
    leads = (right.astype(float) - rival_right) * (1 if weights is None else weights)
    return bool(leads.sum() > Z_95 * np.linalg.norm(leads))


def auc(labels: ArrayLike, scores: ArrayLike, weights: Floats | None = None) -> float:
    """The chance that a positive row scores above a negative one, a tie counting half. NaN with one class."""
    positive, values = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=np.float64)
    positives, negatives = np.sort(values[positive]), np.sort(values[~positive])
    if not len(positives) or not len(negatives):
        return math.nan
    if weights is not None:
        return float(np.average(placements(positive, values, weights)[positive], weights=weights[positive]))
    beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(beaten.mean() / (2 * len(negatives)))


def placements(positive: Bools, scores: Floats, weights: Floats) -> Floats:
    """For each row, the share of the other class's weight against which it is rightly ranked."""
    distinct, places = np.unique(scores, return_inverse=True)
    at = np.array([np.bincount(places, weights * (positive == label), len(distinct)) for label in (False, True)])
    below = (at.cumsum(axis=1) - at / 2) / at.sum(axis=1, keepdims=True)
    return np.where(positive, below[0, places], 1 - below[1, places])


def auc_estimate(labels: ArrayLike, scores: ArrayLike, weights: Floats | None = None) -> Estimate:
    """AUC with a score interval: every true AUC from which the observed one is within 1.96 sd.

    The variance is Hanley and McNeil's, taken at the candidate rather than at the observed value, with both class
    sizes averaged as Newcombe does. Unlike DeLong's, it does not shrink to nothing when a few rows rank perfectly.
    Weighted rows count as their effective number, and as fewer if DeLong's variance says that the heavy ones differ.
    """
    observed, positive = auc(labels, scores, weights), np.asarray(labels, dtype=bool)
    if math.isnan(observed):
        return Estimate(observed, (0.0, 1.0))
    area = np.append(np.linspace(0, 1, 20_001), observed)
    sizes = [rows.sum() if weights is None else effective_rows(weights[rows]) for rows in (positive, ~positive)]
    shared = (sum(sizes) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
    variance = area * (1 - area) * (1 + shared) / math.prod(sizes)
    if weights is not None and variance[-1] > 0:
        parts = weights / np.where(positive, weights[positive].sum(), weights[~positive].sum())
        pulls = parts * (placements(positive, np.asarray(scores, dtype=np.float64), weights) - observed)
        variance *= max(pulls @ pulls / variance[-1], 1)
    plausible = area[(area - observed) ** 2 <= Z_95**2 * variance]
    return Estimate(observed, (float(plausible.min()), float(plausible.max())))
