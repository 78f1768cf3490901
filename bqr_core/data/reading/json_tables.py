"""JSON and JSON Lines: records, columns or rows, at the top or inside a wrapper."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.grid import grid_from_rows
from bqr_core.data.reading.layout import NO_ROWS, ROW_NAME, as_frame, find_table, unique_names
from bqr_core.data.reading.limits import SPARE_ROWS, Limits
from bqr_core.errors import InputError
from bqr_core.words import listed, quoted

MOST_NESTING = 32
_FENCE = rb"(?:```\w*\s*)?"
_COMMENTS = rb"(?:(?://|#)[^\n]*\s*+)*+"
JSON_START = re.compile(rb"\s*" + _FENCE + _COMMENTS + rb"""(?=\[\s*(?:[\[{\]]|"[^"\n]*"\s*,|$)|\{\s*["'}])""")
_BETWEEN = re.compile(r"(?:[\s,\x1e]+|//[^\n]*|```)*+")
_STRING = rb'"(?:[^"\\]++|\\.)*+"?'
_LOOSE_SYNTAX = re.compile(b"(" + _STRING + rb")|//[^\n]*|,(?=\s*+[\]}])")  # comments, and a comma after the last item
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b'"[]{},:'))
_TOO_DEEP = f"The JSON is nested more than {MOST_NESTING} levels deep. Export it as a list of flat records."
_NO_TABLE = "The JSON holds no table. Export a list of records, one object for each row."


def read_json(text: bytes, context: ReadContext, *, mend: bool = True) -> pd.DataFrame:
    _check_size(text, context.limits)
    start = JSON_START.match(text[:10_000])
    source = text.decode()
    try:
        items = _items(source, len(start[0].decode()) if start else 0)
        first = next(items, None)
        second = next(items, None)
        if second is None and isinstance(first, dict) and not source.lstrip().startswith("["):
            return _from_object(first, context)
        return _from_items(chain([first, second], items), context)
    except RecursionError as error:
        raise InputError(_TOO_DEEP) from error
    except json.JSONDecodeError as error:
        if mend and (mended := _LOOSE_SYNTAX.sub(rb"\1", text)) != text:
            return read_json(mended, context, mend=False)
        where = f"line {error.lineno}, column {error.colno} ({error.msg.lower()})"
        raise InputError(f"The JSON is broken or cut short at {where}. Mend it there, or export it again.") from error


def _check_size(text: bytes, limits: Limits) -> None:
    """Values and records can be counted by their punctuation before any is built. So can the depth."""
    codes = np.frombuffer(text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_PUNCTUATION), np.uint8)
    marks = codes[~np.logical_xor.accumulate(codes == ord('"'))].tobytes()  # those outside strings
    lists = marks.count(b"[")
    flat_records = marks.count(b"{") - marks.count(b":{") if lists <= 3 else 0
    if max(flat_records, marks.count(b"}{")) > limits.rows + SPARE_ROWS:
        raise limits.refusal("rows")
    if marks.count(b",") + lists // 2 > 2 * limits.cells:
        raise limits.refusal("cells")
    steps = np.frombuffer(marks.translate(bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff"), b'",:'), np.int8)
    if steps.cumsum(dtype=np.int8).max(initial=0) > MOST_NESTING + 2:  # the list, and the record
        raise InputError(_TOO_DEEP)


def _whole(digits: str) -> int | str:
    return int(digits) if len(digits) < 100 else digits  # Python refuses very long ones


def _items(source: str, position: int) -> Iterator[Any]:
    """The items of a top-level list, or values one after another, each decoded only when it is wanted."""
    decoder = json.JSONDecoder(strict=False, parse_int=_whole)
    in_list = bool(re.match(r"\[\s*[\[{\]]", source[position : position + 1000]))
    position += in_list
    while (position := _BETWEEN.match(source, position).end()) < len(source):  # type: ignore[union-attr]
        if source[position] == "]" and in_list:
            in_list, position = False, position + 1
        elif source.startswith(("[{", "[\n"), position) and not in_list:  # pages of an export, one after another
            in_list, position = True, position + 1
        else:
            item, position = decoder.raw_decode(source, position)
            yield item
    if in_list:
        raise json.JSONDecodeError("the list is never closed", source, len(source))


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        yield from _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, _cell(value))]


