"""Do the bands match a known latent? Yes/no labels fix neither its zero nor its units, so those are lent to them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Floats, Ints
from bqr_core.stats.heads import Prediction
from bqr_core.stats.intervals import Rate

LOGISTIC_VARIANCE = np.pi**2 / 3
NEAR_ENOUGH = 0.04
STREAM = (0, 0x71ED)  # random numbers of its own: a generated column may come from the plain seed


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
    def mass(self) -> float:
        """The share of rows that the outermost band should hold: 0.8 for deciles, and 0 for a lone level."""
        return float(self.levels[-1] - self.levels[0])

    @property
    def inside(self) -> Rate:
        return Rate(int(self.below[-1] - self.below[0]), self.rows)

    @property
    def misses(self) -> bool:
        """Whether the outermost band is off by more than chance explains, and by enough to matter."""
        low, high = self.inside.interval
        return not low <= self.mass <= high and abs(self.inside.value - self.mass) > NEAR_ENOUGH

    @property
    def error(self) -> float:
        """The mean gap between observed and nominal coverage."""
        return float(np.abs(self.observed - self.levels).mean())


def coverage(quantiles: Floats, latent: Floats, levels: Floats) -> Coverage:
    """Coverage of quantiles (rows, levels) that are already in the latent's units."""
    return Coverage(levels, (latent[:, None] < quantiles).sum(axis=0), len(latent))


def recording_step(values: Floats) -> float:
    """How finely a number is written down, such as 1 for grades; 0 if no two rows share a value."""
    gaps = np.diff(np.unique(values))
    return float(np.quantile(gaps, 0.25, method="lower")) if 0 < len(gaps) < len(values) - 1 else 0.0


def untied(values: Floats, step: float) -> Floats:
    """A grade stands for a stretch of the latent, one ``step`` long: spread its rows evenly over that.

    No quantile could otherwise cover a share between two grades.
    """
    return values + step * np.random.default_rng(STREAM).uniform(-0.5, 0.5, len(values))


def bands_of(prediction: Prediction, *, pooled: bool) -> Floats:
    return prediction.pooled if pooled else prediction.quantiles


def band_scale(prediction: Prediction, *, pooled: bool) -> Scale:
    """The latent's mean and sd as the bands see them: logit p plus logistic noise, or the paper's median head."""
    if pooled:
        return Scale.of(prediction.log_odds, LOGISTIC_VARIANCE)
    nearness = np.abs(prediction.levels - 0.5)
    return Scale.of(prediction.quantiles[:, np.isclose(nearness, nearness.min())].mean(axis=1))


@dataclass(frozen=True)
class Stretch:
    """The straight line that takes bands from yes/no labels to the mean and sd of a known latent."""

    pooled: bool
    slope: float
    offset: float

    @classmethod
    def fit(cls, prediction: Prediction, latent: Floats, *, pooled: bool) -> "Stretch":
        own, true = band_scale(prediction, pooled=pooled), Scale.of(latent)
        return cls(pooled, true.spread / own.spread, float(true.restore(own.standardise(0.0))))

    def quantiles(self, prediction: Prediction) -> Floats:
        return self.slope * bands_of(prediction, pooled=self.pooled) + self.offset


def in_latent_units(prediction: Prediction, latent: Floats, *, pooled: bool) -> Floats:
    """The paper's protocol, kept to reproduce it: bands are stretched to the very rows that then judge them."""
    return Stretch.fit(prediction, latent, pooled=pooled).quantiles(prediction)


def pinball_loss(quantiles: Floats, latent: Floats, levels: Floats) -> float:
    """The mean over rows and levels, in latent standard deviations. The true quantiles make it least."""
    excess = latent[:, None] - quantiles
    return float(np.maximum(levels * excess, (levels - 1) * excess).mean() / Scale.of(latent).spread)


def quantile_distance(quantiles: Floats, true_quantiles: Floats, latent: Floats) -> float:
    """The mean absolute gap to the true quantiles, in latent standard deviations."""
    return float(np.abs(quantiles - true_quantiles).mean() / Scale.of(latent).spread)
