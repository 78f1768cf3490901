"""Excel and OpenDocument workbooks: the right sheet, as a grid."""

import re
from contextlib import closing
from itertools import chain
from typing import Any

import numpy as np

from bqr_core.data.reading.child_process import read_in_child
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.grid import Grid, grid_from_rows
from bqr_core.data.reading.packing import LOCKED, ZIP
from bqr_core.errors import InputError
from bqr_core.words import listed, quoted

# The stream that holds an encrypted .xlsx, and the record that starts an encrypted .xls.
_ENCRYPTED = re.compile("EncryptedPackage".encode("utf-16-le") + rb"|\x09\x08\x10\0(?s:.{16})(\x86\0\0\0)?\x2f\0")


def read_workbook(content: bytes, context: ReadContext) -> Grid:
    limits, damaged = context.limits, "The file is not a workbook, or is damaged. Save it again as .xlsx or CSV."
    if not content.startswith(ZIP) and _ENCRYPTED.search(content):
        damaged = LOCKED
    swollen = (
        f"The workbook spans more than the limit of {limits.cells:,} cells, or unpacks to too much. "
        "Delete any stray cells far from the table, or save the table as CSV."
    )
    with closing(read_in_child(["workbook", context.options.sheet], content, limits, damaged, swollen)) as messages:
        _note_sheet(about := next(messages), context)
        limits.check_grid(*about["shape"])
        return _fill_merged(grid_from_rows(chain.from_iterable(messages), limits), about, context)


def _note_sheet(about: dict[str, Any], context: ReadContext) -> None:
    context.sheets, name, wanted = tuple(about["sheets"]), about["name"], context.options.sheet
    if wanted is not None and wanted not in context.sheets:
        sheets = listed(context.sheets, joiner="or", most=20)
        raise InputError(f"The workbook has no sheet called {quoted(wanted)}. Choose one of {sheets}.")
    if name is None:
        raise InputError(f"The {'workbook' if wanted is None else 'sheet'} is empty. Choose one that holds a table.")
    context.detected["sheet"] = name
    weights = about["weights"]
    if rivals := [other for other in weights if other != name and weights[other] >= weights[name] / 5]:
        others = listed(rivals, joiner="or")
        text = f"The largest sheet, {quoted(name)}, is read, but not {others}. Set the sheet to read another."
        context.ask(text, "sheet", name, *rivals)
    elif len(context.sheets) > 1 and wanted is None:
        context.notes.append(f"The table is read from the sheet {quoted(name)}.")


def _fill_merged(grid: Grid, about: dict[str, Any], context: ReadContext) -> Grid:
    """A cell merged down several rows stands for each of them."""
    sources: dict[int, np.ndarray] = {}
    for (top, index), (bottom, right) in about["merged"]:
        if bottom > top and right == index and index < len(grid.columns) and top < len(grid.columns[0]):
            if index not in sources:
                sources[index] = np.arange(len(grid.columns[0]))
            sources[index][top : bottom + 1] = top
    if sources:
        context.notes.append("A cell merged over several rows gives its value to each of them.")
    return Grid([cells.take(sources[index]) if index in sources else cells for index, cells in enumerate(grid.columns)])
