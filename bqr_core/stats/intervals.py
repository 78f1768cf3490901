"""Rates that carry their counts, and 95% intervals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Floats

Z_95 = 1.959963984540054


def wilson(count: ArrayLike, total: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for count ÷ total, elementwise. With no rows it is the whole of (0, 1)."""
    k, n = np.asarray(count, dtype=np.float64), np.asarray(total, dtype=np.float64)
    centre = (k + Z_95**2 / 2) / (n + Z_95**2)
    reach = Z_95 * np.sqrt(k * (n - k) / np.maximum(n, 1) + Z_95**2 / 4) / (n + Z_95**2)
    return np.where(k == 0, 0.0, centre - reach), np.where(k == n, 1.0, centre + reach)


@dataclass(frozen=True)
class Rate:
    """``count`` of ``total`` rows. The rate among no rows is NaN, never 0."""

    count: int
    total: int

    @classmethod
    def of(cls, flags: ArrayLike) -> "Rate":
        """How many of these flags are set."""
        return cls(int(np.count_nonzero(flags)), int(np.size(flags)))

    @property
    def value(self) -> float:
        return self.count / self.total if self.total else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        low, high = wilson(self.count, self.total)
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
