"""Every column of the new rows, matched to the model's."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from bqr_core.data.codes import Code
from bqr_core.data.columns import Column
from bqr_core.data.columns.converting import unreadable
from bqr_core.data.matching.dates import checked_zone, match_dates, proven_orders
from bqr_core.data.matching.levels import match_levels
from bqr_core.data.matching.match import Doubt, Match, Writing
from bqr_core.data.matching.numbers import match_numbers, may_be_thousands, proven_marks
from bqr_core.words import counted


@dataclass(frozen=True, eq=False)
class MatchedRows:
    """``notes`` tell how cells were matched, and ``unseen`` lists by column the levels that training never had."""

    typed: pd.DataFrame
    notes: tuple[str, ...]
    doubts: tuple[Doubt, ...]
    unseen: dict[str, list[str]]


def match_rows(codes: Iterable[Code], cells: pd.DataFrame, writing: Writing) -> MatchedRows:
    """``cells`` are raw or typed, under the model's names. Columns keep the kinds that they had in training."""
    pairs = [(code, cells[code.column.name]) for code in codes]
    writing = _as_shown(writing, pairs)
    matches = [_match_column(code, given, writing) for code, given in pairs]
    return MatchedRows(
        pd.DataFrame({match.column: match.values.array for match in matches}, index=cells.index, copy=False),
        tuple(note for match in matches for note in match.notes),
        tuple(doubt for match in matches for doubt in match.doubts),
        {match.column: match.unseen for match in matches if match.unseen},
    )


def _as_shown(writing: Writing, pairs: list[tuple[Code, pd.Series]]) -> Writing:
    """What one column proves holds for the others, unless the columns disagree, now or in training."""
    numbers, dates = ([pair for pair in pairs if pair[0].column.kind == kind] for kind in ("numeric", "date"))
    decimal, order = writing.decimal, writing.date_order
    one_mark = len({code.column.decimal for code, _ in numbers}) == 1
    if not decimal and one_mark and any(may_be_thousands(cells) for _, cells in numbers):
        decimal = _only([proven_marks([cells for _, cells in numbers])])
    if (
        not order
        and len(dates) > 1
        and len({code.column.date_order for code, _ in dates if code.column.date_mark != ""}) < 2
    ):
        order = _only(proven_orders(cells) for _, cells in dates)
    zone = checked_zone(writing.time_zone) if writing.time_zone else None
    return replace(writing, decimal=decimal, date_order=order, time_zone=zone)


def _only(proofs: Iterable[set[str]]) -> str | None:
    every = set[str]().union(*proofs)
    return every.pop() if len(every) == 1 else None


def _match_text(code: Code, cells: pd.Series, writing: Writing) -> Match:
    return Match(code.column.name, cells, code.read(cells))


_MATCHER_OF_KIND: dict[str, Callable[[Any, pd.Series, Writing], Match]] = {
    "numeric": match_numbers, "date": match_dates, "categorical": match_levels, "text": _match_text,
    "picture": _match_text,
}  # fmt: skip


def _match_column(code: Code, cells: pd.Series, writing: Writing) -> Match:
    match = _MATCHER_OF_KIND[code.column.kind](code, cells, writing)
    match.doubts += unreadable_doubts(code.column, cells, match.values)
    return match


def unreadable_doubts(column: Column, cells: pd.Series, typed: pd.Series) -> list[Doubt]:
    """One doubt if any of these cells are no number or date, and no known mark for a gap either."""
    match = Match(column.name, cells, typed)
    if (rows := unreadable(cells, typed, column)).any():
        what = f"cannot be read as a {'date' if column.kind == 'date' else 'number'}"
        what += f" in {column.unit}" if column.unit else ""
        cause = f"{counted(int(rows.sum()), 'cell')} such as {match.example(rows)} {what}."
        match.doubt(rows, f"which {what}", cause, "Mend such cells, or declare them missing (--missing).")
    return match.doubts
