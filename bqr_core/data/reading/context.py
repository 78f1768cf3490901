"""What one reading of a file was told, and what it has to tell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bqr_core.data.columns.column import Question
from bqr_core.data.columns.typed_column import ColumnOptions
from bqr_core.data.reading.limits import Limits
from bqr_core.data.reading.options import ReadOptions
from bqr_core.records import Ints

_TWO_FORMS = re.compile(r"(\w+)\|(\w+)")


@dataclass
class ReadContext:
    options: ReadOptions
    limits: Limits
    scoring: bool = False  # every case must come back, even one that is blank or out of line
    row_warnings: dict[int, str] = field(default_factory=dict)  # for such cases, by their place in the table
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    detected: dict[str, Any] = field(default_factory=dict)  # by the name of the option
    declared: dict[str, ColumnOptions] = field(default_factory=dict)  # what the file itself says of a column
    sheets: tuple[str, ...] = ()

    def ask(self, text: str, option: str, *choices: object, column: str | None = None) -> None:
        self.questions.append(Question(text, option, tuple(dict.fromkeys(map(str, choices))), column))

    def note_rows(self, rows: Sequence[int] | Ints, what: str) -> None:
        """``rows`` count from 0, and are shown from 1. In ``what``, "is|are" is said of one row and of several."""
        if len(rows):
            shown = ", ".join(str(row + 1) for row in rows[:5]) + ", …" * (len(rows) > 5)
            subject, form = (f"Row {shown}", r"\1") if len(rows) == 1 else (f"{len(rows):,} rows ({shown})", r"\2")
            self.notes.append(f"{subject} {_TWO_FORMS.sub(form, what)}.")
