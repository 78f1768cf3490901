"""Is a model unsure because the world is noisy, or because it has seen little? Refits on fresh labels tell.

One model's five members would not: they share their rows, and so their luck.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.models.fitting import fit_encoder
from bqr_core.models.variants import Variant
from bqr_core.records import Bools, Floats, Recipe
from bqr_core.stats.links import sigmoid
from bqr_core.studies.noise.twisted import fit_stack, heads_of, log_odds_of
from bqr_core.work import Work

ROWS = (30, 100, 300, 1000, 3000)
REFITS = 8
GRID = np.linspace(-1, 1, 161)


@dataclass(frozen=True, eq=False)
class Fan:
    """Each refit's ``chances`` (refits, grid) and the ``truth`` along ``GRID``, and the first refit's rows."""

    x: Floats
    labels: Bools
    chances: Floats
    truth: Floats

    @property
    def width(self) -> float:
        """How far the highest refit lies above the lowest, on average."""
        return float(np.ptp(self.chances, axis=0).mean())

    @property
    def error(self) -> float:
        """The share of new cases that a refit gets wrong, on average."""
        return float(np.where(self.chances > 0.5, 1 - self.truth, self.truth).mean())

    @property
    def least_error(self) -> float:
        """That of a model which knew the truth."""
        return float(np.minimum(self.truth, 1 - self.truth).mean())


def refit(dataset: Dataset, recipe: Recipe, rows: int) -> Work[Fan]:
    """A known curve's first rows, with their noise drawn afresh for each refit. As they share x, they are one stack."""
    assert dataset.curve
    features = dataset.features.iloc[:rows]
    x = features["x"].to_numpy()
    labels = np.random.default_rng([recipe.seed, rows]).random((REFITS, len(x))) < dataset.curve.probability(x)
    encoder, encoded = yield from fit_encoder(features, dataset.columns)
    ensembles = yield from fit_stack(encoded, [Variant(own) for own in labels], recipe)
    grid = encoder.encode(pd.DataFrame({"x": GRID}))
    log_odds = np.array([log_odds_of(heads_of(one.weights, grid, recipe), recipe) for one in ensembles])
    return Fan(x, labels[0], sigmoid(log_odds), dataset.curve.probability(GRID))
