"""Testing a cap at each of a row of thresholds: exactly if the rows weigh the same, and by betting if they do not.

The bet is Waudby-Smith and Ramdas's. A row gains its weight times (cap − mistake), so under a broken cap no way of
staking is expected to win, and the stake grows 1/level times over with a chance of at most the level (Ville).
"""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from bqr_core.records import Bools, Floats
from bqr_core.stats.policies.certification import at_most, rows_to_certify

BOLDEST = 0.99  # of the stake is lost on one mistake, at most
MOST_BETS = 256  # beyond so many rows, several share a bet
MOST_CELLS = 2**20


@dataclass(frozen=True, eq=False)
class Trial:
    """Rows that are answered if their ``doubt`` is below a threshold, and are then mistakes if ``wrong``.

    The rate is among all of them or, with ``of_answered``, among those answered. No row that can be answered may have
    a weight above 1. The others may: only a bet's losses need a bound.
    """

    doubt: Floats
    wrong: Bools
    weights: Floats | None
    of_answered: bool

    def __len__(self) -> int:
        return len(self.doubt)

    def __getitem__(self, rows: Bools) -> "Trial":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, doubt=self.doubt[rows], wrong=self.wrong[rows], weights=weights)

    def passes(self, thresholds: Floats, cap: float, level: float) -> Bools:
        """Each threshold's own test. One that breaks the cap passes with a chance of at most ``level``."""
        if self.weights is not None:
            return self._wins(self.weights, thresholds, cap, level)
        mistakes, rows = self._sums(np.ones(len(self)), thresholds)
        return at_most(mistakes.astype(int), rows.astype(int), cap) <= level

    def rows_needed(self, cap: float, level: float) -> float:
        """The fewest rows like these that pass with no mistake among them."""
        if self.weights is None:
            return float(rows_to_certify(0, cap, level))
        growth = float(np.log1p(BOLDEST / (1 - cap) * cap * self.weights).sum())
        return math.ceil(-math.log(level) * len(self) / growth) if growth else math.inf

    def prospects(self, thresholds: Floats, cap: float, level: float, rows: int) -> Floats:
        """By how many standard deviations these rows expect ``rows`` others to pass at each threshold."""
        weights = np.ones(len(self)) if self.weights is None else self.weights
        (mistakes, total), (_, squares) = self._sums(weights, thresholds), self._sums(weights**2, thresholds)
        with np.errstate(divide="ignore", invalid="ignore"):
            own = total**2 / squares
            rate, others = (own * mistakes / total + 1) / (own + 2), own * rows / max(len(self), 1)
            hurdle = NormalDist().inv_cdf(1 - level) if self.weights is None else math.sqrt(-2 * math.log(level))
            margin = cap - rate - hurdle * np.sqrt(cap * (1 - cap) / others)
            return np.nan_to_num(margin / np.sqrt(rate * (1 - rate) * (1 / own + 1 / others)), nan=-np.inf)

    def _sums(self, values: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
        """Of ``values`` over the mistakes, and over the rows that the rate is among."""
        first = np.searchsorted(thresholds, self.doubt, side="right")
        wrong, answered = (
            np.bincount(first, each, len(thresholds) + 1).cumsum()[:-1] for each in (values * self.wrong, values)
        )
        return wrong, answered if self.of_answered else np.full(len(thresholds), values.sum())

    def _wins(self, weights: Floats, thresholds: Floats, cap: float, level: float) -> Bools:
        """Each bet is sized, from the rows before it alone, to reach the target by the last row."""
        target, won = -math.log(level), np.zeros(len(thresholds), dtype=bool)
        wealth, squares, seen = np.zeros(len(thresholds)), np.full(len(thresholds), cap * (1 - cap) / 4), 0
        order = np.random.default_rng(0).permutation(len(self))  # a file may be sorted by amount or by date
        bets = max(min(len(self), MOST_BETS), len(self) * len(thresholds) // MOST_CELLS)
        for rows in np.array_split(order, bets) if bets else ():
            answered = self.doubt[rows, None] < thresholds
            gains = weights[rows, None] * np.where(answered, cap - self.wrong[rows, None], cap * (not self.of_answered))
            size = np.sqrt(2 * np.maximum(target - wealth, 0) * (seen + 1) / ((len(self) - seen) * squares))
            wealth += np.log1p(np.minimum(size, BOLDEST / (1 - cap)) * gains).sum(axis=0)
            squares, seen = squares + (np.minimum(gains, cap) ** 2).sum(axis=0), seen + len(rows)
            won |= wealth >= target
        return won