def _cell(value: Any) -> Any:
    return (json.dumps(value, ensure_ascii=False) if value else None) if isinstance(value, list | dict) else value


def _from_items(items: Iterable[Any], context: ReadContext) -> pd.DataFrame:
    items = (item for item in items if item is not None)
    first = next(items, None)
    if first is None:
        raise InputError(NO_ROWS)

    def like_first(item: Any) -> Any:
        if not isinstance(item, dict | list) or type(item) is not type(first):
            raise InputError(_NO_TABLE)
        return item

    alike = map(like_first, chain([first], items))
    if isinstance(first, list):
        return find_table(grid_from_rows(([_cell(cell) for cell in row] for row in alike), context.limits), context)
    positions: dict[str, int] = {}

    def rows() -> Iterator[list[Any]]:
        for number, record in enumerate(alike, start=1):
            cells = dict(_flat(record))
            if not cells.keys() <= positions.keys():
                for key in cells:
                    positions.setdefault(key, len(positions))
            context.limits.check_shape(number, len(positions))
            yield [cells.get(key) for key in positions]

    columns = grid_from_rows(rows(), context.limits).columns
    # A null in place of a nested object is not a column of its own.
    parents = {key.rpartition(".")[0] for key in positions}
    kept = {key: columns[at] for key, at in positions.items() if key not in parents or len(columns[at].unique()) > 1}
    return as_frame(unique_names([*kept], context), [*kept.values()])


def _from_rows(names: list[Any], rows: Iterable[Iterable[Any]], context: ReadContext) -> pd.DataFrame:
    grid = grid_from_rows(([_cell(cell) for cell in row] for row in rows), context.limits)
    if len(grid.columns) != len(names):
        raise InputError(_NO_TABLE if grid.columns else NO_ROWS)
    names = [name.get("name", "") if isinstance(name, dict) else name for name in names]
    return as_frame(unique_names([str(name) for name in names], context), grid.columns)


def _all(values: Iterable[Any], kind: type) -> bool:
    return {type(value) for value in values} - {type(None)} == {kind}


def _from_object(document: dict[str, Any], context: ReadContext, depth: int = 0) -> pd.DataFrame:
    values = list(document.values())
    names, rows = document.get("columns"), document.get("data", document.get("rows"))
    if isinstance(names, list) and isinstance(rows, list) and _all(rows, list):
        return _from_rows(names, filter(None, rows), context)
    if tables := dict(_tables_in(document)):
        context.sheets = tuple(tables)
        key = context.options.sheet or max(tables, key=lambda key: len(tables[key]))
        if key not in tables:
            raise InputError(f"The JSON has no list called {quoted(key)}. Choose one of {listed(tables, joiner='or')}.")
        context.detected["sheet"] = key
        context.notes.append(f"The table is read from the list {quoted(key)}.")
        return _from_items(tables[key], context)
    if None not in values and _all(values, list):
        if len({len(value) for value in values}) > 1:
            raise InputError("The JSON's columns have different lengths. Export it again.")
        context.limits.check_shape(len(values[0]), len(values))
        return _from_rows([*document], zip(*values, strict=True), context)
    if None not in values and _all(values, dict):
        inner = [*dict.fromkeys(key for value in values for key in value)]
        if len(values) == 1 and any(isinstance(value, list | dict) for value in values[0].values()) and depth < 3:
            return _from_object(values[0], context, depth + 1)
        if all(map(str.isdigit, inner)) or (len(inner) > len(values) and not all(map(str.isdigit, document))):
            context.limits.check_shape(len(inner), len(values))
            return _from_rows([*document], ([value.get(key) for value in values] for key in inner), context)
        return _from_items(({ROW_NAME: key, **record} for key, record in document.items()), context)
    return _from_items([document], context)


def _tables_in(document: dict[str, Any], prefix: str = "", depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    for key, value in document.items():
        if isinstance(value, list) and (_all(value, dict) or _all(value, list)) and prefix + key != "schema.fields":
            yield prefix + key, value
        elif isinstance(value, dict) and depth < 3 and len(document) < 50:
            yield from _tables_in(value, f"{prefix}{key}.", depth + 1)
