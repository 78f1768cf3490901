"""A file to score, read as the training file was, as far as that makes sense for it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from bqr_core.data.codes import Code
from bqr_core.data.columns import level_key
from bqr_core.data.matching import Doubt, Writing, match_names, match_rows
from bqr_core.data.names import find_column
from bqr_core.data.reading import RawTable, ReadOptions
from bqr_core.data.reading.limits import TooLarge
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.scoring.known_words import as_training_misread, load_in_known_words
from bqr_core.words import listed, quoted

MOST_SHEETS_TRIED, MOST_NAMES_NOTED = 8, 5
ANY_SIZE = "To score any number of rows, see examples/score_on_dask.py."


@dataclass(frozen=True, eq=False)
class NewRows:
    """``cells`` are all the file's columns as given, and ``typed`` the model's, as it reads them.

    ``unused`` names the file's other columns. ``row_warnings`` says, by position, which rows are blank or out of line.
    ``encoding`` is that of a text file.
    """

    cells: pd.DataFrame
    typed: pd.DataFrame
    unused: tuple[str, ...]
    notes: tuple[str, ...]
    doubts: tuple[Doubt, ...]
    sheets: tuple[str, ...]
    sheet: str | None
    encoding: str | None
    row_warnings: dict[int, str]

    @cached_property
    def keys(self) -> list[str]:
        """Any column that the model does not use, and that never repeats, may identify a row."""
        return [name for name in self.unused if self.cells[name].is_unique]


@contextmanager
def pointing_past_the_limits() -> Iterator[None]:
    try:
        yield
    except TooLarge as error:
        raise InputError(f"{error} {ANY_SIZE}") from error


def read_new_rows(model: Model, content: bytes, options: ReadOptions, time_zone: str | None = None) -> NewRows:
    """Columns keep the kinds that they had in training: a few new rows are too little to judge them by."""
    with pointing_past_the_limits():
        raw = _find_table(model, content, options)
    cells = raw.frame
    legible, garbling = as_training_misread(model, cells)
    as_given, places = dict(zip(legible.columns, cells.columns, strict=True)), _sources(model, legible)
    sources = {name: as_given[source] for name, source in places.items()}
    if absent := [name for name in model.needs.names if name not in sources]:
        raise InputError(
            f"The file lacks {'a column' if len(absent) == 1 else 'columns'} that the model needs: "
            f"{listed(absent, most=30)}. Add or rename {'it' if len(absent) == 1 else 'them'}; "
            f"the file has {listed(cells.columns, most=8)}."
        )
    options = replace(
        options, missing_in=tuple((find_column(name, list(cells)), gap) for name, gap in options.missing_in)
    )
    given = legible[list(places.values())].set_axis(list(places), axis=1)
    found = raw.options
    alike = found.separator is not None and found.separator == model.reading.separator
    matched = match_rows(
        (_as_told(code, sources[code.column.name], options) for code in model.needs.codes),
        given,
        Writing(found.decimal, options.date_order, time_zone, alike),
    )
    notes = (*raw.remarks, *garbling, *_renaming_note(places), *matched.notes)
    doubts = (*matched.doubts, *_texts_in_doubt(model, raw, given))
    unused = tuple(cells.columns.drop(list(sources.values())))
    return NewRows(
        cells, matched.typed, unused, notes, doubts, raw.sheets, found.sheet, found.encoding, raw.row_warnings
    )


def _find_table(model: Model, content: bytes, options: ReadOptions) -> RawTable:
    """The layout is detected afresh, as the file may have been saved another way. Training's is the second try."""
    trained = model.reading
    as_trained = replace(
        options,
        header_row=trained.header_row if options.header_row is None else options.header_row,
        separator=trained.separator if options.separator is None else options.separator,
    )
    try:
        first = load_in_known_words(model, content, options)
    except InputError:
        if second := _first_complete(model, content, [as_trained]):
            return second
        raise
    sheets = [] if options.sheet else [name for name in first.sheets if name != first.options.sheet]
    tries = [replace(way, sheet=trained.sheet) for way in (options, as_trained) if trained.sheet in sheets]
    if not _has_all(model, first.frame):
        in_its_encoding = replace(options, encoding=options.encoding or trained.encoding)
        tries += [as_trained, in_its_encoding, *(replace(options, sheet=name) for name in sheets[:MOST_SHEETS_TRIED])]
    return _first_complete(model, content, [way for way in dict.fromkeys(tries) if way != options]) or first


def _first_complete(model: Model, content: bytes, tries: list[ReadOptions]) -> RawTable | None:
    for options in tries:
        with suppress(InputError):
            raw = load_in_known_words(model, content, options)
            if _has_all(model, raw.frame):
                how = f"from the sheet {quoted(options.sheet)}" if options.sheet else "as the training file was"
                note = f"The file is read {how}{', with no header' * (options.header_row == 0)}."
                return replace(raw, notes=(note, *raw.notes))
    return None


def _has_all(model: Model, cells: pd.DataFrame) -> bool:
    return len(_sources(model, as_training_misread(model, cells.head(0))[0])) == len(model.needs.codes)


def _sources(model: Model, cells: pd.DataFrame) -> dict[str, str]:
    """The file's column for each of the model's: by name, or by position for a model fitted on an array."""
    given, wanted = list(cells.columns), model.needs.names
    count = len(model.input_names)
    if not model.named and len(given) >= count and all(name.startswith("column_") for name in given[count:]):
        return {name: source for name, source in zip(model.input_names, given, strict=False) if name in wanted}
    return match_names(wanted, given, (*model.input_names, model.target, *model.analysis.choice.drop))


def _renaming_note(sources: dict[str, str]) -> list[str]:
    renamed = [(source, name) for name, source in sources.items() if source != name]
    notes = [f"{quoted(source)} is taken as the model's {quoted(name)}." for source, name in renamed[:MOST_NAMES_NOTED]]
    others = [source for source, _ in renamed[MOST_NAMES_NOTED:]]
    return [*notes, *[f"Matched in the same way: {listed(others)}."] * bool(others)]


def _as_told(code: Code, source: str, options: ReadOptions) -> Code:
    """With the gaps that the user declares in this file, and without those that they take back."""
    real = set(map(level_key, options.not_missing))
    declared = [*options.missing, *(value for name, value in options.missing_in if name == source)]
    missing = (*(value for value in code.column.missing if level_key(value) not in real), *declared)
    return code if missing == code.column.missing else replace(code, column=replace(code.column, missing=missing))


def _texts_in_doubt(model: Model, raw: RawTable, given: pd.DataFrame) -> Iterator[Doubt]:
    """A garbled level is unseen, and so goes to review. Garbled words would just count for nothing."""
    if not any(question.option == "encoding" for question in raw.questions):
        return
    for name in (column.name for column in model.needs.columns if column.kind == "text"):
        if (rows := ~given[name].fillna("").astype("str").str.isascii().to_numpy(dtype=bool)).any():
            cause = f"In {quoted(name)}, some letters depend on the file's encoding, which is a guess."
            fix = "Set the encoding (--encoding) to settle it."
            yield Doubt(name, given[name], rows, "whose encoding is a guess", cause, fix)
