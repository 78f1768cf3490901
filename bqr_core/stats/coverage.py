"""Do the bands match a known latent? Yes/no labels fix neither its zero nor its units, so both are standardised."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Floats, Ints
from bqr_core.stats.heads import Prediction
from bqr_core.stats.intervals import Rate

LOGISTIC_VARIANCE = np.pi**2 / 3
_STREAM = (0, 0x71ED)  # random numbers of its own: a generated column may come from the plain seed


@dataclass(frozen=True)
class Scale:
    """A centre and a spread, which carry values between two sets of units."""

    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, values: Floats, extra_variance: float = 0.0) -> "Scale":
        return cls(float(values.mean()), float(np.sqrt(values.var() + extra_variance)) or 1.0)

    def standardise(self, values: ArrayLike) -> Floats:
        return (np.asarray(values, dtype=np.float64) - self.centre) / self.spread

    def restore(self, standardised: ArrayLike) -> Floats:
        return np.asarray(standardised, dtype=np.float64) * self.spread + self.centre


@dataclass(frozen=True, eq=False)
class Coverage:
    """For each level, how many rows have their latent below that level's quantile."""

    levels: Floats
    below: Ints
    rows: int

    @property
    def observed(self) -> Floats:
        return self.below / self.rows

    @property
    def rates(self) -> list[Rate]:
        return [Rate(int(count), self.rows) for count in self.below]

    @property
    def error(self) -> float:
        """The mean gap between observed and nominal coverage."""
        return float(np.abs(self.observed - self.levels).mean())


def coverage(quantiles: Floats, latent: Floats, levels: Floats) -> Coverage:
    """Coverage of quantiles (rows, levels) that are already in the latent's units."""
    return Coverage(levels, (latent[:, None] < quantiles).sum(axis=0), len(latent))


def untied(values: Floats) -> Floats:
    """A value that rows share, such as a grade, stands for a stretch of the latent: spread them evenly over it.

    No quantile could otherwise cover a share between two grades. A stretch reaches halfway to the next value.
    """
    distinct, places, rows = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) == 1:
        return values
    padded = np.pad(distinct, 1, mode="reflect", reflect_type="odd")
    edges = (padded[:-1] + padded[1:]) / 2
    spread = np.random.default_rng(_STREAM).uniform(edges[places], edges[places + 1])
    return np.where(rows[places] > 1, spread, values)


def bands_of(prediction: Prediction, *, pooled: bool) -> Floats:
    return prediction.pooled if pooled else prediction.quantiles


def band_scale(prediction: Prediction, *, pooled: bool) -> Scale:
    """The latent's mean and sd as the bands see them: logit p plus logistic noise, or the paper's median head."""
    if pooled:
        return Scale.of(prediction.log_odds, LOGISTIC_VARIANCE)
    nearness = np.abs(prediction.levels - 0.5)
    return Scale.of(prediction.quantiles[:, np.isclose(nearness, nearness.min())].mean(axis=1))


def in_latent_units(prediction: Prediction, latent: Floats, *, pooled: bool) -> Floats:
    """The bands of these rows, shifted and stretched to the mean and sd of their latent."""
    standardised = band_scale(prediction, pooled=pooled).standardise(bands_of(prediction, pooled=pooled))
    return Scale.of(latent).restore(standardised)


def quantile_distance(quantiles: Floats, true_quantiles: Floats, latent: Floats) -> float:
    """The mean absolute gap to the true quantiles, in latent standard deviations."""
    return float(np.abs(quantiles - true_quantiles).mean() / Scale.of(latent).spread)
