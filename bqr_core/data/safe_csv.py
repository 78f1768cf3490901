"""Tables as CSV that a spreadsheet opens as text, never as formulas."""

import codecs
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FORMULA_START = r"^(?:[\t\r]|[\s\x{a0}\x{feff}]*[=+\-@＝＋－＠])"
# A signed amount holds no operator, bracket or reference, so it can call nothing. A lone dash marks a gap.
_SIGNED_AMOUNT = (
    r"^ *(?:-+|[+-](?i:inf|infinity)"
    r"|[+-] ?\p{Sc}? ?[.,]?\d[\d.,' \x{a0}\x{202f}]*(?:[eE][+-]?\d+)?(?: ?[\p{Sc}%°\pL]{1,5})?) *$"
)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A table as CSV in which no cell or header can run as a formula."""
    content = csv_header(frame.columns) + csv_rows(frame)
    # Excel needs the mark to read UTF-8; plain ASCII is better off without it.
    return content if content.isascii() else codecs.BOM_UTF8 + content


def csv_header(names: Iterable[object]) -> bytes:
    line = ",".join(_fields(pd.Series([str(name) for name in names], dtype="str")).to_pylist()) or '""'
    return f"{line}\n".encode()


def csv_rows(frame: pd.DataFrame) -> bytes:
    """The rows alone, so that a large table can be written a batch at a time."""
    if frame.empty:
        return b""
    fields = [_fields(values) for _, values in frame.items()]
    lines = pc.binary_join_element_wise(*fields, ",")
    return "\n".join([*pc.if_else(pc.equal(lines, ""), '""', lines).to_pylist(), ""]).encode()


def _fields(values: pd.Series) -> pa.Array:
    if values.dtype.kind in "fiu":
        return pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
    texts = pa.array(values.astype("str"), from_pandas=True).cast(pa.string()).fill_null("")
    distinct = pc.unique(texts)
    return _made_safe(distinct).take(pc.index_in(texts, distinct))


def _made_safe(cells: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(cells, _FORMULA_START)
    if pc.any(risky).as_py():
        risky = pc.and_not(risky, pc.match_substring_regex(cells, _SIGNED_AMOUNT))
        cells = pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)
    # Semicolons and tabs are quoted too: some spreadsheets split on them, which would start a new cell.
    special = pc.match_substring_regex(cells, r'[",;\t\r\n]')
    if pc.any(special).as_py():
        quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
        cells = pc.if_else(special, quoted, cells)
    return cells
