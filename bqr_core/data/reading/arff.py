"""Weka's ARFF, dense or sparse."""

import io
import re
from collections.abc import Iterable, Iterator

import pandas as pd

from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.grid import grid_from_rows
from bqr_core.data.reading.layout import NO_ROWS, as_frame, unique_names
from bqr_core.errors import InputError
from bqr_core.words import counted

_START = re.compile(rb"\s*+(?:%[^\n]*+\s*+)*+@(?:relation|attribute)\b", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,]*+)\s*+(?:,|$)")
_ENTRY = re.compile(rf"(\d{{1,9}})\s+({_QUOTED}|[^,}}]*+)")


def is_arff(text: bytes) -> bool:
    return bool(_START.match(text))


def read_arff(text: bytes, context: ReadContext) -> pd.DataFrame:
    numbered = enumerate((line.decode().strip() for line in io.BytesIO(text)), start=1)
    lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    names, types = [], []
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
            types.append(attribute[2])
            context.limits.check_shape(0, len(names))
    if not names or any(kind.lower().startswith("relational") for kind in types):
        raise InputError("The ARFF file has no attributes, or relational ones. Export it as a flat table.")
    context.limits.check_grid(text.count(b"\n") - text.count(b"\n%") - text.count(b"\n\n") - len(names), len(names))
    # A sparse row leaves out zeros, which for a nominal attribute means its first level.
    zeros = [(_cells(kind.strip("{} ")) or [""])[0] if kind.startswith("{") else "0" for kind in types]
    columns = grid_from_rows(_rows(lines, zeros, context), context.limits).columns
    if not columns:
        raise InputError(NO_ROWS)
    names = unique_names(names, context)
    context.declared_kinds = {name: "categorical" for name, kind in zip(names, types, strict=True) if kind[:1] == "{"}
    context.detected["decimal"] = "."
    return as_frame(names, columns)


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), cell[1:-1])
    return cell


def _cells(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return [_unquoted(cell.strip()) for cell in _CELL.findall(line)[:-1]]
    return [cell.strip() for cell in line.split("," if "," in line else "\t")]


def _rows(lines: Iterable[tuple[int, str]], zeros: list[str], context: ReadContext) -> Iterator[list[str]]:
    misfits = []
    for number, line in lines:
        if line.startswith("{"):
            given = {int(index): _unquoted(cell.strip()) for index, cell in _ENTRY.findall(line.partition("},")[0])}
            row = [given.pop(index, zero) for index, zero in enumerate(zeros)] + [*given.values()]
        else:
            row = _cells(line)
            while len(row) > len(zeros) and row[-1][:1] in ("", "{"):  # a stray comma, or the row's weight
                row.pop()
        if len(row) == len(zeros):
            yield row
        else:
            misfits.append(number - 1)
    attributes = counted(len(zeros), "attribute")
    context.note_rows(
        misfits, f"does not fit the {attributes}, and is left out", f"do not fit the {attributes}, and are left out"
    )
