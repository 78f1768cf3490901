"""Gradient boosting for a stack of members: one that leaves out each fold, and one that learns from every row."""

from dataclasses import replace

import numpy as np

from bqr_core.data.encoding import Encoder
from bqr_core.models.rivals.forest import NEVER, Forest
from bqr_core.models.rivals.growing import DEPTH, MOST_CELLS, Binned, bins_per_number, grow
from bqr_core.models.rivals.inputs import MOST_VALUES, Folds
from bqr_core.models.rivals.trees import BoostedTrees
from bqr_core.nn.ordering import Ordering
from bqr_core.records import Encoded, Floats, Ints
from bqr_core.stats.links import log_loss
from bqr_core.work import Needs, Progress, Work, blocking

RATE, ROW_SHARE = 0.1, 0.85
PATIENCE, MOST_ROUNDS = 12, 600
OVERRUN = 1.25  # a mean of members overfits later than any one of them, so it keeps this many times their best rounds
_VALUES_PER_CALL = 2**20  # a tenth of a second or so, after which Stop is heard
_LARGEST_LOG_ODDS = 30


def fit_trees(encoder: Encoder, encoded: Encoded, folds: Folds) -> Work[tuple[BoostedTrees, Floats]]:
    """The members' mean, and each row's log-odds from the member that left it out. The members stop together."""
    n_numbers = encoded.numbers.shape[1]
    per_row = encoded.values_per_row + 2**DEPTH  # a row's work in the nodes counts too
    rows = folds.sample(np.arange(len(encoded)), MOST_VALUES // per_row)
    n_bins = n_numbers * bins_per_number(n_numbers) + MOST_CELLS
    yield Needs(memory=len(rows) * (40 * per_row + MOST_CELLS) + 200 * 2**DEPTH * n_bins)
    ordering = yield from blocking(Ordering.of, encoded)
    booster = yield from blocking(_Booster, ordering.encoded, folds, rows)
    while not booster.finished:
        yield Progress(len(booster.rounds) / (len(booster.rounds) + 100), "Growing trees")
        yield from blocking(booster.advance, 1 + _VALUES_PER_CALL // (per_row * (len(rows) + 50)))
    out_of_fold = np.empty(len(encoded))
    for member, (_, left_out) in enumerate(folds):
        yield Progress(0.9, "Predicting the left-out folds")
        out_of_fold[left_out] = yield from blocking(booster.member(member).log_odds, ordering.encoded[left_out])
    forest, places = booster.mean(), np.append(ordering.without_ramps, 0).astype(np.int32)  # with no input, 0 is read
    return BoostedTrees(encoder, replace(forest, inputs=places[forest.inputs])), out_of_fold


class _Booster:
    """``rounds`` holds a tree for each member in each round. Round 0 is the members' starting values."""

    def __init__(self, encoded: Encoded, folds: Folds, rows: Ints) -> None:
        self._binned, self._rng = Binned.of(encoded[rows]), np.random.default_rng([folds.seed, 0x7EE5])
        self._labels, self._weights, self._places = folds.labels[rows], folds.weights[rows], folds.places[rows]
        learns = self._places[:, None] != np.arange(len(folds) + 1)
        self._learnt_weights = (learns * self._weights[:, None]).astype(np.float32)
        starts = np.array([folds.base_log_odds(rows[own]) for own in learns.T], dtype=np.float32)
        self._log_odds, self._n_members = np.tile(starts, (len(rows), 1)), len(starts)
        self.rounds, self._best, self._least = [_constant(starts)], 0, self._loss()

    @property
    def finished(self) -> bool:
        last = min(max(self._best + PATIENCE, int(OVERRUN * self._best)), MOST_ROUNDS)
        return len(self.rounds) > last or not len(self._binned.feature)

    def advance(self, n_rounds: int) -> None:
        for _ in range(n_rounds):
            if self.finished:
                return
            chance = 1 / (1 + np.exp(-self._log_odds.clip(-_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS)))
            weights = self._learnt_weights * (self._rng.random(chance.shape, dtype=np.float32) < ROW_SHARE)
            slopes = np.stack([self._labels[:, None] - chance, chance * (1 - chance)]) * weights
            trees, values = grow(self._binned, slopes, RATE, self._rng)
            self._log_odds += values
            if (loss := self._loss()) < self._least - 1e-5:
                self._best, self._least = len(self.rounds), loss
            self.rounds.append(trees)

    def member(self, place: int) -> Forest:
        return Forest.joined(self.rounds[: self._best + 1])[place :: self._n_members]

    def mean(self) -> Forest:
        """The member that saw every row counts as much as all the others."""
        kept = self.rounds[: int(OVERRUN * self._best) + 1]
        shares = np.r_[np.full(self._n_members - 1, 0.5 / (self._n_members - 1)), 0.5]
        return Forest.joined(kept).scaled(np.tile(shares, len(kept)))

    def _loss(self) -> float:
        out_of_fold = np.take_along_axis(self._log_odds, self._places[:, None], axis=1)[:, 0]
        return float(log_loss(out_of_fold, self._labels) @ self._weights / self._weights.sum())


def _constant(values: Floats) -> Forest:
    shape = len(values), 2**DEPTH - 1
    everywhere = np.repeat(values[:, None], 2 * shape[1] + 1, axis=1)
    return Forest(np.zeros(shape, dtype=np.int32), np.full(shape, NEVER), everywhere)
