"""How many rows are kept, and how many of those are wrong, as unsure rows are set aside."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats, Ints

BIN_TOPS = (0.1, 0.2, 0.3, 0.4, 0.5)


def share(count: ArrayLike, total: ArrayLike) -> Floats:
    """count ÷ total. With no rows the share is missing, never 0."""
    count, total = np.broadcast_arrays(np.asarray(count, dtype=np.float64), np.asarray(total, dtype=np.float64))
    return np.divide(count, total, out=np.full(count.shape, np.nan), where=total > 0)


@dataclass(frozen=True, eq=False)
class Retention:
    """At each cut-off, the rows whose confidence is at least that, and the wrong ones among them."""

    cutoffs: Floats
    kept: Ints
    wrong: Ints
    rows: int

    @property
    def retention(self) -> Floats:
        return share(self.kept, self.rows)

    @property
    def error(self) -> Floats:
        return share(self.wrong, self.kept)


def retain(wrong: Bools, confidence: Floats, cutoffs: ArrayLike | None = None) -> Retention:
    """Retention at the given cut-offs, or at every distinct confidence in rising order."""
    at = np.unique(confidence) if cutoffs is None else np.asarray(cutoffs, dtype=np.float64)
    kept = len(confidence) - np.searchsorted(np.sort(confidence), at)
    kept_wrong = wrong.sum() - np.searchsorted(np.sort(confidence[wrong]), at)
    return Retention(at, kept, kept_wrong, len(confidence))


def risk_areas(wrong: Bools, confidence: Floats) -> tuple[float, float]:
    """AURC and AUGRC: the mean, over keeping the surest 1, 2, ... n rows, of errors ÷ kept rows and ÷ all rows.

    Rows of equal confidence share their errors evenly, which is the average over every order among them.
    """
    curve, kept = retain(wrong, confidence), np.arange(1, len(wrong) + 1)
    errors = np.interp(kept, np.append(0, curve.kept[::-1]), np.append(0, curve.wrong[::-1]))
    return float(np.mean(errors / kept)), float(np.mean(errors) / len(wrong))


def confidence_bins(confidence: Floats) -> Ints:
    """Each row's place in ``BIN_TOPS``: δ rounded up to 0.1 … 0.5, as in the paper."""
    return np.searchsorted(BIN_TOPS[:-1], confidence.round(12))  # 0.8 − 0.5 is a hair above 0.3 in binary


def retention_curve(y_true: ArrayLike, y_pred: ArrayLike, confidence: ArrayLike) -> pd.DataFrame:
    """What is left when only rows with at least some confidence are answered.

    One row for each distinct ``confidence``, rising. ``kept`` counts the rows at or above it and ``wrong`` the errors
    among them; ``retention`` is kept ÷ all rows, and ``error`` is wrong ÷ kept. Labels may be of any type, and any
    score where higher means surer will do.
    """
    curve = retain(*checked_outcomes(y_true, y_pred, confidence))
    return pd.DataFrame(
        {
            "confidence": curve.cutoffs,
            "retention": curve.retention,
            "error": curve.error,
            "kept": curve.kept,
            "wrong": curve.wrong,
        }
    )


def checked_outcomes(y_true: ArrayLike, y_pred: ArrayLike, confidence: ArrayLike) -> tuple[Bools, Floats]:
    """Which rows are wrong, and their confidence, or an error that says what the three arrays must be."""
    truth, predicted = np.asarray(y_true), np.asarray(y_pred)
    try:
        scores = np.asarray(confidence, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("confidence must hold numbers, such as those of predict_confidence(X).") from None
    if scores.ndim != 1 or not truth.shape == predicted.shape == scores.shape:
        raise InputError(
            "y_true, y_pred and confidence must each hold one value a row; "
            f"got shapes {truth.shape}, {predicted.shape} and {scores.shape}."
        )
    if not len(scores):
        raise InputError("y_true, y_pred and confidence are empty; pass at least one row.")
    if np.isnan(scores).any() or pd.isna(truth).any() or pd.isna(predicted).any():
        raise InputError("y_true, y_pred or confidence holds a missing value; leave those rows out.")
    true_classes, predicted_classes = set(pd.unique(truth)), set(pd.unique(predicted))
    if len(true_classes | predicted_classes) > 2 and not true_classes & predicted_classes:
        raise InputError("y_true and y_pred have no label in common; pass predicted classes, spelt as in y_true.")
    if len(true_classes | predicted_classes) > 2 and predicted.dtype.kind == "f" and (predicted % 1).any():
        raise InputError("y_pred holds fractions; pass predicted classes, not probabilities.")
    return np.asarray(truth != predicted, dtype=bool), scores
