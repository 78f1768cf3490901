"""A fitted PILBoostClassifier as a scorer, so that its rows get warnings and reasons as any model's do."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from bqr_core.analysis import Analysis
from bqr_core.data.encoding import Encoder
from bqr_core.models.boosting.pilboost import PILBoostClassifier
from bqr_core.models.model import Model
from bqr_core.records import Floats
from bqr_core.stats.links import logit
from bqr_core.stats.log_odds import Scores

_UNREACHED = 1e-3  # the weight of a leaf that no typical row reaches


@dataclass(frozen=True, eq=False)
class BoostedScorer:
    estimator: PILBoostClassifier
    name = "pilboost"

    @property
    def encoder(self) -> Encoder:
        return self.estimator._binner.encoder

    def predict(self, frame: pd.DataFrame) -> Scores:
        margin = self.estimator._boosted.margin(self.estimator._binner.bins(frame))
        return Scores(logit(self.estimator._probability(margin)))

    def effects(self, frame: pd.DataFrame) -> Floats:
        """Saabas's rule on the margin. A node's value is the mean of its leaves over the encoder's made-up rows."""
        binner, typical = self.estimator._binner, self.encoder.made_up_rows
        bins, background, rows = binner.bins(frame), binner.bins(typical), np.arange(len(frame))
        typed = self.encoder.typed(typical)
        sizes = [
            len(list(code.bins(typed[name], binner.edges[name])))
            for name, code in zip(typed, self.encoder.codes, strict=True)
        ]
        owners, effects = np.repeat(np.arange(len(sizes)), sizes), np.zeros((len(frame), len(sizes)))
        for trees in self.estimator._boosted.rounds if sizes else ():
            leaves, values = trees.leaves(bins), trees.values
            weights = np.bincount(trees.leaves(background).ravel(), minlength=len(values)) + _UNREACHED
            for height, (column, _) in enumerate(reversed(trees.splits)):
                totals = weights[::2] + weights[1::2]
                parents = (weights * values).reshape(-1, 2).sum(axis=1) / totals
                changes = (values - parents.repeat(2)) / len(leaves)
                for nodes in leaves >> height:
                    effects[rows, owners[column[nodes >> 1]]] += changes[nodes]
                weights, values = totals, parents
        return effects


def model_of_boosted(estimator: PILBoostClassifier) -> Model:
    check_is_fitted(estimator, "classes_")
    no, yes = map(str, classes := estimator.classes_)
    return Model(BoostedScorer(estimator), Analysis(), estimator._names, (no, yes), classes)
