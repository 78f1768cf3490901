"""Cells as text. Anything slow is done once for each distinct spelling, not once for each row."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bqr_core.records import Bools, Ints

Texts = pa.Array  # of large_string
TEXT = pa.large_string()
_PADDING = " \t\r\n\x00\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def cell_text(cell: Any) -> str:
    """A typed cell as a CSV file would hold it, so that 7, 7.0 and "7" are one value."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | np.floating):
        if cell.is_integer() and abs(cell) < 1e18:
            return str(int(cell))
        text = "" if cell != cell else str(cell)
        return f"{text}0" if text[-4:-3] == "." and 1 < abs(cell) < 1000 else text  # 1.2340 cannot pass for 1,234
    if cell is None or cell is pd.NaT or cell is pd.NA:
        return ""
    if isinstance(cell, dt.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def text_array(cells: Any) -> Texts:
    texts = [cell if type(cell) is str else cell_text(cell) for cell in cells]
    try:
        return pa.array(texts, TEXT)
    except UnicodeError:  # half of a surrogate pair, which JSON allows
        return pa.array([text.encode(errors="replace").decode() for text in texts], TEXT)


def as_text(values: pd.Series) -> Texts:
    """Any column as text, with "" for a gap."""
    if isinstance(values.dtype, pd.StringDtype) and values.dtype.storage == "pyarrow":
        texts = pa.array(values.array)
    elif values.dtype == object:
        return text_array(values.to_numpy())
    elif pd.api.types.is_integer_dtype(values.dtype):
        texts = pa.array(values)
    else:
        codes, distinct = pd.factorize(values)
        texts = text_array(np.asarray(distinct) if values.dtype.kind == "f" else distinct)
        texts = texts.take(pa.array(codes, mask=codes < 0))
    texts = texts.cast(TEXT).fill_null("")
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def text_series(texts: Texts) -> pd.Series:
    return pd.Series(pd.array(texts, dtype="str"))


def flags(mask: pa.Array) -> Bools:
    return (mask.fill_null(False) if mask.null_count else mask).to_numpy(zero_copy_only=False)


def matches(texts: Texts, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def among(texts: Texts, words: Any) -> Bools:
    return flags(pc.is_in(texts, pa.array(list(words), TEXT)))


def is_blank(texts: Texts) -> Bools:
    return pc.binary_length(texts).to_numpy() == 0


def trimmed(texts: Texts) -> Texts:
    return pc.utf8_trim(texts, _PADDING)


def sample_rows(count: int, size: int = 1000) -> Ints:
    """Positions from all over a column, with no stride that a periodic file could fall in step with."""
    if count <= size:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).integers(count, size=size))


@dataclass(frozen=True, eq=False)
class Spellings:
    """A column's distinct cells, without their padding, and which of them each row has."""

    texts: Texts
    codes: Ints

    @classmethod
    def of(cls, cells: Texts) -> "Spellings":
        encoded = trimmed(cells).dictionary_encode()
        return cls(encoded.dictionary, encoded.indices.to_numpy())

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def lowered(self) -> Texts:
        return pc.utf8_lower(self.texts)

    def rows(self, mask: Bools) -> int:
        """How many rows have one of these spellings."""
        return int(self.counts[mask].sum())

    def examples(self, mask: Bools, most: int = 3) -> list[str]:
        """The commonest of these spellings."""
        where = np.flatnonzero(mask)
        return self.texts.take(where[np.argsort(-self.counts[where], kind="stable")[:most]]).to_pylist()

    def sample(self, mask: Bools) -> Texts:
        """Cells with these spellings, each about as often as it occurs."""
        codes = self.codes if mask.all() else self.codes[mask[self.codes]]
        return self.texts.take(codes[sample_rows(len(codes), 300)])
