"""From quantile heads to probability and confidence δ."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.links import logit
from bqr_core.stats.log_odds import Scores

NO_HEADS = "This needs quantiles, and the model in use gives only a probability. Use the BQR network for it."


def checked_levels(levels: ArrayLike) -> Floats:
    """Levels as an array, or an error that says what they must be."""
    try:
        taus = np.asarray(levels, dtype=np.float64)
    except (TypeError, ValueError):
        taus = np.empty(0)
    if taus.ndim != 1 or not len(taus) or not (np.diff(taus, prepend=0.0, append=1.0) > 0).all():
        raise InputError(f"levels must rise strictly between 0 and 1, such as (0.25, 0.5, 0.75); got {levels!r}.")
    return taus


def head_log_odds(heads: ArrayLike, levels: ArrayLike) -> Floats:
    """logit P(y=1 | q, τ) under each head's own link, in logs so that it never saturates."""
    q, tau = np.asarray(heads, dtype=np.float64), np.asarray(levels, dtype=np.float64)
    log_tail = np.where(q > 0, np.log(tau) + (tau - 1) * q, np.log1p(-tau) + tau * q)
    return np.where(q > 0, 1.0, -1.0) * (np.log1p(-np.exp(log_tail)) - log_tail)


def optimal_heads(log_odds: ArrayLike, levels: ArrayLike) -> Floats:
    """q*(p, τ), the heads that a perfect fit reaches: (...) log-odds to (..., levels)."""
    z, tau = np.asarray(log_odds, dtype=np.float64)[..., None], np.asarray(levels, dtype=np.float64)
    above = (np.log(tau) + np.logaddexp(0, z)) / (1 - tau)
    below = (-np.logaddexp(0, -z) - np.log1p(-tau)) / tau
    return np.where(above > 0, above, below)


def crossing_log_odds(quantiles: Floats, levels: Floats) -> Floats:
    """logit p with p = 1 − τ*, where τ* is the level at which sorted quantiles (rows, levels) cross zero.

    τ* is interpolated between the heads, and follows the outer head's own link beyond them.
    """
    rows, below = np.arange(len(quantiles)), (quantiles <= 0).sum(axis=1)
    lower, upper = np.maximum(below - 1, 0), np.minimum(below, len(levels) - 1)
    low, high, between = quantiles[rows, lower], quantiles[rows, upper], lower != upper
    share = np.divide(-low, high - low, out=np.zeros(len(rows)), where=between)
    crossing = levels[lower] + share * (levels[upper] - levels[lower])
    return np.where(between, -logit(crossing), head_log_odds(low, levels[lower]))


@dataclass(frozen=True, eq=False)
class Prediction(Scores):
    """The scores of a model that has heads, with the sorted quantiles (rows, levels) that they are read from."""

    quantiles: Floats
    levels: Floats
    crossed: Bools

    @classmethod
    def from_heads(cls, heads: ArrayLike, levels: Sequence[float] | Floats) -> "Prediction":
        q, taus = np.asarray(heads, dtype=np.float64), np.asarray(levels, dtype=np.float64)
        quantiles = np.sort(q, axis=1)
        return cls(crossing_log_odds(quantiles, taus), quantiles, taus, np.asarray((np.diff(q) < 0).any(axis=1)))

    def __getitem__(self, rows: Ints | Bools | slice) -> "Prediction":
        return Prediction(self.log_odds[rows], self.quantiles[rows], self.levels, self.crossed[rows])

    @property
    def pooled(self) -> Floats:
        """Quantiles under one logistic noise law for all rows: logit p + logit τ."""
        return self.log_odds[:, None] + logit(self.levels)

    def tilted(self, alpha: float) -> "Prediction":
        """The prediction whose log-odds are α times these, with the heads that go with them."""
        return self if alpha == 1 else self.moved_to(alpha * self.log_odds)

    def moved_to(self, log_odds: Floats) -> "Prediction":
        quantiles = optimal_heads(log_odds, self.levels)
        return Prediction(crossing_log_odds(quantiles, self.levels), quantiles, self.levels, self.crossed)


def with_heads(scores: Scores) -> Prediction:
    """These scores with their quantiles, or an error if their model has none."""
    if not isinstance(scores, Prediction):
        raise InputError(NO_HEADS)
    return scores


def confidence_score(quantiles: ArrayLike, *, levels: ArrayLike) -> Floats:
    """δ = |τ* − 0.5| for each row of quantiles (rows, levels), where τ* is the level at which they cross zero.

    A calibrated model is wrong on a share 0.5 − δ of such rows. Heads are sorted first.
    """
    taus = checked_levels(_detached(levels))
    try:
        heads = np.asarray(_detached(quantiles), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("quantiles must be numbers, in shape (rows, levels).") from error
    if heads.ndim != 2 or heads.shape[1] != len(taus):
        raise InputError(f"quantiles must have shape (rows, {len(taus)}), a column a level; got {heads.shape}.")
    if not np.isfinite(heads).all():
        raise InputError("quantiles hold a missing or infinite value; pass finite numbers.")
    return Prediction.from_heads(heads, taus).confidence


def _detached(values: ArrayLike) -> ArrayLike:
    """A network's output may be passed as it is: on any device, and still part of a graph."""
    return values.detach().cpu().double() if hasattr(values, "detach") else values
