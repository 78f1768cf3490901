"""PILBoost (Sypherd, Nock and Sankar) on binned columns.

With labels y = ±1 and H = 0, each round weighs the rows by w = f(−y·H), fits a regression tree h to y under those
weights, and adds step · mean(w·y·h) · h to H. The pseudo-inverse link f caps a row's weight at 1, so a wrong label
cannot take over the fit as it does in AdaBoost.
"""

from dataclasses import dataclass

import numpy as np

from bqr_core.models.boosting.trees import Bins, Trees, grow
from bqr_core.records import Bools, Floats

STEPS = (6.0, 2.0, 0.5)  # in units of α, since the link's slope at 0 is about 1/(2α)
FOLDS = 5
PATIENCE = 30
PRIOR_ROWS = 30
VALIDATION_ROWS = 2000  # a large table has this many in fewer folds


def pseudo_inverse_link(margin: Floats, alpha: float) -> Floats:
    """f: rises from exactly 0 at −α/(α−1) to exactly 1 at α/(α−1). At α = 1 it is the Laplace CDF."""
    if alpha == 1:
        tail = np.exp(-np.abs(margin)) / 2
    else:
        rest = np.maximum(1 - np.abs(margin) * (1 - 1 / alpha), 0)
        low = rest ** (1 / (alpha - 1))
        tail = low / (low + (2 - rest * low) ** (1 / alpha))
    return 0.5 + np.copysign(0.5 - tail, margin)


@dataclass(frozen=True, eq=False)
class Boosted:
    """The trees of each round, already scaled, for one member or one a fold."""

    rounds: tuple[Trees, ...]
    validation_loss: float

    def margin(self, bins: Bins) -> Floats:
        """H, averaged over the members."""
        total = np.zeros(bins.codes.shape[1])
        for trees in self.rounds:
            total += trees.predict(bins).mean(axis=0)
        return total


def boost(
    bins: Bins, labels: Bools, held: Bools | None = None, *, alpha: float, step: float, rounds: int, depth: int
) -> Boosted:
    """Boost on all rows; or a member for each mask in ``held``, stopping where those held rows are predicted best.

    The first is the algorithm as published. The members' trees are also smoothed, which helps under noise.
    """
    training = np.ones((1, len(labels)), dtype=bool) if held is None else ~held
    signs, margins, sizes = 2.0 * labels - 1, np.zeros(training.shape), training.sum(axis=1)
    weights, prior_rows = training / 2, 0 if held is None else min(PRIOR_ROWS, len(labels) / 20)
    grown: list[Trees] = []
    kept, least = 0, np.inf
    while len(grown) < min(rounds, kept + PATIENCE) and weights.any():
        trees, values = grow(bins, labels, weights, depth, prior_rows)
        scale = step * ((weights * values) @ signs / sizes)[:, None]
        margins += scale * values
        grown.append(Trees(trees.splits, (scale * trees.values.reshape(len(scale), -1)).ravel()))
        misses = pseudo_inverse_link(-signs * margins, alpha)
        weights = misses * training
        # f(H) estimates the posterior of the labels as given, so the mean squared miss is their Brier score.
        loss = np.inf if held is None else float((misses[held] ** 2).mean())
        if loss <= least:
            kept, least = len(grown), loss
    return Boosted(tuple(grown[:kept]), least)


def boost_validated(
    bins: Bins, labels: Bools, random: np.random.Generator, *, alpha: float, rounds: int, depth: int
) -> Boosted:
    """Choose the step and the rounds on validation folds. The folds' members are kept: their mean beats a refit."""
    order = np.lexsort((random.random(len(labels)), labels))
    folds = np.argsort(order) % FOLDS
    held = folds == np.arange(min(FOLDS, len(labels), max(FOLDS * VALIDATION_ROWS // len(labels), 1)))[:, None]
    tried: list[Boosted] = []
    for step in STEPS:
        tried.append(boost(bins, labels, held, alpha=alpha, step=step * alpha, rounds=rounds, depth=depth))
        if len(tried[-1].rounds) > max(rounds - PATIENCE, PATIENCE):  # short of rounds: a smaller step would be more so
            break
    return min(tried, key=lambda boosted: boosted.validation_loss)
