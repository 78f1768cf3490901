"""A file to score, read as the training file was, as far as that makes sense for it."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bqr_core.data.codes import NumberCode
from bqr_core.data.columns import Column, convert, level_key
from bqr_core.data.columns.gaps import AMONG_NUMBERS, find_gaps
from bqr_core.data.columns.numbers import other_mark
from bqr_core.data.columns.spellings import Spellings, as_text
from bqr_core.data.names import find_column
from bqr_core.data.reading import RawTable, ReadOptions, load_cells
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.words import counted, listed, quoted

MOST_SHEETS_TRIED = 8


@dataclass(frozen=True, eq=False)
class NewRows:
    """``cells`` are all the file's columns as given, and ``typed`` the model's, as it reads them.

    ``unused`` names the file's other columns. ``row_warnings`` says, by position, which rows are blank or out of line.
    """

    cells: pd.DataFrame
    typed: pd.DataFrame
    unused: tuple[str, ...]
    notes: tuple[str, ...]
    sheets: tuple[str, ...]
    sheet: str | None
    row_warnings: dict[int, str]


def read_new_rows(model: Model, content: bytes, options: ReadOptions) -> NewRows:
    """Columns keep the kinds that they had in training: a few new rows are too little to judge them by."""
    raw = _find_table(model, content, options)
    cells = raw.frame
    sources = _sources(model, cells)
    if absent := [name for name in model.encoder.names if name not in sources]:
        raise InputError(
            f"The file lacks {'a column' if len(absent) == 1 else 'columns'} that the model needs: "
            f"{listed(absent, most=30)}. Add or rename {'it' if len(absent) == 1 else 'them'}; "
            f"the file has {listed(cells.columns, most=8)}."
        )
    options = replace(
        options, missing_in=tuple((find_column(name, list(cells)), gap) for name, gap in options.missing_in)
    )
    notes, typed = [*raw.remarks], {}
    separator = raw.options.separator
    saved_alike = separator is not None and separator == model.reading.separator
    for code in model.encoder.codes:
        given = cells[sources[code.column.name]]
        column = _as_told(code.column, given.name, options)
        typed[column.name] = convert(given, column)
        if isinstance(code, NumberCode) and column.kind == "numeric" and not (saved_alike or options.decimal):
            other = replace(column, decimal=other_mark(column.decimal))
            if _fits_better(code, given, typed[column.name], other):
                typed[column.name] = convert(given, other)
                notes.append(
                    f'In {quoted(column.name)}, "{other.decimal}" is taken as the decimal mark, unlike in the training '
                    "file, since that puts the values in the training range."
                )
        if given.name != column.name:
            notes.append(f"{quoted(given.name)} is taken as the model's {quoted(column.name)}.")
        notes += _unreadable(given, typed[column.name], column)
    frame = pd.DataFrame(typed, index=cells.index)
    unused, sheet = tuple(cells.columns.drop(list(sources.values()))), raw.options.sheet
    return NewRows(cells, frame, unused, tuple(notes), raw.sheets, sheet, raw.row_warnings)


def _find_table(model: Model, content: bytes, options: ReadOptions) -> RawTable:
    """The layout is detected afresh, as the file may have been saved another way. Training's is the second try."""
    trained = model.reading
    as_trained = replace(
        options,
        header_row=trained.header_row if options.header_row is None else options.header_row,
        separator=trained.separator if options.separator is None else options.separator,
    )
    try:
        first = load_cells(content, options, scoring=True)
    except InputError:
        if second := _first_complete(model, content, [as_trained]):
            return second
        raise
    sheets = [] if options.sheet else [name for name in first.sheets if name != first.options.sheet]
    tries = [replace(way, sheet=trained.sheet) for way in (options, as_trained) if trained.sheet in sheets]
    if not _has_all(model, first.frame):
        tries += [as_trained, *(replace(options, sheet=name) for name in sheets[:MOST_SHEETS_TRIED])]
    return _first_complete(model, content, [way for way in dict.fromkeys(tries) if way != options]) or first


def _first_complete(model: Model, content: bytes, tries: list[ReadOptions]) -> RawTable | None:
    for options in tries:
        with suppress(InputError):
            raw = load_cells(content, options, scoring=True)
            if _has_all(model, raw.frame):
                how = f"from the sheet {quoted(options.sheet)}" if options.sheet else "as the training file was"
                note = f"The file is read {how}{', with no header' * (options.header_row == 0)}."
                return replace(raw, notes=(note, *raw.notes))
    return None


def _has_all(model: Model, cells: pd.DataFrame) -> bool:
    return len(_sources(model, cells)) == len(model.encoder.codes)


def _sources(model: Model, cells: pd.DataFrame) -> dict[str, str]:
    """The file's column for each of the model's: the same name, else the only one that differs in case or spacing."""
    given, wanted = list(cells.columns), model.encoder.names
    count = len(model.input_names)
    if not model.named and len(given) >= count and all(name.startswith("column_") for name in given[count:]):
        return {name: source for name, source in zip(model.input_names, given, strict=False) if name in wanted}
    spare: dict[str, list[str]] = {}
    for name in set(given) - set(model.input_names):
        spare.setdefault(level_key(name), []).append(name)
    near = {name: spare[level_key(name)][0] for name in wanted if len(spare.get(level_key(name), ())) == 1}
    return near | {name: name for name in wanted if name in cells.columns}


def _as_told(column: Column, source: str, options: ReadOptions) -> Column:
    """The column as it was read in training, with whatever the user says of this file."""
    real = set(map(level_key, options.not_missing))
    declared = [*options.missing, *(value for name, value in options.missing_in if name == source)]
    return replace(
        column,
        decimal=options.decimal or column.decimal,
        date_order=options.date_order or column.date_order,
        missing=(*(value for value in column.missing if level_key(value) not in real), *declared),
    )


def _fits_better(code: NumberCode, given: pd.Series, typed: pd.Series, other: Column) -> bool:
    """1.250 can be read in two ways, a thousandfold apart. In a file saved another way, the training range decides."""
    inside = typed.between(code.low, code.high).sum()
    return inside < typed.count() and convert(given, other).between(code.low, code.high).sum() > inside


def _unreadable(given: pd.Series, typed: pd.Series, column: Column) -> list[str]:
    lost = np.flatnonzero(typed.isna())
    if column.kind not in ("numeric", "date") or not len(lost):
        return []
    spellings = Spellings.of(as_text(given.iloc[lost]))
    unread = lost[~find_gaps(spellings, AMONG_NUMBERS, column.missing)[spellings.codes]]
    if not len(unread):
        return []
    example = quoted(str(given.iloc[unread[0]]))
    return [
        f"In {quoted(column.name)}, {counted(len(unread), 'cell')} such as {example} cannot be read as a "
        f"{'date' if column.kind == 'date' else 'number'}, and {'counts' if len(unread) == 1 else 'count'} as missing."
    ]
