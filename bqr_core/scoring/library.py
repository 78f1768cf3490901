"""``score_rows``: what ``bqr predict`` adds to a file, for rows in memory."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from bqr_core.data.matching import Writing, match_rows
from bqr_core.errors import InputError
from bqr_core.models.boosting.pilboost import PILBoostClassifier
from bqr_core.models.boosting.scorer import model_of_boosted
from bqr_core.models.classifier import BQRClassifier, model_of
from bqr_core.models.estimator_input import named_rows, warn_caller
from bqr_core.models.model import Model
from bqr_core.scoring.answers import answer_batch, batches
from bqr_core.scoring.cautions import doubts_about, unlikely_answers
from bqr_core.scoring.sentences import leak_warning
from bqr_core.work import drain

_FIX = "Pass the column as numbers or dates, or else in the form that training had."  # a table in memory has no flags


def score_rows(model: BQRClassifier | PILBoostClassifier, X: Any, *, reasons: bool = True) -> pd.DataFrame:
    """Each row's answer under the model's policy, with its reasons and any warning, as ``bqr predict`` gives them.

    Parameters
    ----------
    model : BQRClassifier or PILBoostClassifier
        A fitted one, or any from ``load_model``. With no policy, each familiar row gets the likelier class.
    X : DataFrame, polars or pyarrow table, or array of shape (rows, columns)
        New rows. A table's columns are matched by name, and its cells to how training's were written.
    reasons : bool, default=True
        False leaves the reasons blank, which is quicker.

    Returns
    -------
    pandas.DataFrame
        The ``bqr_`` columns alone, in X's order and with its index. ``bqr_prediction`` is the class's name, as text.

    Raises
    ------
    InputError
        If the model is of another kind or not fitted, or X lacks a column that it needs.

    Warns
    -----
    UserWarning
        Of drift, unfamiliar values, cells that may be misread, a possible leak, and answers that are the less likely.
    """
    fitted = _fitted(model)
    names = tuple(dict.fromkeys([*fitted.input_names, *fitted.needs.names]))
    cells = named_rows(model, X, names, fitted.needs)
    matched = match_rows(fitted.needs.codes, cells.reset_index(drop=True), Writing())
    typed, doubts = matched.typed, [replace(doubt, fix=_FIX) for doubt in matched.doubts]
    tables, decisions = [], []
    for batch in batches(fitted, typed):
        answers = drain(answer_batch(fitted, typed, doubts, batch, with_reasons=reasons))
        tables.append(answers.as_columns())
        decisions.append(answers.decisions)
    table = pd.concat(tables).set_axis(cells.index)
    if len(table):
        unlikely = unlikely_answers(fitted, table["bqr_probability"].to_numpy(), np.concatenate(decisions))
        for text in (*leak_warning(fitted.leaks), *doubts_about(fitted, typed, doubts)[1], *unlikely):
            warn_caller(text)
    return table


def _fitted(model: object) -> Model:
    kind = type(model).__name__
    if not isinstance(model, BQRClassifier | PILBoostClassifier):
        raise InputError(f"Pass a fitted BQRClassifier or PILBoostClassifier, or load_model(path); got a {kind}.")
    try:
        return model_of(model) if isinstance(model, BQRClassifier) else model_of_boosted(model)
    except NotFittedError as error:
        raise InputError(f"This {kind} is not fitted yet. Call fit, then score rows.") from error
