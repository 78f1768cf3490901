"""From a file to a typed table."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import cast

import pandas as pd

from bqr_core.data.columns import Column, Kind, Question
from bqr_core.data.columns.gaps import likely_sentinel, present
from bqr_core.data.columns.judging import examine_all
from bqr_core.data.columns.verdict import Advice, Verdict
from bqr_core.data.names import find_column
from bqr_core.data.paths import as_path
from bqr_core.data.reading.formats import read_cells
from bqr_core.data.reading.journal import Journal
from bqr_core.data.reading.limits import Limits
from bqr_core.data.reading.options import ReadOptions
from bqr_core.errors import InputError
from bqr_core.words import counted, listed

_DETECT = ReadOptions()


@dataclass(frozen=True, eq=False)
class Table:
    """``notes`` tell what was repaired, and ``questions`` what had to be guessed. ``options`` are as detected."""

    frame: pd.DataFrame
    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    questions: tuple[Question, ...]
    options: ReadOptions
    sheets: tuple[str, ...]

    @property
    def remarks(self) -> tuple[str, ...]:
        """Everything that the user should be told, doubts first."""
        return (*(question.text for question in self.questions), *self.notes)


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    kinds: Mapping[str, str] | None = None,
    missing: Iterable[object] | None = None,
    missing_in: Mapping[str, Iterable[object]] | None = None,
    not_missing: Iterable[str] | None = None,
) -> pd.DataFrame:
    """A delimited text, Excel, OpenDocument, Parquet, JSON or ARFF file, cleaned and typed.

    Columns are float64, datetime64, category or str. ``frame.attrs["notes"]`` lists the repairs. Where the file can
    be read in two ways a warning says so, and a keyword settles it; docs/files.md gives their values.
    Raises ``InputError`` if the file holds no table or is over a limit.
    """
    options = ReadOptions(
        sheet=sheet,
        header_row=header_row,
        separator=separator,
        encoding=encoding,
        decimal=decimal,
        date_order=date_order,
        kinds=_pairs("kinds", kinds),
        missing=_texts(missing),
        missing_in=_pairs("missing_in", missing_in),
        not_missing=_texts(not_missing),
    )
    table = load_table(read_file(path), options)
    for question in table.questions:
        if question.option != "missing_in":
            warnings.warn(question.text, stacklevel=2)
    table.frame.attrs["notes"] = table.remarks
    return table.frame


def _texts(given: object) -> tuple[str, ...]:
    """One value, or several."""
    if given is None:
        return ()
    return tuple(map(str, given)) if isinstance(given, Iterable) and not isinstance(given, str) else (str(given),)


def _pairs(keyword: str, given: object) -> tuple[tuple[str, str], ...]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"{keyword} must be a dict that pairs columns with values; got {given!r}.")
    return tuple((str(column), text) for column, values in (given or {}).items() for text in _texts(values))


def read_file(path: str | os.PathLike[str]) -> bytes:
    limits = Limits.from_environment()
    try:
        with as_path(path).open("rb") as file:
            limits.check_size(size := os.fstat(file.fileno()).st_size)
            return file.read() if size else file.read(limits.size + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"Cannot open {os.fspath(path)!r}: {error.strerror}. Check the path.") from error


def load_table(content: bytes, options: ReadOptions = _DETECT) -> Table:
    journal = Journal(options, Limits.from_environment())
    cells = read_cells(content, journal)
    verdicts = examine_all(cells, _advice(list(cells), journal))
    for verdict in verdicts:
        _point_out_sentinel(verdict)
        journal.notes += verdict.notes
        journal.questions += verdict.questions
    columns = tuple(verdict.column for verdict in verdicts)
    _note_unused(columns, journal)
    frame = pd.DataFrame({verdict.column.name: verdict.values for verdict in verdicts}, copy=False)
    notes, questions = tuple(journal.notes), tuple(journal.questions)
    return Table(frame, columns, notes, questions, _resolved(columns, journal), journal.sheets)


def _advice(names: list[str], journal: Journal) -> dict[str, Advice]:
    options = journal.options
    kinds = journal.declared_kinds | {find_column(name, names): kind for name, kind in options.kinds}
    missing_in = [(find_column(name, names), value) for name, value in options.missing_in]
    return {
        name: Advice(
            kind=cast(Kind | None, kinds.get(name)),
            decimal=options.decimal or journal.detected.get("decimal"),
            date_order=options.date_order,
            missing=(*options.missing, *(value for column, value in missing_in if column == name)),
            not_missing=options.not_missing,
            continental=journal.detected.get("separator") == ";",
        )
        for name in names
    }


def _point_out_sentinel(verdict: Verdict) -> None:
    if verdict.column.kind == "numeric":
        numbers = present(verdict.values)
        if len(numbers) and (value := likely_sentinel(numbers)) is not None:
            rows = counted(int((numbers == value).sum()), "row")
            text = f"{value:.15g} in {verdict.column.name} ({rows}) stands apart, and may be a code for no value."
            verdict.ask(f"{text} It is kept as a number unless you declare it missing.", "missing_in", f"{value:.15g}")


def _note_unused(columns: tuple[Column, ...], journal: Journal) -> None:
    for kind, what in (("identifier", "Identifiers"), ("constant", "Columns that never vary")):
        if names := [column.name for column in columns if column.kind == kind]:
            journal.notes.append(f"{what} are left out of the model and kept in the output: {listed(names, most=10)}.")


def _resolved(columns: tuple[Column, ...], journal: Journal) -> ReadOptions:
    """The decimal mark and the date order are filled in where all columns agree."""
    found = dict(journal.detected)
    for option, kind in (("decimal", "numeric"), ("date_order", "date")):
        values = {getattr(column, option) for column in columns if column.kind == kind}
        found[option] = getattr(journal.options, option) or (values.pop() if len(values) == 1 else None)
    return replace(journal.options, **found)
