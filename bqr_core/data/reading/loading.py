"""From a file to a typed table."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from bqr_core.data.columns import Column, Kind, Question
from bqr_core.data.columns.converting import unreadable
from bqr_core.data.columns.gaps import likely_sentinel, present
from bqr_core.data.columns.judging import examine_all
from bqr_core.data.columns.typed_column import ColumnOptions, TypedColumn
from bqr_core.data.names import find_column
from bqr_core.data.paths import as_path
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.formats import find_cells
from bqr_core.data.reading.limits import Limits
from bqr_core.data.reading.options import ReadOptions
from bqr_core.errors import InputError
from bqr_core.words import counted, listed, quoted

_DETECT = ReadOptions()


@dataclass(frozen=True, eq=False)
class RawTable:
    """A file's cells as it gives them. ``notes`` tell what was repaired, and ``questions`` what had to be guessed.

    ``options`` are as detected. ``row_warnings`` says, by position, which rows to score are blank or out of line.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...]
    questions: tuple[Question, ...]
    options: ReadOptions
    sheets: tuple[str, ...]
    row_warnings: dict[int, str]

    @property
    def remarks(self) -> tuple[str, ...]:
        """Everything that the user should be told, doubts first."""
        return (*(question.text for question in self.questions), *self.notes)


@dataclass(frozen=True, eq=False)
class Table(RawTable):
    """The same with typed cells, and how each column was read. ``cautions`` are the notes that doubt a stack.

    ``unreadable`` has, by column and row, the cells that became gaps without saying that they are one.
    """

    columns: tuple[Column, ...]
    unreadable: dict[str, pd.Series]
    cautions: tuple[str, ...] = ()


