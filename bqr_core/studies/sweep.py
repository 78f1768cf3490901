"""What happens to the prediction as one column moves and the others stay put? The BQR paper's Figure 3."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import cell_text
from bqr_core.data.codes import Code
from bqr_core.models.model import Model
from bqr_core.records import Bools
from bqr_core.stats.heads import Prediction, with_heads
from bqr_core.stats.log_odds import Scores
from bqr_core.words import chance, counted, quoted

POINTS = 241
MOST_CATEGORIES = 15
NEARLY_CERTAIN = 0.99
_STEADY = 0.8  # a curve has a direction if its net change is this share of all its ups and downs


@dataclass(frozen=True, eq=False)
class Sweep:
    """A prediction for each of ``values``. ``discrete`` values stand side by side; others lie along an axis.

    With no ``column``, the predictions are those of real rows, and the values their ranks from 0 to 100.
    """

    column: str | None
    values: pd.Series
    discrete: bool
    prediction: Scores
    class_names: tuple[str, str]
    own_value: object = None

    @property
    def heads(self) -> Prediction:
        return with_heads(self.prediction)

    @property
    def uncertain(self) -> Bools:
        """The region of uncertainty: the lowest quantile says no and the highest yes."""
        return (self.heads.quantiles[:, 0] <= 0) & (self.heads.quantiles[:, -1] > 0)

    @property
    def silent(self) -> Bools:
        """Where nearly all labels are the same, they cannot tell how far from zero the latent lies."""
        return self.prediction.confidence > NEARLY_CERTAIN - 0.5

    @property
    def verdict(self) -> str:
        p, yes = self.prediction.probability, quoted(self.class_names[1])
        low, high = int(p.argmin()), int(p.argmax())
        if self.column is None:
            reach = f"From row to row, the chance of {yes} runs from {chance(p[low])} to {chance(p[high])}."
        elif chance(p[low]) == chance(p[high]):
            reach = f"The chance of {yes} stays at {chance(p[low])} at every value of {quoted(self.column)} drawn."
        elif self.discrete:
            reach = (
                f"The chance of {yes} runs from {chance(p[low])} when {quoted(self.column)} is {self._text(low)} "
                f"to {chance(p[high])} when it is {self._text(high)}."
            )
        elif abs(p[-1] - p[0]) >= _STEADY * np.abs(np.diff(p)).sum():
            start, end = sorted((low, high))
            reach = (
                f"The chance of {yes} {'rises' if low < high else 'falls'} from {chance(p[start])} to {chance(p[end])} "
                f"as {quoted(self.column)} goes from {self._text(start)} to {self._text(end)}."
            )
        else:
            reach = (
                f"The chance of {yes} moves up and down between {chance(p[low])} and {chance(p[high])} "
                f"along {quoted(self.column)}."
            )
        has_band = isinstance(self.prediction, Prediction) and len(self.prediction.levels) > 1
        return f"{reach} {self._where_unsure()}" if has_band else reach

    def _where_unsure(self) -> str:
        unsure, positive = self.uncertain, self.prediction.positive
        if self.column and not self.discrete and not unsure.any() and positive.any() != positive.all():
            return "The model turns from one answer to the other too sharply for its doubt to show."
        if unsure.all() or not unsure.any():
            return f"The model is {'unsure' if unsure.all() else 'fairly sure'} throughout."
        if self.column is None:
            return f"The model is unsure of {unsure.mean():.0%} of the rows drawn."
        if self.discrete:
            return f"The model is unsure at {unsure.sum()} of {counted(len(unsure), 'value')}."
        starts, ends = np.flatnonzero(np.diff(unsure, prepend=False, append=False)).reshape(-1, 2).T
        if len(starts) == 1:
            return f"The model is unsure from {self._text(starts[0])} to {self._text(ends[0] - 1)}."
        return f"The model is unsure on {len(starts)} stretches, together {unsure.mean():.0%} of the range."

    @property
    def rounded_values(self) -> pd.Series:
        """A grid's values with only the digits that its range calls for."""
        if self.discrete:
            return self.values
        if self.values.dtype.kind == "M":
            return self.values.dt.round("s")
        return self.values.round(2 - int(np.floor(np.log10(np.ptp(self.values.to_numpy())))))

    def _text(self, place: int) -> str:
        return cell_text(self.rounded_values.iloc[place])


def sweep(model: Model, base_row: pd.DataFrame, column: str, values: pd.Series | None = None) -> Sweep:
    """Predict copies of ``base_row`` (one row) in which ``column`` takes each of ``values``.

    By default those are the row's own value, and what the model saw in training.
    """
    row = model.needs.typed(base_row)
    own = own_cell(row, column)
    values = sweep_values(model.needs[column], own) if values is None else values.reset_index(drop=True)
    prediction = model.predict(varied(row, {column: values}))
    return Sweep(column, values, are_discrete(values), prediction, model.class_names, own)


def own_cell(row: pd.DataFrame, column: str) -> object:
    """None for a gap."""
    cell = row[column].iloc[0]
    return None if pd.isna(cell) else cell


def are_discrete(values: pd.Series) -> bool:
    """Categories, or so few numbers that each gets a place of its own. The row's own value may be one more."""
    return len(values) <= MOST_CATEGORIES + 1 or values.dtype.kind not in "fM"


def varied(row: pd.DataFrame, columns: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Copies of one row, in which each of these columns takes its values in turn."""
    copies = row.iloc[np.zeros(max(map(len, columns.values())), dtype=int)].reset_index(drop=True)
    for name, values in columns.items():
        copies[name] = values.array
    return copies


def sweep_values(code: Code, own_value: object = None, points: int = POINTS) -> pd.Series:
    """Values that span a column: the commonest levels, all of a few whole numbers, or an even grid."""
    return code.span([] if own_value is None else [own_value], points, MOST_CATEGORIES)
