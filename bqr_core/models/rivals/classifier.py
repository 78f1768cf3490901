"""What ``load_model`` gives for the file of a rival."""

from typing import Any, NoReturn, Self

import numpy as np

from bqr_core.errors import InputError
from bqr_core.models.classifier import BQRClassifier
from bqr_core.models.estimator_input import scoring_rows
from bqr_core.models.model import Model
from bqr_core.records import MODELS
from bqr_core.stats.log_odds import Scores


class SavedClassifier(BQRClassifier):
    """Logistic regression, boosted trees or the mix, as ``bqr fit --model`` or the app saved it.

    ``predict``, ``predict_proba`` and ``predict_confidence`` work, and so does any function that takes a fitted
    BQRClassifier. It has no quantiles, and cannot be fitted again.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> NoReturn:
        raise InputError("This model came from a file, and cannot be fitted again. Use bqr fit --model, or the app.")

    def predict_latent_mean(self, X: Any) -> NoReturn:
        self._refuse()

    def predict_quantiles(self, X: Any, *, pooled: bool = False) -> NoReturn:
        self._refuse()

    def predict_interval(self, X: Any, *, mass: float = 0.8, pooled: bool = False) -> NoReturn:
        self._refuse()

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return (
            f"<SavedClassifier: {MODELS[self._model.scorer.name]}>" if hasattr(self, "_model") else "<SavedClassifier>"
        )

    def _refuse(self) -> NoReturn:
        raise InputError(
            f"This needs quantiles, and the file holds {MODELS[self._model.scorer.name]}, which has none. "
            "Use predict_proba, or save the model with --model bqr."
        )

    def _adopt(self, model: Model) -> Self:
        self._model, self.classes_, self.n_features_in_ = model, model.classes, len(model.input_names)
        self.feature_names_in_ = np.array(model.input_names, dtype=object)
        return self

    def _prediction(self, X: Any) -> Scores:  # type: ignore[override]
        return self._model.predict(scoring_rows(self, X, self._model.input_names, self._model.encoder))
