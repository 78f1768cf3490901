"""Cells as the values that a known ``Column`` says they are."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bqr_core.data.columns import gaps
from bqr_core.data.columns.column import Column
from bqr_core.data.columns.dates import Moments, ParsedDates, from_numbers, parse_dates
from bqr_core.data.columns.levels import level_key, to_levels
from bqr_core.data.columns.numbers import parse_numerals, plain_numbers, to_floats
from bqr_core.data.columns.spellings import TEXT, Spellings, as_text, matches, str_array, text_array, trimmed
from bqr_core.data.pictures.cells import only_pictures
from bqr_core.records import Bools, Floats


def convert(values: pd.Series, column: Column, key_of: Callable[[str], str] = level_key) -> pd.Series:
    """Raw or typed cells as float64, category, datetime64 or str. What cannot be read becomes missing.

    The column's decimal mark and date order hold unless these cells plainly use another. Spellings with one
    ``key_of`` are one level.
    """
    if _is_converted(values, column):
        return _without_unused(values) if column.kind == "categorical" else values
    if column.kind == "picture":
        return only_pictures(values)
    if column.kind == "constant":
        column = _underlying(values, column)
    data: Any
    if column.kind == "numeric":
        data = without_gaps(_numbers(values, column), column)
    elif column.kind == "date":
        data = _dates(values, column)
    else:
        spellings = _spellings(values)
        absent = gaps.find_gaps(spellings, gaps.ALWAYS, column.missing)
        data = to_levels(spellings, absent, key_of) if column.kind == "categorical" else text_values(spellings, absent)
    return pd.Series(data, index=values.index, name=values.name, copy=False)


def unreadable(cells: pd.Series, typed: pd.Series, column: Column) -> Bools:
    """Among numbers or dates, the cells that became gaps without saying that they are one."""
    if column.kind not in ("numeric", "date") or cells.dtype.kind in ("iufb" if column.kind == "numeric" else "M"):
        return np.zeros(len(cells), dtype=bool)
    if (lost := typed.isna().to_numpy(copy=True)).any():
        spellings = Spellings.of(as_text(cells[lost]))
        lost[lost] = ~gaps.find_gaps(spellings, gaps.AMONG_NUMBERS, column.missing)[spellings.codes]
    if lost.any() and column.missing:  # -999,0 is as much a declared gap as -999
        lost &= convert(cells, replace(column, missing=())).isna().to_numpy()
    return lost


def _is_converted(values: pd.Series, column: Column) -> bool:
    """Pages convert the same few rows again and again."""
    if column.kind == "numeric" and values.dtype == np.float64:
        return without_gaps(numbers := values.to_numpy(), column) is numbers
    if column.kind != "categorical" or not isinstance(values.dtype, pd.CategoricalDtype):
        return False
    levels = values.dtype.categories
    return len(levels) <= 1000 and levels.dtype == "str" and _are_clean(tuple(levels.to_numpy()), column.missing)


@lru_cache(maxsize=512)
def _are_clean(levels: tuple[str, ...], missing: tuple[str, ...]) -> bool:
    spellings = Spellings.of(text_array(levels))
    cleaned = to_levels(spellings, gaps.find_gaps(spellings, gaps.ALWAYS, missing))
    return tuple(cleaned.categories) == levels


def _without_unused(values: pd.Series) -> pd.Series:
    codes, levels = values.array.codes, values.dtype.categories
    used = np.bincount(codes.astype(np.intp) + 1, minlength=len(levels) + 1)[1:] > 0
    if used.all():
        return values
    kept = pd.Categorical.from_codes(np.r_[np.cumsum(used) - 1, -1][codes], levels[used], validate=False)
    return pd.Series(kept, index=values.index, name=values.name, copy=False)


def holds_numbers(values: pd.Series) -> bool:
    return values.dtype.kind in "iuf"


def _underlying(values: pd.Series, column: Column) -> Column:
    """A constant is still a number, a date or a word."""
    first = values.dropna().iloc[:1]
    for kind in ("numeric", "date"):
        guess = replace(column, kind=kind)
        padded = kind == "numeric" and matches(as_text(first), r"0\d{2,}|True|False").any()
        if not padded and convert(first, guess).notna().all():
            return guess
    return replace(column, kind="categorical")


def without_gaps(numbers: Floats, column: Column) -> Floats:
    """Infinities and the column's declared missing values as NaN."""
    gone = np.isinf(numbers)
    if column.missing:
        declared = parse_numerals(text_array(column.missing))
        gone |= np.isin(numbers, declared.values(".", column.unit))
        gone |= np.isin(numbers, declared.values(column.decimal, column.unit))
    return np.where(gone, np.nan, numbers) if gone.any() else numbers


def _numbers(values: pd.Series, column: Column) -> Floats:
    if holds_numbers(values) or values.dtype.kind == "b":
        return values.to_numpy(dtype=np.float64, na_value=np.nan)
    cells = as_text(values)
    if column.decimal == "." and (numbers := plain_numbers(cells)) is not None:
        return numbers
    spellings = Spellings.of(cells)
    numerals = parse_numerals(spellings.texts)
    return numerals.values(numerals.mark_for(column.decimal, spellings.counts), column.unit)[spellings.codes]


def date_values(spellings: Spellings, datings: ParsedDates, order: str, column: Column) -> Moments:
    """A moment for each spelling. Among dates, a bare number is a date whose format was lost."""
    moments = datings.by_order[order]
    if np.isnat(moments).any():
        numbers = to_floats(spellings.texts, matches(spellings.texts, r"\d{5,13}(\.\d+)?"))
        moments = np.where(np.isnat(moments), from_numbers(numbers), moments)
    return _without_declared(moments, column)


def _without_declared(moments: Moments, column: Column) -> Moments:
    if not column.missing:
        return moments
    declared = parse_dates(text_array(column.missing)).by_order[column.date_order]
    return np.where(np.isin(moments, declared), np.datetime64("NaT"), moments)


def _dates(values: pd.Series, column: Column) -> Moments:
    if values.dtype.kind == "M":
        moments = pa.array(values).cast(pa.timestamp("us"), safe=False)  # in UTC, if there is a time zone
        return _without_declared(moments.to_numpy(zero_copy_only=False), column)
    spellings = Spellings.of(as_text(values))
    datings = parse_dates(spellings.texts)
    order = datings.order_for(column.date_order, spellings.counts)
    return date_values(spellings, datings, order, column)[spellings.codes]


def _spellings(values: pd.Series) -> Spellings:
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return Spellings.of(as_text(values))
    codes, present = pd.factorize(values.cat.codes.to_numpy())
    names = pa.concat_arrays([as_text(values.cat.categories.to_series()), text_array([""])])
    return Spellings(trimmed(names.take(present.astype(np.int64) % len(names))), codes)


def text_values(spellings: Spellings, absent: Bools) -> pd.api.extensions.ExtensionArray:
    texts = pc.if_else(absent, pa.scalar(None, TEXT), spellings.texts) if absent.any() else spellings.texts
    in_order = len(texts) == len(spellings.codes) and (np.diff(spellings.codes) == 1).all()
    return str_array(texts if in_order else texts.take(spellings.codes))
