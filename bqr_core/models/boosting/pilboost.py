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

    Parameters
    ----------
    alpha : float, default=2.0
        The α of the loss, 1 or more. Probabilities are tilted by it, so use 1 for calibration on clean labels.
    n_estimators : int, default=300
        The rounds; under ``learning_rate="auto"``, the most rounds.
    learning_rate : float or "auto", default="auto"
        The step a_f. "auto" chooses it and the rounds on up to five validation folds, and averages the folds' models.
        A number boosts once, on all rows.
    max_depth : int, default=3
        The depth of each tree, up to 10.
    random_state : int or RandomState, optional
        A seed for the folds.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The two labels, sorted. The second is the positive one.
    n_features_in_ : int
        The number of columns given to ``fit``.
    feature_names_in_ : ndarray of str
        Their names, if X had any.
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
        """Learn from labelled rows.

        Parameters
        ----------
        X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
            Raw cells: numbers, categories, text, dates and gaps. Identifiers and constants are ignored.
        y : array-like of shape (rows,)
            Two classes, of any one type. The greater is the positive one.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a setting is not valid, X is empty, or y has gaps or other than two classes.
        """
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
        """The margin H of each row.

        Parameters
        ----------
        X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
            New rows. A table's columns are matched by name, and its cells to how training's were written.

        Returns
        -------
        ndarray of shape (rows,)
            Above 0 means the positive class.

        Raises
        ------
        InputError
            If X lacks a column that the model needs.

        Warns
        -----
        UserWarning
            If X has unseen levels, or cells that may be misread.
        """
        check_is_fitted(self, "classes_")
        return self._boosted.margin(self._binner.bins(scoring_rows(self, X, self._names, self._binner.encoder)))

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class of each row.

        Parameters
        ----------
        X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
            New rows. A table's columns are matched by name, and its cells to how training's were written.

        Returns
        -------
        ndarray of shape (rows,)
            Values of ``classes_``.

        Raises
        ------
        InputError
            If X lacks a column that the model needs.

        Warns
        -----
        UserWarning
            If X has unseen levels, or cells that may be misread.
        """
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class: the link of H, which estimates the twisted posterior, untwisted by α.

        Parameters
        ----------
        X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
            New rows. A table's columns are matched by name, and its cells to how training's were written.

        Returns
        -------
        ndarray of shape (rows, 2)
            In the order of ``classes_``.

        Raises
        ------
        InputError
            If X lacks a column that the model needs.

        Warns
        -----
        UserWarning
            If X has unseen levels, or cells that may be misread.
        """
        probability = self._probability(self.decision_function(X))
        return np.column_stack([1 - probability, probability])

    def _probability(self, margin: Floats) -> Floats:
        twisted = pseudo_inverse_link(margin, self._alpha)
        return tilt(twisted.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY), self._alpha)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags
