"""Cells as text. Anything slow is done once for each distinct spelling, not once for each row."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bqr_core.records import Bools, Ints

Texts: TypeAlias = pa.Array  # of large_string
TEXT = pa.large_string()
_STR = pd.StringDtype("pyarrow", na_value=np.nan)
_PADDING = " \t\r\n\f\x00\u00a0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def _as_written(cell: Any) -> str:
    """A typed cell as a CSV file would hold it, so that 7, 7.0 and "7" are one value."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float | np.floating):
        size = abs(float(cell))
        if size.is_integer() and size < 1e18:
            return str(int(cell))
        text = "" if cell != cell else str(cell)
        return f"{text}0" if text[-4:-3] == "." and 1 < size < 1000 else text  # 1.2340 cannot pass for 1,234
    if cell is None or cell is pd.NaT or cell is pd.NA:
        return ""
    if isinstance(cell, dt.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def text_array(cells: Any) -> Texts:
    texts = [cell if type(cell) is str else _as_written(cell) for cell in cells]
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
    elif pd.api.types.is_integer_dtype(values.dtype) and not isinstance(values.dtype, pd.SparseDtype):
        texts = pa.array(values)
    else:
        codes, distinct = pd.factorize(values)
        texts = text_array(np.asarray(distinct) if values.dtype.kind == "f" else distinct)
        texts = texts.take(pa.array(codes, mask=codes < 0))
    texts = texts.cast(TEXT).fill_null("")
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def str_array(texts: Texts) -> pd.arrays.ArrowStringArray:
    return pd.arrays.ArrowStringArray(texts, dtype=_STR)


def flags(mask: pa.Array) -> Bools:
    return (mask.fill_null(False) if mask.null_count else mask).to_numpy(zero_copy_only=False)


def matches(texts: Texts, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def among(texts: Texts, words: Iterable[str]) -> Bools:
    return flags(pc.is_in(texts, pa.array(list(words), TEXT)))


def is_blank(texts: Texts) -> Bools:
    return pc.binary_length(texts).to_numpy() == 0


def trimmed(texts: Texts) -> Texts:
    return pc.utf8_trim(texts, _PADDING) if _may_be_padded(texts) else texts


def _may_be_padded(texts: Texts) -> bool:
    content = np.frombuffer(texts.buffers()[2] or b"", np.int8)
    return bool(content.min(initial=127) <= ord(" "))  # as signed bytes, all that is not ASCII is negative


@lru_cache(maxsize=16)
def sample_rows(count: int, size: int = 1000) -> Ints:
    """Positions from all over a column, with no stride that a periodic file could fall in step with."""
    if count <= size:
        return np.arange(count)
    return np.unique(np.random.default_rng(0).integers(count, size=size))


def _hardly_repeat(cells: Texts) -> bool:
    """If a tenth of the cells were repeats, a sample of this size would hold about 20 pairs."""
    if len(cells) < 20_000:
        return False
    sample = cells.take(sample_rows(len(cells), int(14 * len(cells) ** 0.5)))
    return len(sample) - len(sample.unique()) < 4


@dataclass(frozen=True, eq=False)
class Spellings:
    """A column's distinct cells, without their padding, and which of them each row has.

    In a long column of keys every cell is taken as it comes, so there a spelling may occur twice.
    """

    texts: Texts
    codes: Ints

    @classmethod
    def of(cls, cells: Texts) -> "Spellings":
        if _hardly_repeat(cells):
            return cls(trimmed(cells), np.arange(len(cells)))
        encoded = cells.dictionary_encode()
        bare = trimmed(encoded.dictionary).dictionary_encode()
        codes = encoded.indices.to_numpy()
        merged = len(bare.dictionary) < len(encoded.dictionary)
        return cls(bare.dictionary, bare.indices.to_numpy()[codes] if merged else codes)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def _lowered(self) -> Texts:
        return pc.utf8_lower(self.texts)

    def marked(self, markers: Iterable[str]) -> Bools:
        """Spellings that are one of these lower-case marks for a gap."""
        return among(self._lowered, markers)

    def rows(self, mask: Bools) -> int:
        """How many rows have one of these spellings."""
        return int(self.counts[mask].sum()) if mask.any() else 0

    def examples(self, mask: Bools, most: int = 3) -> list[str]:
        """The commonest of these spellings."""
        if not len(where := np.flatnonzero(mask)):
            return []
        commonest = self.texts.take(where[np.argsort(-self.counts[where], kind="stable")[: 10 * most]])
        return commonest.unique()[:most].to_pylist()

    def sample(self, mask: Bools) -> Texts:
        """Cells with these spellings, each about as often as it occurs."""
        codes = self.codes if mask.all() else self.codes[mask[self.codes]]
        return self.texts.take(codes[sample_rows(len(codes), 300)])
