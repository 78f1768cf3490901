"""Excel and OpenDocument workbooks: the right sheet, as a grid."""

import contextlib
import datetime as dt
import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.grid import Grid, grid_from_rows
from bqr_core.errors import InputError
from bqr_core.words import listed, quoted

_PROGRAM = Path(__file__).with_name("workbook_process.py")
_LOCKED = 3
_BYTES_PER_CELL = 32


def read_workbook(content: bytes, context: ReadContext) -> Grid:
    limits = context.limits
    memory = 2**28 + min(4 * limits.size, 500 * len(content)) + _BYTES_PER_CELL * limits.cells
    request = json.dumps({"sheet": context.options.sheet, "memory": memory, "size": 2 * limits.size})
    command = [sys.executable, "-P", str(_PROGRAM), request]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
        assert reader.stdin
        assert reader.stdout
        try:
            with contextlib.suppress(BrokenPipeError), reader.stdin:
                reader.stdin.write(content)
            grid = _receive(reader.stdout, context)
        except BaseException:
            reader.kill()
            raise
    if reader.returncode == _LOCKED:
        raise InputError("The workbook is locked with a password. Save a copy without one.")
    if reader.returncode not in (0, 1):  # out of memory, or killed for it
        raise InputError(
            f"The workbook spans more than the limit of {limits.cells:,} cells, or unpacks to too much. "
            "Delete any stray cells far from the table, or save the table as CSV."
        )
    if reader.returncode or grid is None:
        raise InputError("The file is not a workbook, or is damaged. Save it again as .xlsx or CSV.")
    return grid


def _receive(lines: IO[bytes], context: ReadContext) -> Grid | None:
    if not (line := lines.readline()).endswith(b"\n"):
        return None
    about = json.loads(line)
    _note_sheet(about, context)
    context.limits.check_grid(*about["shape"])
    return _fill_merged(grid_from_rows(_rows(lines, context), context.limits), about, context)


def _rows(lines: Iterable[bytes], context: ReadContext) -> Iterator[list[Any]]:
    size = 0
    for line in lines:
        size += len(line)
        context.limits.check_size(size, unpacked=True)
        if line.endswith(b"\n"):
            yield from json.loads(line, object_hook=lambda duration: dt.timedelta(**duration))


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
