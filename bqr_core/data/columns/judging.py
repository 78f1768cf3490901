"""The kind of each column, from its cells and its name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bqr_core.data.columns import gaps, judging_dates, judging_numbers, keys
from bqr_core.data.columns.column import Column, Kind
from bqr_core.data.columns.converting import convert, holds_numbers, text_values
from bqr_core.data.columns.habits import with_habits
from bqr_core.data.columns.hints import NameHints
from bqr_core.data.columns.levels import level_key, level_name, to_levels
from bqr_core.data.columns.spellings import Spellings, Texts, among, as_text, matches
from bqr_core.data.columns.typed_column import ColumnOptions, TypedColumn
from bqr_core.data.pictures.cells import holds_pictures, only_pictures, path_columns
from bqr_core.words import quoted


def judge(frame: pd.DataFrame) -> tuple[Column, ...]:
    """How to read each column of a raw or typed table."""
    return tuple(result.column for result in examine_all(frame, {}))


def examine_all(frame: pd.DataFrame, options: Mapping[str, ColumnOptions]) -> list[TypedColumn]:
    """Each column, typed. One whose decimal mark or date order is open follows those that prove theirs."""
    options = {**options, **dict.fromkeys(path_columns(frame), ColumnOptions(kind="identifier"))}
    columns = [(str(name), values, options.get(str(name), ColumnOptions())) for name, values in frame.items()]
    results = [examine(*column, alone=len(columns) == 1) for column in columns]
    proven = {pair for result in results for pair in result.proven.items()}
    proofs: dict[str, Any] = {key: {way for of, way in proven if of == key} for key in ("decimal", "date_order")}
    for index, (name, values, given) in enumerate(columns):
        option = results[index].guessed
        # Semicolons speak for a decimal comma, so there a point in another column is no more than a good guess.
        if option == "decimal" and proofs[option] == {"."} and given.continental:
            results[index] = examine(name, values, replace(given, likely_decimal="."))
        elif option and len(proofs[option]) == 1:
            results[index] = examine(name, values, replace(given, **{option: min(proofs[option])}))
        elif option and "," in proofs["decimal"] and not given.continental:
            results[index] = examine(name, values, replace(given, continental=True))
        elif len(proofs["decimal"]) == 1 and not (results[index].proven or given.decimal):
            # Whole numbers today may have decimals in the next file.
            results[index].column = replace(results[index].column, decimal=min(proofs["decimal"]))
    for result, (_, values, _) in zip(results, columns, strict=True):
        result.column = with_habits(result.column, values, pd.Series(result.values, copy=False))
    return results


def examine(name: str, values: pd.Series, options: ColumnOptions, *, alone: bool = False) -> TypedColumn:
    if options.kind == "picture" or holds_pictures(values):
        return TypedColumn(Column(name, "picture"), only_pictures(values).array)
    if options.kind not in (None, "numeric", "date"):
        return _as_words(name, Spellings.of(as_text(values)), options)
    if values.dtype.kind == "M" and options.kind != "numeric":
        column = Column(name, "date", missing=options.missing)
        result = TypedColumn(column, convert(values, column).to_numpy())
        result.note_missing(int(np.isnat(result.values).sum()), "blank")
        if isinstance(values.dtype, pd.DatetimeTZDtype):
            result.notes.append(f"Times with a time zone in {name} are converted to UTC.")
    elif holds_numbers(values) and options.kind != "date":
        numbers = values.to_numpy(dtype=np.float64, na_value=np.nan)
        result = judging_numbers.from_floats(name, numbers, options)
        result.note_missing(int(np.isnan(numbers).sum()), "blank")
    elif isinstance(values.dtype, pd.CategoricalDtype) and not options.kind:
        result = _as_words(name, Spellings.of(as_text(values)), options, typed=True)
    else:
        result = _from_cells(name, as_text(values), options)
    if options.kind:
        return result
    if len(values) > 1 and _never_varies(result):
        kept = result.column.kind not in ("text", "identifier")
        result.column = replace(result.column, kind="constant")
        result.values = result.values if kept else convert(values, result.column).array
    elif result.column.kind == "numeric" and not result.column.unit and not alone:
        return _reconsider_numbers(result, values, options)
    return result


def _never_varies(result: TypedColumn) -> bool:
    """One value beside gaps does vary: it is a flag."""
    values = result.values.codes if isinstance(result.values, pd.Categorical) else result.values
    return all(len(pd.unique(part)) == 1 for part in (values[:50], values))


def _from_cells(name: str, cells: Texts, options: ColumnOptions) -> TypedColumn:
    if options.kind != "date" and (result := judging_numbers.from_plain_cells(name, cells, options)):
        return result
    spellings = Spellings.of(cells)
    absent = gaps.find_gaps(spellings, gaps.AMONG_NUMBERS, options.missing)
    if not options.kind and len(absent) < 1000 and not matches(spellings.texts, r"(?s).*\p{Nd}.*").any():
        return _as_words(name, spellings, options)
    if options.kind != "date" and (result := judging_numbers.from_spellings(name, spellings, absent, options)):
        return result
    if result := judging_dates.from_spellings(name, spellings, absent, options):
        return result
    result = _as_words(name, spellings, options)
    judging_numbers.note_near_miss(result, spellings, absent)
    return result


def _reconsider_numbers(result: TypedColumn, values: pd.Series, options: ColumnOptions) -> TypedColumn:
    """Numbers may be dates, keys or codes in disguise."""
    name, hints = result.column.name, NameHints(result.column.name)
    numbers = gaps.present(result.values)
    if not len(numbers):
        return result
    if (hints.date or judging_dates.are_recent_days(numbers, hints)) and (dated := judging_dates.from_counts(result)):
        return dated
    day_counts = len(numbers) >= 10 and numbers.min() >= 36_526 and numbers.max() < 49_310  # 2000 to 2034
    if day_counts and not (hints.measure or hints.names_things):
        text = f"The numbers in {name} could all be Excel's dates, without their format. If so, set its kind to date."
        result.ask(text, "kinds", "numeric", "date")
        return result
    may_name = values.dtype.kind != "f" or hints.key or hints.code or hints.postcode
    if not may_name or any((part != np.floor(part)).any() for part in (numbers[:200], numbers)):
        return result
    written = not holds_numbers(values) or numbers.min() >= keys.LONG  # floats lose a long key's last digits
    kind, *others = keys.kinds_of_whole_numbers(numbers, hints, as_text(values) if written else None)
    if kind != "numeric":
        result = _as_words(name, Spellings.of(as_text(values)), replace(options, kind=kind))
    if kind == "categorical":
        result.notes.append(f"The numbers in {name} look like codes, and are read as categories.")
    if others:
        what = "codes" if "categorical" in others else "keys"
        text = f"The numbers in {name}, such as {numbers[0]:.0f}, could be {what} or measurements. It is read as {kind}"
        result.ask(f"{text}; set its kind if it is {others[0]}.", "kinds", kind, *others)
    return result


def _as_words(name: str, spellings: Spellings, options: ColumnOptions, *, typed: bool = False) -> TypedColumn:
    """Categories, text or identifiers. ``typed`` categories were chosen by someone, so each one is a level."""
    hints = NameHints(name)
    markers = () if typed else gaps.markers_among_levels(spellings, names_places=hints.place)
    kept = {level_key(word) for word in options.not_missing}
    missing = (*options.missing, *(marker for marker in markers if level_key(marker) not in kept))
    absent = gaps.find_gaps(spellings, gaps.ALWAYS, missing)
    kind: Kind = options.kind or "categorical"
    if not options.kind and not absent.all():
        kind = keys.kind_of_words(spellings, ~absent, hints)
    column = Column(name, kind, missing=missing)
    if kind in ("text", "identifier"):
        result = TypedColumn(column, text_values(spellings, absent))
    else:
        result = TypedColumn(column, to_levels(spellings, absent))
        _note_merged(result, spellings.texts.filter(~absent))
    result.note_gaps(spellings, absent)
    if kind == "categorical" and not (typed or "na" in kept) and (among(spellings.texts, ["NA"]) & ~absent).any():
        result.ask(f'"NA" in {name} is read as a category. Declare it missing if it marks a gap.', "missing_in", "NA")
    return result


def _note_merged(result: TypedColumn, spellings: Texts) -> None:
    levels = result.values.categories
    if len(levels) == len(spellings):
        return
    name_of = {level_key(level): level for level in levels}
    for text in spellings.to_pylist():
        if (level := name_of.get(level_key(text), level_name(text))) != level_name(text):
            example = f"{quoted(text)} is read as {quoted(level)}"
            result.notes.append(f"Spellings of one level in {result.column.name} are merged: {example}.")
            return
