"""Binary Quantile Regression as a scikit-learn classifier."""

import warnings
from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from bqr_core.analysis import Analysis
from bqr_core.errors import InputError
from bqr_core.models.estimator_input import judged_columns, scoring_rows, seed_from, training_rows, weighted_rows
from bqr_core.models.fitting import fit_network, picture_encoder, text_encoder
from bqr_core.models.model import Model
from bqr_core.models.network import as_network
from bqr_core.models.recipes import checked
from bqr_core.nn.devices import Device, on_device
from bqr_core.pretrained import download_aloud
from bqr_core.records import Floats, Recipe
from bqr_core.stats.heads import Prediction
from bqr_core.stats.links import logit
from bqr_core.stats.smoothing import smoothed_mean, smoothed_quantiles
from bqr_core.work import Work, blocking, drain

_SETTINGS = (
    "alpha", "levels", "hidden_layer_sizes", "n_members", "learning_rate", "max_epochs", "crossing_weight", "device",
    "text", "pictures",
)  # fmt: skip


class BQRClassifier(ClassifierMixin, BaseEstimator):
    """A yes/no classifier that learns quantiles of the hidden score behind the labels, and from them a confidence δ.

    Parameters
    ----------
    alpha : float or "auto", default=1.0
        The α of the loss. 1 is the usual likelihood, and more undoes noisy labels; "auto" chooses from the labels.
    levels : sequence of float, default=the nine deciles
        The quantile levels τ, rising strictly between 0 and 1.
    hidden_layer_sizes : sequence of int, default=(32, 16)
        The units in each hidden layer.
    n_members : int, default=8
        How many networks are averaged. Each leaves out one fold of the rows, which stops training early.
    learning_rate : float, "auto" or "lalr", default="auto"
        A number or "auto" for AdamW, or "lalr" for SGD with the Lipschitz adaptive rate.
    max_epochs : int, default=200
        The most passes over the rows.
    crossing_weight : float, default=1.0
        The weight of the penalty on quantiles that cross.
    device : str, default="auto"
        "cpu", "cuda", "cuda:N" or "mps". "auto" is CUDA if there is one, and else the CPU.
    random_state : int or RandomState, optional
        A seed. With one, a fit repeats exactly on the CPU.
    text : str, default="words"
        How columns of free text are read: "words" by TF-IDF, or "pretrained" by a frozen English sentence encoder,
        which ``fit`` downloads from huggingface.co once (91 MB). "paraphrase-multilingual-MiniLM-L12-v2" (480 MB)
        reads many languages.
    pictures : str, default="pixels"
        How the pictures that ``read_table`` takes from a zip are read: "pixels" for small aligned ones, or "pretrained"
        for photographs, by a frozen encoder that ``fit`` downloads from huggingface.co once (88 MB).

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The two labels, sorted. The second is the positive one.
    levels_ : ndarray of shape (levels,)
        The quantile levels.
    alpha_ : float
        The α in force; under one-sided flips, the larger of the two sides'.
    noise_rate_ : float or None
        Under ``alpha="auto"``, an upper bound on the share of flipped labels.
    n_features_in_ : int
        The number of columns given to ``fit``.
    feature_names_in_ : ndarray of str
        Their names, if X had any.
    """

    def __init__(
        self,
        *,
        alpha: float | Literal["auto"] = 1.0,
        levels: Sequence[float] = Recipe.levels,
        hidden_layer_sizes: Sequence[int] = Recipe.hidden_layer_sizes,
        n_members: int = Recipe.n_members,
        learning_rate: float | Literal["auto", "lalr"] = "auto",
        max_epochs: int = Recipe.max_epochs,
        crossing_weight: float = 1.0,
        device: str = "auto",
        random_state: int | np.random.RandomState | None = None,
        text: str = "words",
        pictures: str = "pixels",
    ) -> None:
        self.alpha = alpha
        self.levels = levels
        self.hidden_layer_sizes = hidden_layer_sizes
        self.n_members = n_members
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs
        self.crossing_weight = crossing_weight
        self.device = device
        self.random_state = random_state
        self.text = text
        self.pictures = pictures

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
            Raw cells: numbers, categories, text, dates and gaps. Identifiers and constants are ignored.
        y : array-like of shape (rows,)
            Two classes, of any one type. The greater is the positive one.
        sample_weight : array-like of shape (rows,), optional
            How many cases each row stands for. Only ratios matter, and 0 leaves a row out.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a setting is not valid, X is empty, or y has gaps or other than two classes.
        """
        frame, labels, classes = training_rows(self, X, y)
        frame, labels, weights = weighted_rows(frame, labels, sample_weight)
        recipe = checked(Recipe(**{name: getattr(self, name) for name in _SETTINGS}, seed=seed_from(self.random_state)))
        columns = judged_columns(frame)
        for pretrained in (text_encoder(columns, recipe), picture_encoder(columns, recipe)):
            drain(download_aloud(pretrained))
        fit = drain(fit_network(frame, columns, labels, recipe, weights))
        warn_of_fallback(fit.device)
        names = (str(classes[0]), str(classes[1]))
        named = hasattr(self, "feature_names_in_")
        return self._adopt(Model(fit.network, Analysis(recipe=recipe), tuple(frame.columns), names, classes, named))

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
        positive = self._prediction(X).positive
        return self.classes_[positive.astype(int)]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class.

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
        probability = self._prediction(X).probability
        return np.column_stack([1 - probability, probability])

    def predict_confidence(self, X: Any) -> Floats:
        """How sure each answer is: δ = |p − 0.5|. It does not notice unfamiliar rows.

        Parameters
        ----------
        X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
            New rows. A table's columns are matched by name, and its cells to how training's were written.

        Returns
        -------
        ndarray of shape (rows,)
            From 0 to 0.5. About 0.5 − δ of such answers are wrong.

        Raises
        ------
        InputError
            If X lacks a column that the model needs.

        Warns
        -----
        UserWarning
            If X has unseen levels, or cells that may be misread.
        """
        return self._prediction(X).confidence

    def predict_latent_mean(self, X: Any) -> Floats:
        """The mean of the smoothed quantiles, which is what ``explain`` attributes.

        Parameters
        ----------
        X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
            New rows. A table's columns are matched by name, and its cells to how training's were written.

        Returns
        -------
        ndarray of shape (rows,)
            On the latent scale, where more speaks for the positive class.

        Raises
        ------
        InputError
            If X lacks a column that the model needs.

        Warns
        -----
        UserWarning
            If X has unseen levels, or cells that may be misread.
        """
        return smoothed_mean(self._prediction(X).quantiles, self.levels_)

    def predict_quantiles(self, X: Any, *, pooled: bool = False) -> Floats:
        """Quantiles of the hidden score behind each row's label.

        Parameters
        ----------
        X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
            New rows. A table's columns are matched by name, and its cells to how training's were written.
        pooled : bool, default=False
            Give logit p + logit τ, which assumes one noise law for all rows, in place of the network's heads.

        Returns
        -------
        ndarray of shape (rows, levels)
            Rising, one for each of ``levels_``.

        Raises
        ------
        InputError
            If X lacks a column that the model needs.

        Warns
        -----
        UserWarning
            If X has unseen levels, or cells that may be misread.
        """
        prediction = self._prediction(X)
        return prediction.pooled if pooled else prediction.quantiles

    def predict_interval(self, X: Any, *, mass: float = 0.8, pooled: bool = False) -> Floats:
        """A central interval for the hidden score behind each row's label.

        Parameters
        ----------
        X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
            New rows. A table's columns are matched by name, and its cells to how training's were written.
        mass : float, default=0.8
            The probability that the interval holds.
        pooled : bool, default=False
            As in ``predict_quantiles``. The heads know nothing beyond their outer levels, so a wider mass needs it.

        Returns
        -------
        ndarray of shape (rows, 2)
            The lower and upper ends.

        Raises
        ------
        InputError
            If X lacks a column that the model needs, or ``mass`` is not between 0 and 1.

        Warns
        -----
        UserWarning
            If X has unseen levels, or cells that may be misread.
        """
        if not isinstance(mass, Real) or not 0 < mass < 1:
            raise InputError(f"mass must lie strictly between 0 and 1, such as 0.8; got {mass!r}.")
        prediction, ends = self._prediction(X), np.array([1 - mass, 1 + mass]) / 2
        if pooled:
            return prediction.log_odds[:, None] + logit(ends)
        return smoothed_quantiles(prediction.quantiles, self.levels_, ends)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _adopt(self, model: Model) -> Self:
        self._model, network, alpha = model, as_network(model.scorer), model.analysis.recipe.alpha
        self.classes_, self.levels_ = model.classes, np.array(network.levels)
        tilt = max(network.one_sided.alphas) if network.one_sided else network.tilt
        self.alpha_, self.noise_rate_ = tilt if alpha == "auto" else alpha, network.noise_rate
        self.n_features_in_ = len(model.input_names)
        if model.named:
            self.feature_names_in_ = np.array(model.input_names, dtype=object)
        return self

    def _prediction(self, X: Any) -> Prediction:
        model = model_of(self)
        rows = scoring_rows(self, X, model.input_names, model.encoder)
        _held = drain(model.encoder.prepare(rows, self.device))
        encoded = model.encoder.encode(rows)

        def predict(device: torch.device) -> Work[Prediction]:
            return blocking(as_network(model.scorer).predict_encoded, encoded, device)

        prediction, device = drain(on_device(self.device, predict))
        warn_of_fallback(device)
        return prediction


def model_of(classifier: BQRClassifier) -> Model:
    """The fitted model inside an estimator. A function, as the estimator's attributes are public."""
    if not isinstance(classifier, BQRClassifier):
        raise InputError(f"Pass a fitted BQRClassifier; got a {type(classifier).__name__}.")
    check_is_fitted(classifier, "classes_")
    return classifier._model


def classifier_of(model: Model) -> BQRClassifier:
    """A fitted estimator around a model, on whatever device this machine has."""
    recipe = model.analysis.recipe
    settings: dict[str, Any] = {name: getattr(recipe, name) for name in _SETTINGS} | {"device": "auto"}
    return BQRClassifier(**settings, random_state=recipe.seed)._adopt(model)


def warn_of_fallback(device: Device) -> None:
    if device.fell_back:
        warnings.warn(device.description, RuntimeWarning, stacklevel=3)
