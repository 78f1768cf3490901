"""The Trust Score of Jiang et al. (2018): is a row nearer to its predicted class than to the other one?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bqr_core.records import Bools, Floats, Ints

_SAME_ROW = 1e-5  # distances come from dot products, so an exact copy is a rounding error away


def trust_score(known: Any, known_labels: Bools, rows: Any, predicted: Bools) -> Floats:
    """Distance to the nearest known row of the other class ÷ that to the nearest of the predicted class.

    ``known`` and ``rows`` are encoded columns, dense or sparse. A copy of a known row of the predicted class scores
    infinity, and a row that has a copy in both classes scores 1.
    """
    from sklearn.metrics import pairwise_distances_argmin_min

    rows, known = rows.astype(np.float64), known.astype(np.float64)
    to_class = np.array([pairwise_distances_argmin_min(rows, known[known_labels == label])[1] for label in (0, 1)])
    to_no, to_yes = np.where(to_class < _SAME_ROW, 0, to_class)
    to_other, to_own = np.where(predicted, to_no, to_yes), np.where(predicted, to_yes, to_no)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(to_other == to_own, 1.0, to_other / to_own)


@dataclass(frozen=True, eq=False)
class TrustDeciles:
    """Rows ranked by Trust Score and cut into equal groups, least trusted first: the BQR paper's Table 5."""

    rows: Ints
    wrong: Ints
    median_trust: Floats
    mean_confidence: Floats

    @property
    def error(self) -> Floats:
        return self.wrong / self.rows


def trust_deciles(trust: Floats, confidence: Floats, wrong: Bools) -> TrustDeciles:
    """Ten groups, or one a row if there are fewer. Trust is a median, as one duplicate would swamp a mean."""
    groups = np.array_split(np.argsort(trust, kind="stable"), min(10, len(trust)))
    return TrustDeciles(
        rows=np.array([len(group) for group in groups]),
        wrong=np.array([wrong[group].sum() for group in groups]),
        median_trust=np.array([np.median(trust[group]) for group in groups]),
        mean_confidence=np.array([confidence[group].mean() for group in groups]),
    )
