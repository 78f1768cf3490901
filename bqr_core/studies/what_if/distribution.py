"""What does the model think of one row, as a whole distribution of its latent score?"""

from dataclasses import dataclass

import numpy as np

from bqr_core.records import Floats
from bqr_core.stats.heads import Prediction
from bqr_core.stats.smoothing import smoothed_mean, smoothed_quantiles, smoothed_variance

INTERVAL_MASS = 0.8


@dataclass(frozen=True, eq=False)
class Distribution:
    """One row's heads and the smooth quantile function through them. ``sd`` misses the tails beyond the heads."""

    class_names: tuple[str, str]
    probability: float
    levels: Floats
    heads: Floats
    fine_levels: Floats
    fine_quantiles: Floats
    median: float
    mean: float
    sd: float
    mass: float
    interval: tuple[float, float]


def median(quantiles: Floats, levels: Floats) -> Floats:
    """Of sorted heads (..., levels) that span 0.5. Unlike their mean, it is above zero just when yes is likelier."""
    return quantiles @ np.array([np.interp(0.5, levels, one) for one in np.eye(len(levels))])


def row_distribution(prediction: Prediction, class_names: tuple[str, str], row: int = 0) -> Distribution:
    heads, levels, fine_levels = prediction.quantiles[row], prediction.levels, np.linspace(0, 1, 101)
    low, high = smoothed_quantiles(heads, levels, [(1 - INTERVAL_MASS) / 2, (1 + INTERVAL_MASS) / 2])
    return Distribution(
        class_names=class_names,
        probability=float(prediction.probability[row]),
        levels=levels,
        heads=heads,
        fine_levels=fine_levels,
        fine_quantiles=smoothed_quantiles(heads, levels, fine_levels),
        median=float(median(heads, levels)),
        mean=float(smoothed_mean(heads, levels)),
        sd=float(np.sqrt(max(float(smoothed_variance(heads, levels)), 0))),
        mass=INTERVAL_MASS,
        interval=(float(low), float(high)),
    )
