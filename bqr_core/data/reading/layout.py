"""The table within a grid: its names, its rows and its columns, with the cells still as text."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from bqr_core.data.columns.hints import NameHints
from bqr_core.data.columns.levels import tidy
from bqr_core.data.columns.spellings import Texts, matches, str_array
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.grid import Grid
from bqr_core.data.reading.header import Header, find_header
from bqr_core.data.reading.profile import GridProfile
from bqr_core.data.reading.ragged import mend_ragged
from bqr_core.data.reading.stray_rows import data_rows
from bqr_core.errors import InputError
from bqr_core.records import Bools, Ints
from bqr_core.words import counted, listed, quoted

ROW_NAME = "(row name)"
NO_ROWS = "The file has no rows of data. Export it again, or check the sheet and the header row."


def find_table(grid: Grid, context: ReadContext) -> pd.DataFrame:
    if not grid.columns or not len(used := np.flatnonzero(grid.filled.any(axis=0))):
        raise InputError(NO_ROWS)
    profile = GridProfile(grid, used)
    header = find_header(profile, used, context)
    body = used[used >= header.first_data_row]
    if not len(body):
        raise InputError(NO_ROWS)
    header = _name_row_numbers(grid, header, body, context)
    columns, scratch = _table_columns(profile, header, body)
    keep = data_rows(profile, header, columns, context)
    grid, shifted = mend_ragged(profile, int(columns[-1]) + 1, keep, context)
    keep[shifted] = context.scoring
    if not keep.any():
        raise InputError(NO_ROWS)
    if context.scoring:
        _warn_of_rows(keep, shifted, grid.filled[columns].sum(axis=0) == 0, context)
        if header.row is not None:  # without one, a column's place is its name
            loose = scratch[grid.filled[scratch][:, keep].any(axis=1)]
            columns, scratch = np.union1d(columns, loose), np.setdiff1d(scratch, loose)
    _note_left_out(profile.grid, columns, scratch, context)
    start, stop = np.flatnonzero(keep)[[0, -1]] + [0, 1]
    unbroken = keep[start:stop].all()
    cells = [grid.columns[column][start:stop] if unbroken else grid.columns[column].filter(keep) for column in columns]
    names = [header.names[column] for column in columns]
    if header.row is not None:
        names = unique_names(names, context)
    return as_frame(names if header.row is not None else [f"column_{n + 1}" for n in range(len(names))], cells)


def _warn_of_rows(keep: Bools, shifted: list[int], blank: Bools, context: ReadContext) -> None:
    place = np.cumsum(keep) - 1
    context.row_warnings = dict.fromkeys(place[keep & blank].tolist(), "the row is blank")
    context.row_warnings |= dict.fromkeys(place[shifted].tolist(), "the row's cells do not line up with the columns")


def as_frame(names: list[str], columns: list[Texts]) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(names, map(str_array, columns), strict=True)), copy=False)


def unique_names(given: list[str], context: ReadContext) -> list[str]:
    tidied = [tidy(name.encode(errors="replace").decode()) for name in given]
    taken, names = set(tidied), []
    uses: Counter[str] = Counter()
    for position, name in enumerate(tidied, start=1):
        uses[name] += 1
        if not name or uses[name] > 1:
            new = f"{name}_{uses[name]}" if name else f"column_{position}"
            while new in taken:
                new += "_"
            taken.add(new)
            why = f"repeats the name {quoted(name)}" if name else "has no name"
            context.notes.append(f"Column {position} {why}, and is called {new}.")
            name = new
        names.append(name)
    return names


def _name_row_numbers(grid: Grid, header: Header, body: Ints, context: ReadContext) -> Header:
    """R leaves the row names out of the header altogether, and pandas leaves their name blank."""
    if header.row is None:
        return header
    leading = grid.columns[0].take(body[:1000])
    if not _may_name_rows(leading):
        return header
    names = header.names
    if names[0]:
        if grid.lengths is None or len(grid.columns) == 1:
            return header
        second = grid.columns[1].take(body[:1000])
        keys_follow = matches(leading, r"\d+").all() and matches(second, r"\S*\d").all() and _may_name_rows(second)
        if NameHints(names[0]).key and not keys_follow:
            return header
        length = grid.lengths[header.row]
        if (grid.lengths[body] == length + 1).mean() < 0.9 or grid.filled[length, body].mean() < 0.5:
            return header
        names = ["", *names[:-1]]
    context.notes.append(f"The first column has no name, and is called {ROW_NAME}.")
    return replace(header, names=[ROW_NAME, *names[1:]])


def _may_name_rows(cells: Texts) -> bool:
    return len(cells.unique()) >= 0.9 * len(cells) and matches(cells, r"|-?\d*[.,]\d+").mean() <= 0.1


def _table_columns(profile: GridProfile, header: Header, body: Ints) -> tuple[Ints, Ints]:
    """The table's columns, and those that hold scratch cells beside it."""
    below = profile.grid.filled[:, header.first_data_row :]
    counts = np.array([np.count_nonzero(cells) for cells in below])
    named = np.array([bool(name) for name in header.names])
    dense = counts >= counts.max() / 2
    used = named | (counts > 0)
    # Empty columns cut the sheet into islands. One without a well-filled column, near the top, is someone's sums.
    islands = np.cumsum(~used)
    reaches_down = below[:, (body[len(body) // 2] - header.first_data_row) :].any(axis=1)
    inhabited = np.isin(islands, islands[dense | (named & reaches_down)])
    if header.row is None:
        table = used & inhabited & (dense | (np.arange(len(named)) < profile.usual_length))
    else:
        between = (np.cumsum(named) > 0) & (np.cumsum(named[::-1])[::-1] > 0)
        table = used & inhabited & (named | dense | between)
    return np.flatnonzero(table), np.flatnonzero(used & ~table)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _note_left_out(grid: Grid, columns: Ints, scratch: Ints, context: ReadContext) -> None:
    # In a text file, cells just past the last column are told of as ragged rows.
    spill = grid.lengths is not None and columns[-1] + 1 in scratch
    if beside := [column for column in scratch if not (spill and column > columns[-1])]:
        where = listed(map(_letters, beside))
        context.notes.append(f"Loose cells beside the table (in column {where}) are left out.")
    if empty := len(np.setdiff1d(np.arange(columns[0], columns[-1]), [*columns, *scratch])):
        context.notes.append(f"Left out: {counted(empty, 'empty column')} with no name.")
