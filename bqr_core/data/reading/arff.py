"""Weka's ARFF, dense or sparse."""

import io
import re
from collections.abc import Iterable, Iterator

import pandas as pd

from bqr_core.data.columns.levels import level_key
from bqr_core.data.columns.typed_column import ColumnOptions
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.grid import grid_from_rows
from bqr_core.data.reading.layout import NO_ROWS, as_frame, unique_names
from bqr_core.errors import InputError
from bqr_core.words import counted, listed

ARFF_START = re.compile(rb"\s*+(?:%[^\n]*+\s*+)*+@(?:relation|attribute)\b", re.IGNORECASE)
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|\d%(?=[,}}]|$)|[^%])*+")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,{{}}]+")
_CELL = re.compile(rf"((?:{_QUOTED}|[^,])*+),")
_WEIGHT = re.compile(r"(?<!^)\{[\d.eE+ -]+\}\s*$")
_JAVA_FIELDS = {"yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "y": "%Y", "M": "%m", "d": "%d", "D": "%j"}
_JAVA_FIELDS |= {"E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "Z": "%z", "X": "%z"}


def read_arff(text: bytes, context: ReadContext) -> pd.DataFrame:
    numbered = enumerate(line.decode().strip() for line in io.BytesIO(text))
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
    levels = [_levels(kind) for kind in types]
    columns = grid_from_rows(_rows(lines, [(*own, "0")[0] for own in levels], context), context.limits).columns
    if not columns:
        raise InputError(NO_ROWS)
    frame = as_frame(unique_names(names, context), columns)
    for name, kind, declared in zip(list(frame), types, levels, strict=True):
        if declared:
            _declare_levels(frame[name], declared, context)
        elif kind.lower().startswith("date"):
            frame[name] = _dates(frame[name], _unquoted(_uncommented(kind[4:])))
    context.detected["decimal"] = "."
    return frame


def _unquoted(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t", "r": "\r"}.get(escape[1], escape[1]), cell[1:-1])
    return cell


def _uncommented(line: str) -> str:
    return _BEFORE_COMMENT.findall(line)[0].strip() if "%" in line else line.strip()


def _cells(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return [_unquoted(cell.strip()) for cell in _CELL.findall(f"{line},")]
    return [cell.strip() for cell in line.split("," if "," in line else "\t")]


def _tokens(line: str) -> list[str]:
    return [_unquoted(token) for token in _TOKEN.findall(line)]


def _levels(kind: str) -> list[str]:
    inside = _uncommented(kind)[1:-1] if kind.startswith("{") else ""
    return cells if len(cells := _cells(inside)) > 1 else _tokens(inside)


def _rows(lines: Iterable[tuple[int, str]], zeros: list[str], context: ReadContext) -> Iterator[list[str]]:
    """Weka splits at spaces as at commas. Other writers leave spaces and % unquoted, so the way that fits is taken."""
    misfits = []
    for number, line in lines:
        bare = _WEIGHT.sub("", _uncommented(line)).rstrip(", \t")
        ways: Iterable[list[str]] = (split(text) for text in (bare, line) for split in (_cells, _tokens))
        if bare.startswith("{"):
            tokens = iter(_tokens(bare))
            given = dict(zip(tokens, tokens, strict=False))
            ways = [[given.pop(str(index), zero) for index, zero in enumerate(zeros)] + [*given]]
        if row := next((cells for cells in ways if len(cells) == len(zeros)), None):
            yield row
        else:
            misfits.append(number)
    context.note_rows(misfits, f"does|do not fit the {counted(len(zeros), 'attribute')}, and is|are left out")


def _declare_levels(cells: pd.Series, levels: list[str], context: ReadContext) -> None:
    context.declared[cells.name] = ColumnOptions(kind="categorical", not_missing=tuple(levels))
    known = set(map(level_key, [*levels, "?", ""]))
    if others := [cell for cell in cells.unique() if level_key(cell) not in known]:
        text = f"{cells.name} holds {listed(others)}, which the file does not declare among its levels. Each is kept"
        context.notes.append(f"{text} as a level unless you declare it missing.")


def _dates(cells: pd.Series, pattern: str) -> pd.Series:
    """Cells in a format as Java spells it. If some do not fit, all are left to be read as in any other file."""
    runs = re.finditer(r"'([^']*)'|(\W)|(\w)\3*", pattern)
    form = "".join(run[1] or run[2] or _JAVA_FIELDS.get(run[0], _JAVA_FIELDS.get(run[3], "")) for run in runs)
    if "%y" not in form.lower():
        return cells
    try:
        return pd.to_datetime(cells.mask(cells.isin(["?", ""])), format=form, utc="%z" in form)
    except (ValueError, re.error):
        return cells
