"""Reads a workbook or a statistics file from stdin, and prints it as lines of JSON. Run as a program, never imported.

A file of a few kilobytes can ask for any amount of memory, and a damaged one can crash the library that reads it. So
that runs in a process of its own, under limits. The first line describes the table, so that it can be refused early.
"""

import contextlib
import datetime as dt
import io
import json
import sys
from itertools import islice
from typing import Any


def _spell(cell: Any) -> str:
    if not isinstance(cell, dt.timedelta):
        return str(cell)
    minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
    return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def _say(message: Any) -> None:
    sys.stdout.buffer.write(json.dumps(message, default=_spell, ensure_ascii=False).encode() + b"\n")
    sys.stdout.flush()


def _weight(sheet: Any) -> float:
    """Roughly how many cells of data it has. Prose counts for little, as notes are not the table."""
    rows = sheet.to_python(nrows=200) if sheet.height else [[]]
    cells = sum(0.1 if isinstance(cell, str) and len(cell) > 20 else cell != "" for row in rows for cell in row)
    return cells / len(rows) * sheet.height * (1 if sheet.width > 1 else 0.1)


def workbook(content: bytes, wanted: str | None) -> None:
    """Blocks of rows, from the sheet that is wanted or else the fullest."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
    weights, best = {}, None
    for name in visible if wanted is None else {wanted} & {*names}:
        weights[name] = _weight(sheet := book.get_sheet_by_name(name))
        if best is None or weights[name] > weights[best.name]:
            best = sheet
    if best is None or best.start is None:
        _say({"sheets": names, "name": None})
        return
    margin = [""] * best.start[1]  # so that cells keep their column letters
    width = len(margin) + best.width
    about = {"name": best.name, "shape": (best.height, width)}
    _say({"sheets": names, "weights": weights, "merged": best.merged_cell_ranges or [], **about})
    rows = best.iter_rows()
    while block := [margin + row for row in islice(rows, max(1, 100_000 // width))]:
        _say(block)


def statistics(content: bytes, suffix: str, encoding: str | None, most_rows: int, most_cells: int) -> None:
    """Each column's cells, with the file's missing codes as nulls."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{suffix}")
    options = {"output_format": "dict"} | ({"encoding": encoding} if encoding and suffix != "por" else {})
    _, about = read(io.BytesIO(content), metadataonly=True, **options)
    _say({"names": about.column_names, "rows": about.number_rows or 0})
    limit = min(most_rows, most_cells // about.number_columns) + 1  # not every file states its rows
    columns, about = read(io.BytesIO(content), row_limit=limit, **options)
    for name, cells in columns.items():
        _say([list(cells), list(about.variable_value_labels.get(name, {}).items())])


if __name__ == "__main__":
    job, memory, seconds, arguments = json.loads(sys.argv[1])
    with contextlib.suppress(ImportError, ValueError, OSError):  # not every system has such limits
        import resource

        for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_CPU, seconds), (resource.RLIMIT_AS, memory)):
            resource.setrlimit(kind, (most, most))
    try:
        globals()[job](sys.stdin.buffer.read(), *arguments)
    except Exception as error:
        sys.exit(4 if isinstance(error, MemoryError) or "limit" in str(error) else 1)
