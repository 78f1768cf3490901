"""The score that is in use today, turned into log-odds. It may be a probability, points or a grade, either way up."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy

from bqr_core.data.codes import as_numbers
from bqr_core.data.encoding import Encoder
from bqr_core.models.rivals.inputs import Folds
from bqr_core.records import Floats, Ints
from bqr_core.stats.links import log_loss, logit, sigmoid
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.scores import auc

MOST_ROWS = 50_000
_N_RAMPS, _N_KNOTS = 6, 201
_PRIOR_ROWS = 4.0  # a grade's rate is drawn towards the overall rate as if by this many more rows


@dataclass(frozen=True, eq=False)
class Curve:
    """Log-odds that only rise, or only fall, with a number. So the score's own ranking is kept."""

    knots: Floats  # evenly ranked training values
    direction: int
    slopes: Floats
    intercept: float

    @classmethod
    def fit(cls, numbers: Floats, labels: Floats, weights: Floats) -> Self:
        knots = np.quantile(numbers, np.linspace(0, 1, _N_KNOTS))
        direction = -1 if auc(labels, numbers) < 0.5 else 1
        shapes = np.column_stack([direction * _rising_shapes(numbers, knots), np.ones(len(numbers))])
        penalty = np.r_[np.full(shapes.shape[1] - 1 - _N_RAMPS, 0.1), np.full(_N_RAMPS, 2.0), 0.01]

        def loss(terms: Floats) -> tuple[float, Floats]:
            log_odds = shapes @ terms
            total = weights @ log_loss(log_odds, labels) + penalty @ terms**2 / 2
            return total, (weights * (sigmoid(log_odds) - labels)) @ shapes + penalty * terms

        # A little of the number itself always stays, so that no two scores become a tie.
        bounds = [(1e-3, None), *[(0, None)] * (len(penalty) - 2), (None, None)]
        found = scipy.optimize.minimize(loss, np.zeros(len(penalty)), jac=True, method="L-BFGS-B", bounds=bounds).x
        return cls(knots, direction, found[:-1], float(found[-1]))

    def __call__(self, numbers: Floats) -> Floats:
        return self.direction * (_rising_shapes(numbers, self.knots) * self.slopes).sum(axis=1) + self.intercept


def _rising_shapes(numbers: Floats, knots: Floats) -> Floats:
    """The number, its log-odds if it can be a probability, its rank, and ramps along that."""
    distinct, places = np.unique(knots, return_inverse=True)
    rank = np.interp(numbers, distinct, np.bincount(places, np.linspace(0, 1, len(knots))) / np.bincount(places))
    spread = knots[-10] - knots[9] or np.ptp(knots) or 1.0
    shapes = [4 * np.arcsinh((numbers - np.median(knots)) / spread), 4 * rank - 2]
    if knots[0] >= 0 and knots[-1] <= 100:
        shapes.append(logit(np.clip(numbers / (1 if knots[-1] <= 1 else 100), 1e-6, 1 - 1e-6)))
    return np.column_stack([*shapes, np.clip(_N_RAMPS * rank[:, None] - np.arange(_N_RAMPS), 0, 1) - 0.5])


@dataclass(frozen=True, eq=False)
class CurrentScore:
    """``read`` gives the cells' places on ``curve``. One with no place, such as a blank, has ``otherwise``.

    It reads none of a model's inputs, so no row is unfamiliar to it.
    """

    column: str
    read: Callable[[pd.Series], Floats]
    curve: Curve | None
    otherwise: float
    name = "current"
    encoder = Encoder(())

    def predict(self, frame: pd.DataFrame) -> Scores:
        numbers = self.read(frame[self.column])
        log_odds, known = np.full(len(frame), self.otherwise), np.isfinite(numbers)
        if self.curve:
            log_odds[known] = self.curve(numbers[known])
        return Scores(log_odds)

    def effects(self, frame: pd.DataFrame) -> Floats:
        return np.empty((len(frame), 0))


Reading = Callable[[pd.Series, Floats, Floats], Callable[[pd.Series], Floats]]


def fit_current_score(cells: pd.Series, folds: Folds) -> tuple[CurrentScore, Floats]:
    """The score calibrated on these rows, and each row's log-odds from a calibration that left its fold out.

    Grades are put in the order of their names, or of their rates: whichever does better out of fold.
    """
    frame = cells.to_frame()

    def out_of_fold(reading: Reading) -> Floats:
        log_odds = np.empty(len(cells))
        for rows, left_out in folds:
            log_odds[left_out] = _fit(cells, folds, rows, reading).predict(frame.iloc[left_out]).log_odds
        return log_odds

    numeric = np.isfinite(_numbers(cells)).sum() >= 0.9 * cells.notna().sum()
    tried = {reading: out_of_fold(reading) for reading in ([_as_numbers] if numeric else [_by_name, _by_rate])}
    best = min(tried, key=lambda reading: folds.loss(tried[reading]))
    return _fit(cells, folds, np.arange(len(cells)), best), tried[best]


def _fit(cells: pd.Series, folds: Folds, rows: Ints, reading: Reading) -> CurrentScore:
    rows = folds.sample(rows, MOST_ROWS)
    own, labels, weights = cells.iloc[rows], folds.labels[rows].astype(float), folds.weights[rows]
    read = reading(own, labels, weights)
    numbers = read(own)
    known = np.isfinite(numbers)
    curve = Curve.fit(numbers[known], labels[known], weights[known]) if known.any() else None
    overall = sigmoid(folds.base_log_odds(rows))
    rate = (weights[~known] @ labels[~known] + _PRIOR_ROWS * overall) / (weights[~known].sum() + _PRIOR_ROWS)
    return CurrentScore(str(cells.name), read, curve, float(logit(rate)))


def _numbers(cells: pd.Series) -> Floats:
    """Whole numbers that never repeat may have been read as an identifier, and are text by now."""
    return as_numbers(cells if cells.dtype.kind in "fM" else pd.to_numeric(cells.astype(object), errors="coerce"))


def _as_numbers(cells: pd.Series, labels: Floats, weights: Floats) -> Callable[[pd.Series], Floats]:
    return _numbers


def _by_name(cells: pd.Series, labels: Floats, weights: Floats) -> Callable[[pd.Series], Floats]:
    """A9 comes before A10."""
    grades = sorted(cells.dropna().unique(), key=lambda grade: re.sub(r"\d+", lambda n: n[0].zfill(9), str(grade)))
    return _looking_up(pd.Series(np.arange(len(grades)), index=pd.Index(grades, dtype=object)))


def _by_rate(cells: pd.Series, labels: Floats, weights: Floats) -> Callable[[pd.Series], Floats]:
    sums = pd.DataFrame({"yes": weights * labels, "all": weights}).groupby(cells.to_numpy(object)).sum()
    overall = (sums["yes"].sum() + 0.5) / (sums["all"].sum() + 1)
    return _looking_up(
        pd.Series(logit((sums["yes"] + _PRIOR_ROWS * overall) / (sums["all"] + _PRIOR_ROWS)), sums.index)
    )


def _looking_up(places: pd.Series) -> Callable[[pd.Series], Floats]:
    return lambda cells: cells.astype(object).map(places).to_numpy(float)
