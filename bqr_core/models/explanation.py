"""SHAP values in the shap library's own type."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from bqr_core.errors import InputError
from bqr_core.models.classifier import BQRClassifier, model_of, warn_of_fallback
from bqr_core.models.estimator_input import matched_rows, named_rows, scoring_rows, seed_from
from bqr_core.models.rivals.attribution import attribute_any
from bqr_core.work import drain

if TYPE_CHECKING:
    import shap


def explain(
    model: BQRClassifier,
    X: Any,
    *,
    background: Any = None,
    method: Literal["auto", "exact", "permutation"] = "auto",
    random_state: Any = None,
) -> "shap.Explanation":
    """SHAP values of ``predict_latent_mean``, by original column.

    Parameters
    ----------
    model : BQRClassifier
        A fitted one. If it was loaded and holds another kind of model, its log-odds are explained.
    X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
        The rows to explain. A table's columns are matched by name, and its cells to how training's were written.
    background : like X, optional
        The rows to compare with. By default, the model's 32 made-up rows.
    method : {"auto", "exact", "permutation"}, default="auto"
        "exact" takes up to 20 columns. "auto" is exact up to 8, and samples permutations for more.
    random_state : int or RandomState, optional
        A seed for the permutations.

    Returns
    -------
    shap.Explanation
        A value for each column of X that the model was fitted on, in X's order. An ignored one, such as a key, gets 0.

    Raises
    ------
    InputError
        If X lacks a column that the model needs, the background is empty, or the method does not fit.

    Warns
    -----
    UserWarning
        If X has unseen levels, or cells that may be misread.
    """
    import shap

    if method not in ("auto", "exact", "permutation"):
        raise InputError(f'method must be "auto", "exact" or "permutation"; got {method!r}.')
    fitted = model_of(model)
    frame = named_rows(model, X, fitted.input_names, fitted.encoder)
    rows = matched_rows(frame, fitted.encoder)
    others = None if background is None else scoring_rows(model, background, fitted.input_names, fitted.encoder)
    seed = seed_from(random_state)
    result = drain(attribute_any(fitted.scorer, rows, background=others, method=method, seed=seed, device=model.device))
    warn_of_fallback(result.device)
    names = [name for name in frame.columns if name in fitted.input_names]
    values = pd.DataFrame(result.values, columns=list(result.columns)).reindex(columns=names, fill_value=0.0)
    return shap.Explanation(
        values.to_numpy(copy=True),
        base_values=pd.Series(result.base, index=values.index).to_numpy(copy=True),
        data=_plain_values(frame[names]),
        feature_names=names,
    )


def _plain_values(frame: pd.DataFrame) -> np.ndarray:
    """shap's plots fail on pd.NA, and colour only what is held as numbers."""
    if all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return frame.to_numpy(dtype=np.float64, na_value=np.nan)
    cells = frame.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = np.nan
    return cells
