"""Where would this case be answered no, reviewed or answered yes, as two of its columns move?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.models.model import Model
from bqr_core.records import Floats, Ints
from bqr_core.scoring.answers import decide_rows
from bqr_core.scoring.sentences import decision_names
from bqr_core.stats.policies.policy import NO, REVIEW, YES
from bqr_core.studies.sweep import are_discrete, own_cell, sweep_values, varied
from bqr_core.words import quoted

POINTS = 45


@dataclass(frozen=True, eq=False)
class Axis:
    """``own_place`` is where among ``values`` the case itself lies; None if it has no value."""

    column: str
    values: pd.Series
    discrete: bool
    own_value: object
    own_place: int | None


@dataclass(frozen=True, eq=False)
class DecisionMap:
    """``decisions`` and ``probability`` are (values of y, values of x). ``centres`` is a cell deep in each region."""

    x: Axis
    y: Axis
    decisions: Ints
    probability: Floats
    centres: dict[int, tuple[int, int]]
    class_names: tuple[str, str]
    verdict: str


def decision_map(model: Model, row: pd.DataFrame, across: str, up: str) -> DecisionMap:
    x, y = _axis(model, row, across), _axis(model, row, up)
    y_places, x_places = np.indices((len(y.values), len(x.values)))
    rows = varied(row, {across: x.values.iloc[x_places.ravel()], up: y.values.iloc[y_places.ravel()]})
    decided = decide_rows(model, rows)
    decisions = decided.decisions.reshape(x_places.shape)
    probability = decided.prediction.probability.reshape(x_places.shape)
    shares = {kind: float(np.mean(decisions == kind)) for kind in (NO, REVIEW, YES) if (decisions == kind).any()}
    centres = {kind: _deepest(decisions == kind) for kind in shares}
    names, pair = decision_names(model), f"{quoted(across)} and {quoted(up)}"
    verdict = (
        f"All over this map of {pair}, the answer is {names[next(iter(shares))]}."
        if len(shares) == 1
        else f"Over this map of {pair}, the answer is "
        + ", ".join(f"{names[kind]} on {np.clip(share, 0.01, 0.99):.0%}" for kind, share in shares.items())
        + "."
    )
    return DecisionMap(x, y, decisions, probability, centres, model.class_names, verdict)


def _axis(model: Model, row: pd.DataFrame, column: str) -> Axis:
    own = own_cell(row, column)
    values = sweep_values(model.needs[column], own, POINTS)
    ordered = values.dtype.kind in "fM"
    place = None if own is None else int((values - own).abs().argmin() if ordered else (values == own).argmax())
    return Axis(column, values, are_discrete(values), own, place)


def _deepest(region: np.ndarray) -> tuple[int, int]:
    """Peel the region until nothing would be left, and take the middle cell of what is."""
    while True:
        edged = np.pad(region, 1)
        inner = region & edged[:-2, 1:-1] & edged[2:, 1:-1] & edged[1:-1, :-2] & edged[1:-1, 2:]
        if not inner.any():
            cells = np.argwhere(region)
            return tuple(cells[len(cells) // 2].tolist())
        region = inner
