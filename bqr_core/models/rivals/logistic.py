"""Logistic regression, with the ridge penalty that does best out of fold."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from bqr_core.data.encoding import Encoder
from bqr_core.models.rivals.inputs import MOST_VALUES, Folds, plain_inputs, plain_owners
from bqr_core.records import Encoded, Floats, Ints
from bqr_core.stats.log_odds import Scores
from bqr_core.work import Needs, Progress, Work, blocking

INVERSE_PENALTIES = tuple(np.logspace(-3, 3, 13))  # scikit-learn's C, from the strongest penalty on
_BYTES_PER_VALUE = 48
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Logistic:
    """``slopes`` has one value for each of ``plain_inputs``."""

    encoder: Encoder
    slopes: Floats
    intercept: float
    name = "logistic"

    def predict(self, frame: pd.DataFrame) -> Scores:
        return Scores(self.log_odds(self.encoder.encode(frame)))

    def effects(self, frame: pd.DataFrame) -> Floats:
        return self.shapley(self.encoder.encode(frame), self.encoder.encode(self.encoder.made_up_rows))

    def log_odds(self, encoded: Encoded) -> Floats:
        starts = range(0, max(len(encoded), 1), _ROWS_AT_ONCE)
        chunks = (plain_inputs(encoded[start : start + _ROWS_AT_ONCE]) for start in starts)
        return np.concatenate([inputs @ self.slopes.astype(float) for inputs in chunks]) + self.intercept

    def shapley(self, rows: Encoded, background: Encoded) -> Floats:
        """In a sum, a column's Shapley value is its own term, less that term's mean over the background."""
        places = np.arange(len(self.slopes)), plain_owners(self.encoder)
        by_column = scipy.sparse.csr_array(
            (self.slopes.astype(float), places), (len(self.slopes), len(self.encoder.codes))
        )
        return (plain_inputs(rows) @ by_column).toarray() - (plain_inputs(background) @ by_column).mean(axis=0)


def fit_logistic(encoder: Encoder, encoded: Encoded, folds: Folds) -> Work[tuple[Logistic, Floats]]:
    """The model of all the rows, and each row's log-odds from a model that left its fold out."""
    per_row = max(encoded.values_per_row, 1)
    yield Needs(memory=_BYTES_PER_VALUE * min(len(encoded) * per_row, MOST_VALUES))
    samples = [folds.sample(rows, MOST_VALUES // per_row) for rows, _ in folds]
    members: list[Logistic | None] = [None] * len(folds)
    least, strength, out_of_fold = np.inf, 0, np.zeros(len(encoded))
    for step, inverse in enumerate(INVERSE_PENALTIES):
        log_odds = np.empty(len(encoded))
        for fold, (_, left_out) in enumerate(folds):
            yield Progress((step + fold / len(folds)) / (len(INVERSE_PENALTIES) + 1), "Fitting a logistic regression")
            members[fold] = member = yield from blocking(
                _fit, encoder, encoded, folds, samples[fold], inverse, members[fold]
            )
            log_odds[left_out] = yield from blocking(member.log_odds, encoded[left_out])
        if (loss := folds.loss(log_odds)) < least - 1e-5:
            least, strength, out_of_fold = loss, step, log_odds
        elif step >= strength + 2:
            break
    rows = folds.sample(np.arange(len(encoded)), MOST_VALUES // per_row)
    model = yield from blocking(_fit, encoder, encoded, folds, rows, INVERSE_PENALTIES[strength], None)
    return model, out_of_fold


def _fit(
    encoder: Encoder, encoded: Encoded, folds: Folds, rows: Ints, inverse_penalty: float, start: Logistic | None
) -> Logistic:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    inputs = plain_inputs(encoded[rows]).astype(float)
    if not (folds.has_both_classes(rows) and inputs.shape[1]):
        return Logistic(encoder, np.zeros(inputs.shape[1], dtype=np.float32), folds.base_log_odds(rows))
    model = LogisticRegression(C=inverse_penalty, max_iter=1000, warm_start=True)
    if start:
        model.coef_, model.intercept_ = start.slopes[None].astype(float), np.array([start.intercept])
    # Under the weakest penalties a fit may not settle. It is judged out of fold like any other.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(inputs, folds.labels[rows], folds.weights[rows])
    return Logistic(encoder, model.coef_[0].astype(np.float32), float(np.float32(model.intercept_[0])))
