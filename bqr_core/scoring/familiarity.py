"""Which rows hold something that training never saw? δ cannot tell, so they are found apart and go to review."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts, cell_text, cell_texts
from bqr_core.data.codes import Code
from bqr_core.data.matching import Doubt
from bqr_core.models.model import Model
from bqr_core.records import Bools
from bqr_core.stats.policies.policy import usable

WARNINGS_PER_ROW = 3
NO_AMOUNT = "and an amount at stake must be 0 or more"
_CARRIED = "doubts"


@dataclass(frozen=True, eq=False)
class Finding:
    """The rows whose cell in one column is unfamiliar, and those cells. ``doubt`` says why they may be misread."""

    code: Code
    rows: Bools
    values: pd.Series
    doubt: str = ""

    def sentences(self) -> Texts:
        code = self.code
        why = cell_texts(self.values) + ", " + (self.doubt or code.why_unfamiliar(self.values))
        gap = f"missing or unreadable, {NO_AMOUNT if self.doubt == NO_AMOUNT else 'which it never was in training'}"
        return np.add(f"{code.column.name} is ", np.where(self.values.isna(), gap, why), dtype=object)


@dataclass(frozen=True, eq=False)
class Unfamiliar:
    """``mask`` marks the unfamiliar rows, and ``findings`` has the columns that make some row so."""

    mask: Bools
    findings: tuple[Finding, ...]

    @cached_property
    def warnings(self) -> Texts:
        """A sentence for each unfamiliar row, and "" for the others."""
        warnings, found = np.full(len(self.mask), "", dtype=object), np.zeros(len(self.mask), dtype=int)
        for finding in self.findings:
            rows = np.flatnonzero(finding.rows)
            room = found[rows] < WARNINGS_PER_ROW
            warnings[rows[room]] += np.where(found[rows[room]] > 0, "; ", "").astype(object) + finding.sentences()[room]
            found[rows] += 1
        crowded = found > WARNINGS_PER_ROW
        warnings[crowded] += np.array([f"; and {n - WARNINGS_PER_ROW} more" for n in found[crowded]], dtype=object)
        return warnings


def unfamiliar(model: Model, frame: pd.DataFrame, doubts: Sequence[Doubt] = ()) -> Unfamiliar:
    """A number far outside the training range or newly negative, an unseen level, a gap where none was, or no amount.

    Typed values no longer show which cells may be misread: ``doubts`` do, and so do those that ``frame`` carries.
    """
    typed = model.needs.typed(frame)
    by_column: dict[str, list[Doubt]] = {}
    for doubt in (*doubts, *_carried(frame, typed)):
        by_column.setdefault(doubt.column, []).append(doubt)
    mask, findings = np.zeros(len(typed), dtype=bool), []
    for code in model.needs.codes:
        values, told = typed[code.column.name], np.zeros(len(typed), dtype=bool)
        suspects = [(doubt.rows, doubt.cells, doubt.why) for doubt in by_column.get(code.column.name, ())]
        if model.amount and model.amount.column.name == code.column.name:
            suspects.append((~usable(values.to_numpy(float)), values, NO_AMOUNT))
        if code is not model.amount:  # an amount that is no input may be of any size
            suspects.append((code.unfamiliar(values), values, ""))
        for rows, cells, why in suspects:
            if (new := rows & ~told).any():
                findings.append(Finding(code, new, cells[new], why))
                told |= new
        mask |= told
    return Unfamiliar(mask, tuple(findings))


def carrying(row: pd.DataFrame, doubts: Sequence[Doubt]) -> pd.DataFrame:
    """One typed row that takes its doubts along into every copy. Each holds until its cell gets another value."""
    own = {
        doubt.column: (cell_text(row[doubt.column].iloc[0]), str(doubt.cells.iloc[0]), doubt.why)
        for doubt in doubts
        if doubt.rows[0]
    }
    row = row.copy(deep=False)
    row.attrs = {_CARRIED: row.attrs.get(_CARRIED, {}) | own}
    return row


def _carried(frame: pd.DataFrame, typed: pd.DataFrame) -> Iterator[Doubt]:
    for name, (value, cell, why) in frame.attrs.get(_CARRIED, {}).items():
        yield Doubt(name, pd.Series(cell, index=typed.index), cell_texts(typed[name]) == value, why, "", "")
