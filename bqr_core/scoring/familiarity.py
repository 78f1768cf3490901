"""Which rows hold something that training never saw? δ cannot tell, so they are found apart and go to review."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts, cell_text, cell_texts
from bqr_core.data.codes import CYCLES, Code, LevelCode, NumberCode, as_numbers
from bqr_core.data.columns import level_key
from bqr_core.models.model import Model
from bqr_core.records import Bools

# A number is far outside when it passes an end of the training range by more than this share of that range.
MARGIN = 0.25
WARNINGS_PER_ROW = 3


@dataclass(frozen=True, eq=False)
class Finding:
    """The rows whose cell in one column is unfamiliar, and those cells."""

    code: NumberCode | LevelCode
    rows: Bools
    values: pd.Series

    def sentences(self) -> Texts:
        texts, code = cell_texts(self.values), self.code
        if isinstance(code, LevelCode):
            why = ", a level not seen in training"
        elif code.missing_share == 1:
            why = ", and was always missing in training"
        else:
            low, high = map(cell_text, code.as_values(np.array([code.low, code.high])))
            why = f", far outside the training range of {low} to {high}"
        gap = "missing or unreadable, which it never was in training"
        return np.add(f"{code.column.name} is ", np.where(self.values.isna(), gap, texts + why), dtype=object)


@dataclass(frozen=True, eq=False)
class Unfamiliar:
    """``mask`` marks the unfamiliar rows, and ``findings`` has an entry for each column that makes some row so."""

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


def unfamiliar(model: Model, frame: pd.DataFrame) -> Unfamiliar:
    """For raw or typed rows: a number far outside the training range, an unseen level, or a gap where none was."""
    typed = model.encoder.typed(frame)
    mask, findings = np.zeros(len(typed), dtype=bool), []
    for code in model.encoder.codes:
        if isinstance(code, NumberCode | LevelCode) and (rows := strange_cells(code, typed[code.column.name])).any():
            findings.append(Finding(code, rows, typed[code.column.name][rows]))
            mask |= rows
    return Unfamiliar(mask, tuple(findings))


def strange_cells(code: Code, values: pd.Series) -> Bools:
    """Which typed cells of one column are unfamiliar. Free text never is."""
    if isinstance(code, LevelCode):
        unseen = [level_key(level) not in code.positions for level in values.cat.categories]
        return np.array([*unseen, code.missing_share == 0])[values.cat.codes.to_numpy()]
    if not isinstance(code, NumberCode):
        return np.zeros(len(values), dtype=bool)
    numbers = as_numbers(values)
    low, high = _familiar_range(code)
    return np.where(np.isnan(numbers), code.missing_share == 0, (numbers < low) | (numbers > high))


def _familiar_range(code: NumberCode) -> tuple[float, float]:
    if code.missing_share == 1:
        return np.inf, -np.inf
    margin = MARGIN * code.high - MARGIN * code.low
    if code.column.kind == "date":  # new rows are nearly always later, and a short period has no meaningful margin
        return code.low - max(margin, CYCLES["year"]), np.inf
    return code.low - margin, code.high + margin
