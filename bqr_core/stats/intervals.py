"""Rates that carry their counts, and 95% intervals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Bools, Floats
from bqr_core.stats.weights import effective_rows

Z_95 = 1.959963984540054


def wilson(count: ArrayLike, total: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for count ÷ total, elementwise. With no rows it is the whole of (0, 1)."""
    k, n = np.asarray(count, dtype=np.float64), np.asarray(total, dtype=np.float64)
    centre = (k + Z_95**2 / 2) / (n + Z_95**2)
    reach = Z_95 * np.sqrt(k * (n - k) / np.maximum(n, 1) + Z_95**2 / 4) / (n + Z_95**2)
    return np.where(k == 0, 0.0, centre - reach), np.where(k == n, 1.0, centre + reach)


@dataclass(frozen=True)
class Rate:
    """``count`` of ``total`` rows. The rate among no rows is NaN, never 0.

    Where rows weigh differently, ``weighted`` holds their share of the weight, and how many equal rows that is worth.
    """

    count: int
    total: int
    weighted: tuple[float, float] | None = None

    @classmethod
    def of(cls, flags: ArrayLike, weights: Floats | None = None) -> "Rate":
        """How many of these flags are set."""
        weighted = None if weights is None else _weighted_share(np.asarray(flags, dtype=bool), weights)
        return cls(int(np.count_nonzero(flags)), int(np.size(flags)), weighted)

    @property
    def value(self) -> float:
        if self.weighted:
            return self.weighted[0]
        return self.count / self.total if self.total else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        share, rows = self.weighted or (0.0, 0.0)
        low, high = wilson(share * rows if rows else 0, rows) if self.weighted else wilson(self.count, self.total)
        return float(low), float(high)


@dataclass(frozen=True)
class Estimate:
    """A figure that is not a rate, with its 95% interval."""

    value: float
    interval: tuple[float, float]


def mean_estimate(values: ArrayLike, *, floor: float = -math.inf) -> Estimate:
    """The mean of one value a row, with the normal interval, cut off at the least that the mean can be."""
    sample = np.asarray(values, dtype=np.float64)
    mean = float(sample.mean())
    reach = Z_95 * float(sample.std(ddof=1)) / math.sqrt(len(sample)) if len(sample) > 1 else math.inf
    return Estimate(mean, (max(mean - reach, floor), mean + reach))


def skewed_mean_estimate(values: Floats, weights: Floats | None = None, *, floor: float = -math.inf) -> Estimate:
    """The same for long tails and for weighted rows, where the normal interval stops short on the tail's side.

    Hall's (1992) transformation takes the skew out of the t statistic, and that side reaches as far as it says.
    """
    parts = np.full(len(values), 1 / len(values)) if weights is None else weights / weights.sum()
    mean, rows = float(parts @ values), effective_rows(parts)
    pulls = parts * (values - mean)
    if rows < 2 or not pulls.any():  # one row holds nearly all the weight, or all are alike
        return Estimate(mean, (float(values.min()), float(values.max())))
    size = float(np.linalg.norm(pulls))
    skew, ends = float(((pulls / size) ** 3).sum()) or 1e-6, np.array([Z_95, -Z_95])
    low, high = -3 / skew * (np.cbrt(1 + skew * (ends - skew / 6)) - 1)
    error = size * math.sqrt(rows / (rows - 1))
    return Estimate(mean, (max(mean + error * min(float(low), -Z_95), floor), mean + error * max(float(high), Z_95)))


def _weighted_share(flags: Bools, weights: Floats) -> tuple[float, float]:
    """The rows are worth Kish's effective count, or fewer if the heavy ones are the rare kind (Korn and Graubard)."""
    if not weights.any():
        return math.nan, 0.0
    share, rows = float(np.average(flags, weights=weights)), effective_rows(weights)
    variance = float(np.sum((weights / weights.sum() * (flags - share)) ** 2))
    return share, min(rows, share * (1 - share) / variance) if 0 < share < 1 and variance else rows
