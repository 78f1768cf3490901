"""How a column's cells are written, where its typed values no longer show it. A model remembers this."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from bqr_core.data.columns.column import Column
from bqr_core.data.columns.converting import convert, unreadable
from bqr_core.data.columns.numbers import extract, normalised, to_floats
from bqr_core.data.columns.spellings import Spellings, Texts, as_text, is_blank, matches, sample_rows
from bqr_core.records import Floats

HABITUAL, MOST_GAP_WORDS = 3, 10  # a word among numbers is a habit from this many rows

_DAY_AND_MONTH = r"^(?:\pL+\.?,? )?\d\d?(?P<mark>[-/. ]) ?\d\d?[-/. ]"
_OFFSET = r"(?i)(?::\d\d|t\d{6})(?:[.,]\d+)?[a-z. ]*(?P<side>[-+])(?P<hours>\d\d?):?(?P<minutes>(?:\d\d)?)\b"
_IN_UTC = r"(?i).*(?:\d ?z|utc|gmt)"


def with_habits(column: Column, cells: pd.Series, typed: pd.Series) -> Column:
    """The column, with what its training cells tell of the next file's."""
    if column.kind not in ("numeric", "date"):
        return column
    if words := _gap_words(cells, typed, column):
        column = replace(column, missing=(*column.missing, *words))
    if column.kind == "numeric":
        return column
    read = np.flatnonzero(typed.notna())
    sample = cells.iloc[read[sample_rows(len(read))]]
    offsets = utc_offsets(sample)
    naive = np.isnan(offsets)
    zone = "" if naive.all() else None if naive.any() else zone_name(pd.Series(offsets).mode()[0])
    return replace(column, date_mark="" if cells.dtype.kind == "M" else date_mark(as_text(sample)), zone=zone)


def _gap_words(cells: pd.Series, typed: pd.Series, column: Column) -> list[str]:
    """Such as "refused". The model learns them as gaps, so in new rows they are no fault."""
    if not (lost := unreadable(cells, typed, column)).any():
        return []
    spellings = Spellings.of(as_text(cells[lost]))
    habitual = (spellings.counts >= HABITUAL) & matches(spellings.texts, r"\PN{1,40}")
    return spellings.examples(habitual, MOST_GAP_WORDS)


def date_mark(texts: Texts) -> str:
    """What stands between day and month where both are numbers and could swap, as in 03/04/2024. Else ""."""
    marks = extract(normalised(texts), _DAY_AND_MONTH)["mark"]
    return next(iter(marks.filter(~is_blank(marks)).to_pandas().mode()), "")


def utc_offsets(cells: pd.Series) -> Floats:
    """The minutes by which each time says that it is ahead of UTC, and NaN where it does not say."""
    if cells.dtype.kind == "M":
        if not getattr(pa.array(cells.iloc[:0]).type, "tz", None):
            return np.full(len(cells), np.nan)
        in_utc, on_the_clock = (
            convert(each, Column("", "date")).to_numpy() for each in (cells, cells.dt.tz_localize(None))
        )
        return (on_the_clock - in_utc) / np.timedelta64(1, "m")
    spellings = Spellings.of(as_text(cells))
    texts = normalised(spellings.texts)
    part = extract(texts, _OFFSET)
    found = ~is_blank(part["side"])
    minutes = 60 * to_floats(part["hours"], found) + np.nan_to_num(
        to_floats(part["minutes"], ~is_blank(part["minutes"]))
    )
    signed = np.where(matches(part["side"], "-"), -minutes, minutes)
    return np.where(~found & matches(texts, _IN_UTC), 0, signed)[spellings.codes]


def with_zones(typed: pd.DataFrame, zones: Mapping[str, str]) -> pd.DataFrame:
    """The reader gives times in UTC. This gives them back the offset that they were written with."""
    zoned = typed.copy(deep=False)
    for name, zone in zones.items():
        if name in typed.columns and pd.api.types.is_datetime64_dtype(typed[name]):
            zoned[name] = typed[name].dt.tz_localize("UTC").dt.tz_convert(zone)
    return zoned


def zone_name(offset: float) -> str:
    """Such as UTC+09:00, which pandas takes as a time zone."""
    hours, minutes = divmod(round(abs(offset)), 60)
    return f"UTC{'-' if offset < 0 else '+'}{hours % 24:02}:{minutes:02}"
