"""The columns that place a case, though the model may not read them: its time, its groups and its weight."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import value_text
from bqr_core.data.codes import NumberCode
from bqr_core.data.codes.numbers import as_numbers
from bqr_core.data.columns import Kind, level_key
from bqr_core.data.columns.judging import examine
from bqr_core.data.columns.typed_column import ColumnOptions
from bqr_core.data.matching import match_names
from bqr_core.data.reading import ReadOptions
from bqr_core.models.baseline import Grouping
from bqr_core.models.model import Model
from bqr_core.records import Floats, Ints
from bqr_core.scoring.new_rows import NewRows
from bqr_core.studies.groups.grouping import MISSING, group_rows, protected_groups

MOST_PERIODS, FEWEST_IN_A_PERIOD = 36, 20
GLANCE = 200  # rows that tell whether a column holds dates
_PERIODS = {"h": "%Y-%m-%d %H:00", "D": "%Y-%m-%d", "W": "to %Y-%m-%d", "M": "%Y-%m", "Q": "%Y Q%q", "Y": "%Y"}


@dataclass(frozen=True, eq=False)
class Parts:
    """Each row's place among ``names``: the groups of a column, or periods. A cap is ``promised`` in some groups."""

    column: str
    codes: Ints
    names: tuple[str, ...]
    promised: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Clock:
    """Each row's time as a number. One that has none counts as the latest, so no breach is dated too early."""

    values: pd.Series
    files: Parts | None = None

    @classmethod
    def of_files(cls, files: Parts) -> "Clock":
        """Where no column tells the time, the files' order does."""
        return cls(pd.Series(files.codes, name=files.column, dtype=float), files)

    @property
    def column(self) -> str:
        return str(self.values.name)

    @property
    def times(self) -> Floats:
        return as_numbers(self.values.fillna(self.values.max()))

    def text(self, time: float) -> str:
        if self.files:
            return self.files.names[int(time)]
        return value_text(pd.Timestamp(time, unit="s") if self.values.dtype.kind == "M" else time, 15)

    def periods(self, cases: int) -> Parts:
        """The shortest periods that are few enough to chart, and hold enough of so many cases."""
        if self.files:
            return self.files
        values = self.values.fillna(self.values.max())
        if values.dtype.kind != "M":
            codes, names = group_rows(values, MOST_PERIODS)
            return Parts(self.column, codes, tuple(names))
        most = min(MOST_PERIODS, max(cases // FEWEST_IN_A_PERIOD, 4))
        units = list(_PERIODS)[int((values == values.dt.normalize()).all()) :]
        unit = next((unit for unit in units if values.dt.to_period(unit).nunique() <= most), "Y")
        codes, periods = pd.factorize(values.dt.to_period(unit), sort=True)
        return Parts(self.column, codes, tuple(periods.strftime(_PERIODS[unit])))


@dataclass(frozen=True, eq=False)
class Columns:
    """Any column of a file, typed: the model's as it reads them, and the others as they are judged here."""

    model: Model
    rows: NewRows
    options: ReadOptions

    def get(self, name: str, kind: Kind | None = None) -> pd.Series | None:
        if name in self.rows.typed:
            return self.rows.typed[name]
        source = match_names([name], self.rows.cells).get(name)
        return None if source is None else self._typed(self.rows.cells[source], kind).rename(name)

    def usual_clock(self) -> Clock | None:
        """The date that the model was split by, or an input's that has moved on, or the file's one other date.

        A date of birth has not moved on, and one that is often blank may depend on the outcome.
        """
        split_by = self.model.analysis.choice.split_by
        later = [
            code.column.name
            for code in self.model.encoder.codes
            if isinstance(code, NumberCode) and code.column.kind == "date"
            if np.mean(as_numbers(self.rows.typed[code.column.name]) > code.quantiles[-4]) > 0.4
        ]
        for values in map(self.get, filter(None, (split_by, *later))):
            if values is not None and values.dtype.kind == "M" and values.notna().any():
                return Clock(values)
        glanced = (self._typed(self.rows.cells[name].head(GLANCE)) for name in self.rows.unused)
        dates = [self._typed(self.rows.cells[each.name], "date") for each in glanced if each.dtype.kind == "M"]
        filled = [values for values in dates if values.notna().mean() > 0.98]
        return Clock(filled[0]) if len(filled) == 1 else None

    def groups(self, name: str) -> Parts | None:
        """Those that a cap was promised in, if any was."""
        kept = [one for one in (self.model.baseline.groupings if self.model.baseline else ()) if one.column == name]
        if (values := self.get(name, kept[0].kind if kept else None)) is None:
            return None
        codes, names = _as_grouped(values, kept[0]) if kept else protected_groups(values)
        return Parts(name, codes % (len(names) + 1), (*names, MISSING), kept[0].promised if kept else ())

    def _typed(self, cells: pd.Series, kind: Kind | None = None) -> pd.Series:
        told = self.options
        options = ColumnOptions(kind, told.decimal, told.date_order, told.missing, told.not_missing)
        return pd.Series(examine(str(cells.name), cells, options).values, name=cells.name)


def _as_grouped(values: pd.Series, grouping: Grouping) -> tuple[Ints, list[str]]:
    names = list(grouping.names)
    if grouping.kind != "categorical":
        return np.where(values.isna(), -1, np.searchsorted(grouping.tops[:-1], as_numbers(values))), names
    places = {level_key(name): place for place, name in enumerate(names)}
    names += ["(new values)"] * (not grouping.pooled)
    codes, levels = pd.factorize(values)
    return np.array([*(places.get(level_key(level), len(names) - 1) for level in levels), -1])[codes], names
