"""What the scikit-learn estimators accept: raw pandas, polars or pyarrow tables, or arrays, and any two labels."""

import inspect
import os
import traceback
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from bqr_core.data.columns import Column, judge
from bqr_core.data.columns.habits import with_zones
from bqr_core.data.encoding import Encoder
from bqr_core.data.matching import Writing, match_names, match_rows
from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats
from bqr_core.words import counted, listed, quoted

MOST_WARNED_OF = 3  # columns


def training_rows(estimator: BaseEstimator, X: Any, y: Any) -> tuple[pd.DataFrame, Bools, np.ndarray]:
    """X as a table, y as yes/no, and the sorted classes. Notes X's columns on the estimator, as scikit-learn does."""
    frame, has_names = _as_frame(X)
    if 0 in frame.shape:
        raise InputError(f"X has shape {frame.shape}; fitting needs rows and at least one column.")
    named = frame if has_names else np.empty((0, frame.shape[1]))
    with _as_input_error("Pass y as one label for each row of X, such as frame[target]."):
        validate_data(estimator, named, y, skip_check_array=True)
        # scikit-learn would turn nullable booleans and integers into floats, and predict 1.0 for True.
        y = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else _unmasked(y), warn=True)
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


def weighted_rows(frame: pd.DataFrame, labels: Bools, sample_weight: Any) -> tuple[pd.DataFrame, Bools, Floats | None]:
    """The rows that weigh anything, with their labels and weights."""
    if sample_weight is None:
        return frame, labels, None
    with _as_input_error("Pass sample_weight as one number for each row of X."):
        weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != labels.shape:
        raise InputError(f"sample_weight has shape {weights.shape}. Pass one number for each of {len(frame):,} rows.")
    if (weights < 0).any():
        raise InputError(f"sample_weight is negative in {counted(int((weights < 0).sum()), 'row')}. Give 0 or more.")
    kept = weights > 0
    if len(np.unique(labels[kept])) < 2:
        raise InputError("sample_weight is zero for all rows of a class. Give some weight to both classes.")
    return frame[kept], labels[kept], weights[kept]


def judged_columns(frame: pd.DataFrame) -> tuple[Column, ...]:
    columns = judge(frame)
    if all(column.kind in ("identifier", "constant") for column in columns):
        warnings.warn(
            f"X holds only identifiers and constants ({listed(frame.columns)}), so every row gets the same answer. "
            "Add other columns; if whole numbers here are measurements, pass them as floats.",
            stacklevel=3,
        )
    return columns


def scoring_rows(estimator: BaseEstimator, X: Any, names: Sequence[str], encoder: Encoder) -> pd.DataFrame:
    """The model's columns of X, typed. Warns of what a scored file would ask about."""
    return matched_rows(named_rows(estimator, X, names, encoder), encoder)


def matched_rows(frame: pd.DataFrame, encoder: Encoder) -> pd.DataFrame:
    matched = match_rows(encoder.codes, frame, Writing())
    if doubts := matched.doubts:
        causes = " ".join(doubt.cause for doubt in doubts[:MOST_WARNED_OF])
        columns = listed(dict.fromkeys(doubt.column for doubt in doubts))
        warn_caller(f"{causes} Pass {columns} as numbers or dates, in the form that training had.")
    if unseen := matched.unseen:
        found = [f"{listed(levels, most=4)} in {quoted(name)}" for name, levels in unseen.items()]
        more = f"; and more in {counted(len(found) - MOST_WARNED_OF, 'column')}" * (len(found) > MOST_WARNED_OF)
        warn_caller(
            f"X has levels that were not seen in training: {'; '.join(found[:MOST_WARNED_OF])}{more}. "
            "The model knows nothing of them. Spell them as in training, or review those rows."
        )
    return matched.typed


def warn_caller(text: str) -> None:
    """At the user's own line, however many of the estimator's methods lie between."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe()))
    warnings.warn(text, stacklevel=1 + len(list(takewhile(lambda name: name.startswith("bqr_core."), modules))))


def named_rows(estimator: BaseEstimator, X: Any, names: Sequence[str], encoder: Encoder) -> pd.DataFrame:
    """X under the model's ``names``: by name if both it and the training rows had names, and else by position."""
    frame, has_names = _as_frame(X)
    if has_names and hasattr(estimator, "feature_names_in_"):
        sources = match_names(names, frame.columns)
        encoder.require(sources)
        return frame.rename(columns={source: name for name, source in sources.items()})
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


def _as_frame(X: Any) -> tuple[pd.DataFrame, bool]:
    """X as a table, and whether it came with names."""
    if not isinstance(X, pd.DataFrame | np.ndarray | list):
        X = _from_another_library(X)
    if isinstance(X, pd.DataFrame):
        frame = X.rename(columns=str)
        if frame.columns.has_duplicates:
            repeated = frame.columns[frame.columns.duplicated()].unique()
            raise InputError(f"X has more than one column called {listed(repeated)}. Give each its own name.")
        return with_zones(frame, X.attrs.get("bqr_zones", {})), True  # as read_table notes them
    if isinstance(X, str | os.PathLike):
        raise InputError(f"X must hold the rows, not name a file. Pass read_table({os.fspath(X)!r}).")
    if type(X) is dict or (isinstance(X, list) and X and isinstance(X[0], Mapping)):
        raise InputError("X must be a DataFrame or an array. Pass pd.DataFrame(rows), or pd.DataFrame([row]) for one.")
    with _as_input_error("Pass a DataFrame, or an array of shape (rows, columns)."):
        cells = check_array(_unmasked(X), dtype=None, ensure_all_finite=False, ensure_min_samples=0)
    names = [f"column_{position + 1}" for position in range(cells.shape[1])]
    return pd.DataFrame(cells, columns=names).infer_objects(), False


def _from_another_library(X: Any) -> Any:
    """A polars, pyarrow or other table as a pandas one, and anything else as it is."""
    table = nw.from_native(pa.table(X) if isinstance(X, pa.RecordBatch) else X, pass_through=True)
    if isinstance(table, nw.LazyFrame):
        raise InputError("X is a query that has not been run. Pass its rows, such as X.collect().")
    return table.to_pandas() if isinstance(table, nw.DataFrame) else X


def _unmasked(cells: Any) -> Any:
    """What lies under a mask is no value."""
    if not np.ma.is_masked(cells):
        return cells
    return cells.astype(float if cells.dtype.kind in "iuf" else object).filled(np.nan)
