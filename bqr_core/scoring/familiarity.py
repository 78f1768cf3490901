"""Which rows hold something that training never saw? δ cannot tell, so they are found apart and go to review."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts, cell_texts
from bqr_core.data.codes import Code
from bqr_core.models.model import Model
from bqr_core.records import Bools

WARNINGS_PER_ROW = 3


@dataclass(frozen=True, eq=False)
class Finding:
    """The rows whose cell in one column is unfamiliar, and those cells."""

    code: Code
    rows: Bools
    values: pd.Series

    def sentences(self) -> Texts:
        code = self.code
        why = cell_texts(self.values) + ", " + code.why_unfamiliar(self.values)
        gap = "missing or unreadable, which it never was in training"
        return np.add(f"{code.column.name} is ", np.where(self.values.isna(), gap, why), dtype=object)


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
        if (rows := code.unfamiliar(typed[code.column.name])).any():
            findings.append(Finding(code, rows, typed[code.column.name][rows]))
            mask |= rows
    return Unfamiliar(mask, tuple(findings))
