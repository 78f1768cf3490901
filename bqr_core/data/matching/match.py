"""What goes into matching one column, and what comes out."""

from dataclasses import dataclass, field, replace

import pandas as pd

from bqr_core.records import Bools, Ints
from bqr_core.words import quoted


@dataclass(frozen=True)
class Writing:
    """What is known of how the new rows are written. None means that their cells have to show it.

    ``alike`` says that they were saved as the training rows were, so that its conventions can be presumed.
    """

    decimal: str | None = None
    date_order: str | None = None
    time_zone: str | None = None
    alike: bool = True


@dataclass(frozen=True, eq=False)
class Doubt:
    """Among a column's ``cells``, as given, those of ``rows`` may be misread.

    ``why`` follows one such cell in its row's warning. ``cause`` is a sentence on them all, and ``fix`` one on what
    settles it in a file. No row is marked where the model is too old to know whether there is anything to doubt.
    """

    column: str
    cells: pd.Series
    rows: Bools
    why: str
    cause: str
    fix: str

    def among(self, positions: slice | Ints) -> "Doubt":
        return replace(self, cells=self.cells.iloc[positions], rows=self.rows[positions])


@dataclass(eq=False)
class Match:
    """One column's ``cells`` as given, and their typed ``values``. ``unseen`` are levels that training never had."""

    column: str
    cells: pd.Series
    values: pd.Series
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    unseen: list[str] = field(default_factory=list)

    def example(self, rows: Bools) -> str:
        """The first of these rows' cells, for a sentence."""
        return quoted(str(self.cells.iloc[int(rows.argmax())]))

    def note(self, text: str) -> None:
        self.notes.append(f"In {quoted(self.column)}, {text}")

    def doubt(self, rows: Bools, why: str, cause: str, fix: str) -> None:
        self.doubts.append(Doubt(self.column, self.cells, rows, why, f"In {quoted(self.column)}, {cause}", fix))
