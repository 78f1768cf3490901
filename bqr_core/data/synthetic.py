"""Generated data whose truth is known: the paper's curves D1 to D6, and the nine bits of xd6."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bqr_core.data.business import BUSINESS_TARGET, business_table
from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats, Ints

Seed = int | np.random.Generator | np.random.RandomState | None


@dataclass(frozen=True)
class Noise:
    """One noise law, the same at every x. ``survival(t)`` is P(noise > t)."""

    mean: float
    survival: Callable[[Floats], Floats]
    quantile: Callable[[Floats], Floats]
    draw: Callable[[np.random.Generator, int], Floats]


def normal(sd: float) -> Noise:
    # The standard library's erfc, because importing SciPy would slow the app's first chart.
    erfc, quantile = np.vectorize(math.erfc, [float]), np.vectorize(NormalDist(0, sd).inv_cdf, [float])
    return Noise(0.0, lambda t: erfc(t / (sd * math.sqrt(2))) / 2, quantile, lambda rng, n: rng.normal(0, sd, n))


def uniform(reach: float) -> Noise:
    return Noise(
        0.0,
        lambda t: np.clip(0.5 - t / (2 * reach), 0, 1),
        lambda level: reach * (2 * level - 1),
        lambda rng, n: rng.uniform(-reach, reach, n),
    )


def exponential(mean: float) -> Noise:
    return Noise(
        mean,
        lambda t: np.exp(-np.maximum(t, 0) / mean),
        lambda level: -mean * np.log1p(-level),
        lambda rng, n: rng.exponential(mean, n),
    )


class Draw(NamedTuple):
    """Rows of a curve, each (rows,): the input, the hidden number, and whether that is above the threshold."""

    x: Floats
    z: Floats
    labels: Bools


@dataclass(frozen=True)
class Curve:
    """x ~ U(−1, 1) and z = shape(x) + noise; the label is whether z is above its population mean.

    Means and quantiles are in z's own units: subtract ``threshold`` to compare them with a dataset's latent.
    """

    formula: str
    shape: Callable[[Floats], Floats]
    noise: Noise

    @cached_property
    def threshold(self) -> float:
        midpoints = np.linspace(-1, 1, 40_001)[1::2]
        return round(float(self.mean(midpoints).mean()), 6) + 0.0  # adding 0.0 turns −0.0 into 0.0

    def mean(self, x: ArrayLike) -> Floats:
        return self._centre(x) + self.noise.mean

    def probability(self, x: ArrayLike) -> Floats:
        return self.noise.survival(self.threshold - self._centre(x))

    def quantiles(self, x: ArrayLike, levels: ArrayLike) -> Floats:
        """The true quantiles of z, (rows, levels)."""
        return self._centre(x)[:, None] + self.noise.quantile(np.asarray(levels, dtype=np.float64))

    def sample(self, n: int, seed: Seed = None) -> Draw:
        rng = np.random.default_rng(seed)
        x = rng.uniform(-1, 1, n)
        z = self.shape(x) + self.noise.draw(rng, n)
        return Draw(x, z, z > self.threshold)

    def _centre(self, x: ArrayLike) -> Floats:
        return self.shape(np.asarray(x, dtype=np.float64).ravel())


def _ripple(x: Floats) -> Floats:
    return 2 * x * np.sin(np.divide(0.5, x, out=np.zeros_like(x), where=x != 0))


def _bumps(x: Floats) -> Floats:
    return 2 * ((1 - 3 * x + 18 * x**2) * np.exp(-4.5 * x**2) - 1.5)


_BUMPS = "2((1 − 3x + 18x²)·exp(−4.5x²) − 1.5)"
CURVES = {
    "d1": Curve("5 sin 8x plus normal noise (sd 1)", lambda x: 5 * np.sin(8 * x), normal(1)),
    "d2": Curve("8x² plus normal noise (sd 0.5)", lambda x: 8 * x**2, normal(0.5)),
    "d3": Curve("√(16x² + 5) − 2.5 plus uniform noise (±0.3)", lambda x: np.sqrt(16 * x**2 + 5) - 2.5, uniform(0.3)),
    "d4": Curve("2x·sin(1/2x) plus normal noise (sd 0.5)", _ripple, normal(0.5)),
    "d5": Curve(f"{_BUMPS} plus normal noise (sd 0.25)", _bumps, normal(0.25)),
    "d6": Curve(f"{_BUMPS} plus skewed noise (χ² with 2 degrees of freedom, over 4)", _bumps, exponential(0.5)),
}


def xd6(n: int, seed: Seed = None) -> tuple[Floats, Bools]:
    """Nine fair bits, (rows, 9), labelled x1·x2·x3 or x4·x5·x6 or x7·x8·x9."""
    bits = np.random.default_rng(seed).integers(0, 2, (n, 9))
    return bits.astype(np.float64), bits.reshape(n, 3, 3).prod(axis=2).sum(axis=1) > 0


def make_dataset(name: str, *, n_rows: int = 5000, random_state: Seed = None) -> tuple[Floats | pd.DataFrame, Ints]:
    """Generate ``(X, y)``, with y in {0, 1}. A seed gives the rows that the app shows for that seed.

    ``name`` is "d1" to "d6" (X is an array of one column), "xd6" (an array of nine bits) or "business" (a DataFrame
    of invented customers, with categories and gaps), in any letter case.
    """
    if not isinstance(n_rows, Integral) or n_rows < 1:
        raise InputError(f"n_rows must be a whole number of 1 or more; got {n_rows!r}.")
    try:
        rng = np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(f"random_state must be None or a whole number of 0 or more; got {random_state!r}.") from None
    slug = str(name).lower()
    if slug in CURVES:
        x, _, labels = CURVES[slug].sample(n_rows, rng)
        return x[:, None], labels.astype(np.int64)
    if slug == "xd6":
        bits, labels = xd6(n_rows, rng)
        return bits, labels.astype(np.int64)
    if slug == "business":
        table = business_table(n_rows, rng)
        return table.drop(columns=BUSINESS_TARGET), (table[BUSINESS_TARGET] == "yes").to_numpy(np.int64)
    raise InputError(f"There is no generated set called {name!r}; choose one of {', '.join(CURVES)}, xd6 or business.")
