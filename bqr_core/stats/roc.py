"""ROC and precision-recall curves, in NumPy alone so that a slider need not wait for scikit-learn to load."""

from dataclasses import dataclass

import numpy as np

from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.scores import auc


@dataclass(frozen=True, eq=False)
class RankCurve:
    """Positives and negatives called yes as the cut on the score falls, from none of them to all."""

    true_positives: Ints
    false_positives: Ints
    auc: float

    @property
    def recall(self) -> Floats:
        return self.true_positives / self.true_positives[-1]

    @property
    def false_alarm_rate(self) -> Floats:
        return self.false_positives / self.false_positives[-1]

    @property
    def precision(self) -> Floats:
        """With nothing called yes there is no precision, so the first point repeats the second."""
        precision = self.true_positives[1:] / (self.true_positives + self.false_positives)[1:]
        return np.append(precision[0], precision)

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])


def rank_curve(labels: Bools, scores: Floats) -> RankCurve | None:
    """The curve of these rows, or None unless both classes are among them."""
    if labels.all() or not labels.any():
        return None
    order = np.argsort(-scores)
    called = np.append(np.flatnonzero(np.diff(scores[order])) + 1, len(scores))
    hits = np.cumsum(labels[order])[called - 1]
    return RankCurve(np.append(0, hits), np.append(0, called - hits), auc(labels, scores))