def read_table(
    path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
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
    """Read a file into a cleaned and typed table. The content decides the format, and all else is detected.

    Parameters
    ----------
    path : str or path-like, or a list of them
        A delimited text, Excel, OpenDocument, Parquet, JSON, ARFF, SPSS, Stata or SAS file, perhaps compressed.
        Several with the same columns are stacked.
    sheet : str, optional
        A workbook's sheet, or the key of a list in JSON.
    header_row : int, optional
        The row of column names, from 1; 0 if there is none.
    separator : str, optional
        One character, or "comma", "semicolon", "tab", "bar", "spaces", "aligned" or "none".
    encoding : str, optional
        A Python codec, such as "cp1250".
    decimal : {".", ","}, optional
    date_order : {"dmy", "mdy", "ymd"}, optional
    kinds : mapping, optional
        For each column named: "numeric", "categorical", "date", "text", "identifier" or "constant".
    missing : iterable, optional
        Values that mark a gap in every column.
    missing_in : mapping, optional
        The same, for each column named.
    not_missing : iterable of str, optional
        Words such as "NA" that are real categories.

    Returns
    -------
    pandas.DataFrame
        Columns are float64, datetime64, category or str. ``attrs["notes"]`` lists the guesses and repairs.

    Raises
    ------
    InputError
        If the file cannot be opened, holds no table or is over a limit, or a keyword does not fit it.

    Warns
    -----
    UserWarning
        Where the file can be read in two ways. The warning names the setting that settles it.
    """
    from bqr_core.data.stacking import load_stacked, read_files  # which reads each file through this module

    values = _pairs("kinds", kinds), _texts(missing), _pairs("missing_in", missing_in), _texts(not_missing)
    options = ReadOptions(sheet, header_row, separator, decimal, date_order, encoding, *values)
    table = load_stacked(read_files(path if isinstance(path, list | tuple) and path else [path]), options)
    for caution in table.cautions:
        warnings.warn(caution, stacklevel=2)
    for question in table.questions:
        if question.option != "missing_in":
            warnings.warn(question.text, stacklevel=2)
    table.frame.attrs["notes"] = table.remarks
    table.frame.attrs["bqr_zones"] = {column.name: column.zone for column in table.columns if column.zone}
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
        fix = "Check the path." + " If it holds pictures, zip it." * as_path(path).is_dir()
        raise InputError(f"Cannot open {os.fspath(path)!r}: {error.strerror}. {fix}") from error


def load_cells(content: bytes, options: ReadOptions = _DETECT, *, scoring: bool = False) -> RawTable:
    """The table before its columns get their kinds. For ``scoring``, blank and misaligned rows are kept."""
    context = ReadContext(options, Limits.from_environment(), scoring)
    return _raw_table(find_cells(content, context), context)


def load_table(content: bytes, options: ReadOptions = _DETECT) -> Table:
    context = ReadContext(options, Limits.from_environment())
    cells = find_cells(content, context)
    return typed_table(cells, column_options(list(cells), context), context)


def typed_table(cells: pd.DataFrame, told: Mapping[str, ColumnOptions], context: ReadContext) -> Table:
    results = examine_all(cells, told)
    for result in results:
        _point_out_sentinel(result)
        context.notes += result.notes
        context.questions += result.questions
    columns = tuple(result.column for result in results)
    for kind, what in (("identifier", "Identifiers"), ("constant", "Columns that never vary")):
        if names := [column.name for column in columns if column.kind == kind]:
            context.notes.append(f"{what} are left out of the model and kept in the output: {listed(names, most=10)}.")
    for option, kind in (("decimal", "numeric"), ("date_order", "date")):  # detected where all columns agree
        values = {getattr(column, option) for column in columns if column.kind == kind}
        context.detected[option] = getattr(context.options, option) or (values.pop() if len(values) == 1 else None)
    frame = pd.DataFrame({result.column.name: result.values for result in results}, copy=False)
    given = cells.reset_index(drop=True)
    lost = {each.name: unreadable(given[each.name], frame[each.name], each) for each in columns}
    faults = {name: given[name][rows] for name, rows in lost.items() if rows.any()}
    return Table(**vars(_raw_table(frame, context)), columns=columns, unreadable=faults)


def _raw_table(frame: pd.DataFrame, context: ReadContext) -> RawTable:
    detected = replace(context.options, **context.detected)
    return RawTable(frame, (*context.notes,), (*context.questions,), detected, context.sheets, context.row_warnings)


def column_options(names: list[str], context: ReadContext) -> dict[str, ColumnOptions]:
    options = context.options
    kinds = {find_column(name, names): kind for name, kind in options.kinds}
    context.notes += [f"The kind of {quoted(name)} is set by choice: {kind}." for name, kind in kinds.items()]
    declared = dict.fromkeys(names, ColumnOptions()) | context.declared
    if fixed := [name for name, kind in kinds.items() if declared[name].settled and kind != declared[name].kind]:
        raise InputError(
            f"The kind of {listed(fixed)} cannot be changed. Pictures stay pictures, and their names are never an "
            "input, as they tend to give the label away."
        )
    missing_in = [(find_column(name, names), value) for name, value in options.missing_in]
    return {
        name: ColumnOptions(
            kind=cast(Kind | None, kinds.get(name, declared[name].kind)),
            decimal=options.decimal or context.detected.get("decimal"),
            date_order=options.date_order,
            missing=(*options.missing, *(value for column, value in missing_in if column == name)),
            not_missing=(*options.not_missing, *declared[name].not_missing),
            continental=context.detected.get("separator") == ";",
        )
        for name in names
    }


def _point_out_sentinel(result: TypedColumn) -> None:
    numbers = present(result.values) if result.column.kind == "numeric" else np.empty(0)
    if len(numbers) and (value := likely_sentinel(numbers)) is not None:
        rows = counted(int((numbers == value).sum()), "row")
        text = f"{value:.15g} in {result.column.name} ({rows}) stands apart, and may be a code for no value."
        result.ask(f"{text} It is kept as a number unless you declare it missing.", "missing_in", f"{value:.15g}")
