"""What the scikit-learn estimators accept: raw DataFrames or arrays, and any two labels."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from bqr_core.data.columns import Column, judge
from bqr_core.errors import InputError
from bqr_core.records import Bools
from bqr_core.words import listed


def training_rows(estimator: BaseEstimator, X: Any, y: Any) -> tuple[pd.DataFrame, Bools, np.ndarray]:
    """X as a table, y as yes/no, and the sorted classes. Notes X's columns on the estimator, as scikit-learn does."""
    frame = _as_frame(X)
    if 0 in frame.shape:
        raise InputError(f"X has shape {frame.shape}; fitting needs rows and at least one column.")
    named = frame if isinstance(X, pd.DataFrame) else np.empty((0, frame.shape[1]))
    with _as_input_error("Pass y as one label for each row of X, such as frame[target]."):
        validate_data(estimator, named, y, skip_check_array=True)
        # scikit-learn would turn nullable booleans and integers into floats, and predict 1.0 for True.
        y = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
        check_consistent_length(frame, y)
    if pd.isna(y).any():
        raise InputError(f"y contains NaN or None in {pd.isna(y).sum():,} rows. Leave the unlabelled rows out.")
    if y.dtype == object:
        y = pd.Series(y, dtype=object).infer_objects().to_numpy()
        if pd.api.types.infer_dtype(y).startswith("mixed"):
            raise InputError("Unknown label type: y mixes types, such as 1 and 'no'. Use one, as in y.astype(str).")
    with _as_input_error("Give two classes; to make them from a measurement, pass y > threshold."):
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


def judged_columns(frame: pd.DataFrame) -> tuple[Column, ...]:
    columns = judge(frame)
    if all(column.kind in ("identifier", "constant") for column in columns):
        warnings.warn(
            f"X holds only identifiers and constants ({listed(frame.columns)}), so every row gets the same answer. "
            "Add other columns; if whole numbers here are measurements, pass them as floats.",
            stacklevel=3,
        )
    return columns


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
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    with _as_input_error("Give random_state as a whole number, or None."):
        source = np.random.RandomState() if random_state is None else check_random_state(random_state)
    return int(source.randint(2**31 - 1))


@contextmanager
def _as_input_error(fix: str) -> Iterator[None]:
    """scikit-learn's own words for the cause, which its users and its checks know, and then the fix."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise InputError(f"{str(error).rstrip('.')}. {fix}") from error


def _as_frame(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        frame = X.rename(columns=str)
        if frame.columns.has_duplicates:
            repeated = frame.columns[frame.columns.duplicated()].unique()
            raise InputError(f"X has more than one column called {listed(repeated)}. Give each its own name.")
        return frame
    if isinstance(X, str | os.PathLike):
        raise InputError(f"X must hold the rows, not name a file. Pass read_table({os.fspath(X)!r}).")
    if type(X) is dict or (isinstance(X, list) and X and isinstance(X[0], Mapping)):
        raise InputError("X must be a DataFrame or an array. Pass pd.DataFrame(rows), or pd.DataFrame([row]) for one.")
    with _as_input_error("Pass a DataFrame, or an array of shape (rows, columns)."):
        cells = check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=0)
    names = [f"column_{position + 1}" for position in range(cells.shape[1])]
    return pd.DataFrame(cells, columns=names).infer_objects()
