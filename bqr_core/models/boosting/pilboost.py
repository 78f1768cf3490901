"""PILBoost as a scikit-learn classifier."""

from math import inf
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from bqr_core.errors import InputError
from bqr_core.models.boosting.binning import Binner
from bqr_core.models.boosting.rounds import Boosted, boost, boost_validated, pseudo_inverse_link
from bqr_core.models.estimator_input import judged_columns, scoring_rows, seed_from, training_rows
from bqr_core.models.recipes import checked_count, checked_positive
from bqr_core.records import Floats
from bqr_core.stats.tilt import tilt

DEEPEST = 10  # trees are full, so their size doubles with each level
LEAST_PROBABILITY = 1e-3  # the link reaches 0 and 1 exactly, and no model is that sure


class PILBoostClassifier(ClassifierMixin, BaseEstimator):
    """Boosted trees under the α-loss, which caps the weight that a wrong label can gain.

    X is an array, or a raw DataFrame with text categories, dates and gaps. Identifiers and constants are ignored.

    Parameters
    ----------
    alpha : the α of the loss, 1 or more. Probabilities are tilted by it, so use 1 for calibration on clean labels.
    n_estimators : the rounds; under ``learning_rate="auto"``, the most rounds.
    learning_rate : the step a_f. "auto" chooses it and the rounds on up to five validation folds, and averages the
        folds' models; a number boosts once, on all rows.
    max_depth : the depth of each tree, up to 10.
    random_state : a seed for the folds.

    Attributes
    ----------
    classes_ : the two labels, sorted. The second is the positive one.
    """

    def __init__(
        self,
        *,
        alpha: float = 2.0,
        n_estimators: int = 300,
        learning_rate: float | Literal["auto"] = "auto",
        max_depth: int = 3,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.alpha = alpha
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        if not isinstance(self.alpha, Real) or not 1 <= float(self.alpha) < inf:
            raise InputError(f"alpha must be a finite number, 1 or more; got {self.alpha!r}.")
        rounds, depth = checked_count("n_estimators", self.n_estimators), checked_count("max_depth", self.max_depth)
        if depth > DEEPEST:
            raise InputError(f"max_depth must be at most {DEEPEST}; got {depth}.")
        step = checked_positive("learning_rate", self.learning_rate, words=("auto",))
        random = np.random.default_rng(checked_count("random_state", seed_from(self.random_state), least=0))

        frame, labels, classes = training_rows(self, X, y)
        self._alpha: float = float(self.alpha)
        self._names: tuple[str, ...] = tuple(frame)
        self._binner: Binner = Binner.fit(frame, judged_columns(frame))
        bins = self._binner.bins(frame)
        if step == "auto":
            boosted = boost_validated(bins, labels, random, alpha=self._alpha, rounds=rounds, depth=depth)
        else:
            boosted = boost(bins, labels, alpha=self._alpha, step=step, rounds=rounds, depth=depth)
        self._boosted: Boosted = boosted
        self.classes_: np.ndarray = classes
        return self

    def decision_function(self, X: Any) -> Floats:
        """The margin H. Above 0 means the second class."""
        check_is_fitted(self, "classes_")
        return self._boosted.margin(self._binner.bins(scoring_rows(self, X, self._names, self._binner.encoder)))

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def predict_proba(self, X: Any) -> Floats:
        """(rows, 2). The link of H estimates the twisted posterior; this is that, untwisted by a tilt of α."""
        twisted = pseudo_inverse_link(self.decision_function(X), self._alpha)
        probability = tilt(twisted.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY), self._alpha)
        return np.column_stack([1 - probability, probability])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
