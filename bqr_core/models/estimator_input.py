"""What the scikit-learn estimators accept: raw DataFrames or arrays, and any two labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from bqr_core.data.names import listed
from bqr_core.errors import InputError
from bqr_core.records import Bools


def training_rows(estimator: BaseEstimator, X: Any, y: Any) -> tuple[pd.DataFrame, Bools, np.ndarray]:
    """X as a table, y as yes/no, and the sorted classes. Notes X's columns on the estimator, as scikit-learn does."""
    frame = _as_frame(X)
    if 0 in frame.shape:
        raise InputError(f"X has shape {frame.shape}; fitting needs rows and at least one column.")
    validate_data(
        estimator, frame if isinstance(X, pd.DataFrame) else np.empty((0, frame.shape[1])), y, skip_check_array=True
    )
    y = column_or_1d(y, warn=True)
    check_consistent_length(frame, y)
    if pd.isna(y).any():
        raise InputError(f"y contains NaN or None in {pd.isna(y).sum():,} rows. Leave the unlabelled rows out.")
    if y.dtype == object and pd.api.types.infer_dtype(y) == "boolean":
        y = y.astype(bool)
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) == 1:
        raise InputError(f"y holds one class only, {listed(map(str, classes))}. Give rows of both classes.")
    if len(classes) > 2:
        raise InputError(
            f"Only binary classification is supported. y holds {listed(map(str, classes))}: "
            "choose which count as positive, as in y == value."
        )
    return frame, codes == 1, classes


def scoring_rows(estimator: BaseEstimator, X: Any, names: Sequence[str]) -> pd.DataFrame:
    """X as a table. Columns go by name if both it and the training rows had names, and by position if not."""
    frame = _as_frame(X)
    if isinstance(X, pd.DataFrame) and hasattr(estimator, "feature_names_in_"):
        return frame
    if frame.shape[1] != len(names):
        raise InputError(
            f"X has {frame.shape[1]} features, but {type(estimator).__name__} is expecting {len(names)} features "
            "as input. Pass the columns that it was fitted on, in the same order."
        )
    return frame.set_axis(list(names), axis=1)


def seed_from(random_state: Any) -> int:
    """A whole number is the seed itself, so that the estimator, the app and the command agree."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    source = np.random.RandomState() if random_state is None else check_random_state(random_state)
    return int(source.randint(2**31 - 1))


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        frame = X.rename(columns=str)
        if frame.columns.has_duplicates:
            repeated = frame.columns[frame.columns.duplicated()].unique()
            raise InputError(f"X has more than one column called {listed(repeated)}. Give each its own name.")
        return frame
    cells = check_array(X, dtype=None, ensure_all_finite=False)
    names = [f"column_{position + 1}" for position in range(cells.shape[1])]
    return pd.DataFrame(cells, columns=names).infer_objects()
