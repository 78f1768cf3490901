"""Rows that stand for different numbers of cases. None means that all weigh the same."""

import numpy as np

from bqr_core.records import Bools, Floats

LIGHTEST = 1e-12  # in place of 0, so that no fold or class adds up to nothing


def relative(weights: Floats | None) -> Floats | None:
    """Above 0, with a mean of 1. Equal weights are no weights."""
    if weights is None or not len(weights) or weights.min() == weights.max():
        return None
    scaled = np.maximum(weights / weights.max(), LIGHTEST)
    return scaled / scaled.mean()


def among(weights: Floats | None, rows: Bools) -> Floats | None:
    return None if weights is None else weights[rows]


def effective_rows(weights: Floats) -> float:
    """Kish's count: so many equal rows would give a mean that is as precise."""
    return float(1 / np.sum((weights / weights.sum()) ** 2)) if weights.any() else 0.0


def fair_sample(weights: Floats | None) -> Bools | slice:
    """Rows that need no weights, for a method that counts: each is kept with a chance in step with its weight."""
    return slice(None) if weights is None else np.random.default_rng(0).random(len(weights)) < weights / weights.max()
