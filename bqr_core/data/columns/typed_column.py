"""What goes into judging a column, and what comes out."""

from dataclasses import dataclass, field
from typing import Any

from bqr_core.data.columns.column import Column, Kind, Question
from bqr_core.data.columns.spellings import Spellings, is_blank
from bqr_core.records import Bools
from bqr_core.words import counted, listed


@dataclass(frozen=True)
class ColumnOptions:
    """What the user, or the rest of the file, says about a column."""

    kind: Kind | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    continental: bool = False  # the file looks European, which guides a guess but settles nothing
    likely_decimal: str | None = None
    settled: bool = False  # the user cannot give it another kind


@dataclass(eq=False)
class TypedColumn:
    column: Column
    values: Any
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    proven: dict[str, str] = field(default_factory=dict)  # the decimal mark or date order that the cells prove
    guessed: str | None = None  # or which of the two had to be guessed

    def note_missing(self, count: int, what: str, examples: list[str] | None = None) -> None:
        if count:
            shown = f" ({listed(examples, most=3)})" if examples else ""
            cells, verb = counted(count, f"{what} cell".strip()), "is" if count == 1 else "are"
            self.notes.append(f"{cells} in {self.column.name}{shown} {verb} treated as missing.")

    def note_gaps(self, spellings: Spellings, gaps: Bools, unreadable: Bools | None = None) -> None:
        blank = is_blank(spellings.texts)
        self.note_missing(spellings.rows(blank), "blank")
        self.note_missing(spellings.rows(gaps & ~blank), "", spellings.examples(gaps & ~blank))
        if unreadable is not None:
            self.note_missing(spellings.rows(unreadable), "unreadable", spellings.examples(unreadable))

    def ask(self, text: str, option: str, *choices: str) -> None:
        self.questions.append(Question(text, option, choices, self.column.name))
