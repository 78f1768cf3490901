"""Reads a workbook from stdin, and prints one sheet as lines of JSON. Run as a program, never imported.

A workbook of a few kilobytes can ask for any amount of memory, with one far-off cell or one long text used a million
times, and the library then aborts. So it runs in a process of its own, under a memory limit.
"""

import contextlib
import datetime as dt
import io
import json
import sys
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)


def _limit_memory(size: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # not every system has such limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (size, size))


def _spell(cell: Any) -> Any:
    if isinstance(cell, dt.timedelta):
        return {"seconds": cell.total_seconds()}
    return str(cell)


def _say(message: Any) -> int:
    return sys.stdout.buffer.write(json.dumps(message, default=_spell, ensure_ascii=False).encode() + b"\n")


def _weight(sheet: CalamineSheet) -> float:
    """Roughly how many cells of data it has. Prose counts for little, as notes are not the table."""
    if not sheet.height:
        return 0
    rows = sheet.to_python(nrows=200)
    cells = sum(0.1 if isinstance(cell, str) and len(cell) > 20 else cell != "" for row in rows for cell in row)
    return cells / len(rows) * sheet.height * (1 if sheet.width > 1 else 0.1)


def _print_sheet(book: CalamineWorkbook, wanted: str | None, size: int) -> None:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
    weights: dict[str, float] = {}
    best = None
    for name in visible if wanted is None else [name for name in names if name == wanted]:
        sheet = book.get_sheet_by_name(name)
        weights[name] = _weight(sheet)
        if best is None or weights[name] > weights[best.name]:
            best = sheet
    if best is None or best.start is None:
        _say({"sheets": names, "name": None})
        return
    margin = [""] * best.start[1]  # so that cells keep their column letters
    width = len(margin) + best.width
    about = {"name": best.name, "shape": (best.height, width)}
    _say({"sheets": names, "weights": weights, "merged": best.merged_cell_ranges or [], **about})
    sys.stdout.flush()
    rows = best.iter_rows()
    while size >= 0 and (block := [margin + row for row in islice(rows, max(1, 100_000 // width))]):
        size -= _say(block)


def main() -> None:
    request = json.loads(sys.argv[1])
    _limit_memory(request["memory"])
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        _print_sheet(book, request["sheet"], request["size"])
    except PasswordError:
        sys.exit(3)
    except (CalamineError, MemoryError) as error:
        sys.exit(4 if isinstance(error, MemoryError) or "limit" in str(error) else 1)


if __name__ == "__main__":
    main()
