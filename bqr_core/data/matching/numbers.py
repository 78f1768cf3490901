"""New numbers: the decimal mark, 13% against 0.13, and a flag's words against its 0 and 1."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from bqr_core.data.cell_text import cell_text
from bqr_core.data.codes import NumberCode
from bqr_core.data.columns import convert
from bqr_core.data.columns.converting import holds_numbers
from bqr_core.data.columns.numbers import CLOCK, other_mark, parse_numerals
from bqr_core.data.columns.spellings import Spellings, as_text, matches, sample_rows
from bqr_core.data.matching.levels import truth_of
from bqr_core.data.matching.match import Match, Writing
from bqr_core.records import Bools, Floats
from bqr_core.stats.thinning import evenly

DECISIVE = 100  # the odds at which the training values settle which of two readings is meant
FEWEST_SHARES = 8
CELLS_FOR_PROOF = 20_000

# A spreadsheet shows these units, but holds the share of a whole.
_PER_WHOLE = {"%": 100, "‰": 1000, CLOCK: 24}
_WITH_UNIT = {"%": r".*[%％٪].*", "‰": r".*‰.*", CLOCK: r".*:.*"}
_THOUSANDS_OR_THOUSANDTHS = r"\PN*\pN{1,3}[.,]\pN{3}\PN*"


def match_numbers(code: NumberCode, cells: pd.Series, writing: Writing) -> Match:
    column = replace(code.column, decimal=writing.decimal or code.column.decimal)
    match = Match(column.name, cells, convert(cells, column))
    if not (writing.decimal or holds_numbers(cells)) and may_be_thousands(cells):
        _settle_mark(match, code, writing)
    _settle_scale(match, code)
    if code.whole and code.low >= 0 and code.high <= 1 and not holds_numbers(cells):
        _read_flag_words(match)
    return match


def may_be_thousands(cells: pd.Series) -> bool:
    return not holds_numbers(cells) and bool(matches(as_text(cells), _THOUSANDS_OR_THOUSANDTHS).any())


def proven_marks(columns: Sequence[pd.Series]) -> set[str]:
    """The decimal marks that some cells of these columns cannot do without."""
    texts = [as_text(cells) for cells in columns if not holds_numbers(cells)]
    some = pa.concat_arrays(
        [each.take(sample_rows(len(each), max(20, CELLS_FOR_PROOF // len(texts)))) for each in texts]
    )
    numerals = parse_numerals(Spellings.of(some).texts)
    return {mark for mark in ".," if numerals.only_with(mark).any()}


def _settle_mark(match: Match, code: NumberCode, writing: Writing) -> None:
    """1.250 can be read in two ways, a thousandfold apart."""
    mark = other_mark(code.column.decimal)
    other = convert(match.cells, replace(code.column, decimal=mark)).to_numpy()
    if not (rows := _differing(match, other)).any():
        return
    likelier = _likelier(code, match.values.to_numpy()[rows], other[rows])
    presumed = writing.alike or (mark == "," and "," not in match.example(rows))
    if likelier > 0 and not writing.alike:
        match.values = match.values.mask(rows, other)
        match.note(
            f'"{mark}" is taken as the decimal mark, unlike in the training file, since that puts the values in the '
            "training range."
        )
    elif likelier > 0 or not (likelier or presumed):
        _doubt_between(match, rows, other, "Set the decimal mark (--decimal) to settle it.")


def _settle_scale(match: Match, code: NumberCode) -> None:
    """A percentage that has lost or gained its sign may have been divided by 100 on the way, or not."""
    values, unit = match.values.to_numpy(), code.column.unit
    if unit in _PER_WHOLE:
        other = np.where(_has_unit(match.cells, unit), values, np.round(values * _PER_WHOLE[unit], 10))
    elif not unit and (signed := _has_unit(match.cells, "%")).any():
        other = np.where(signed, values / 100, values)
    else:
        if not unit and _look_like_shares(values, code):
            _doubt_between(match, np.abs(values) > 0, values * 100, "If they are shares, multiply them by 100.")
        return
    if not (rows := _differing(match, other)).any():
        return
    if (likelier := _likelier(code, values[rows], other[rows])) > 0:
        match.values = match.values.mask(rows, other)
        match.note(f"{match.example(rows)} is read as {cell_text(other[rows][0])}, on the scale of the training rows.")
    elif not likelier:
        way = f"with its unit ({unit})" if unit else "as a plain number"
        _doubt_between(match, rows, other, f"Write each {way}, as in training.")


def _has_unit(cells: pd.Series, unit: str) -> Bools:
    return np.zeros(len(cells), dtype=bool) if holds_numbers(cells) else matches(as_text(cells), _WITH_UNIT[unit])


def _look_like_shares(values: Floats, code: NumberCode) -> bool:
    """Where neither side has a sign: many values, all under 1, in a column whose own were nearly all 1 to 100."""
    if code.low < 0 or code.high > 100 or (np.abs(values) > 1).any():
        return False
    shares, above_zero = np.unique(values[values > 0]), [value for value in code.quantiles if value > 0]
    return len(shares) >= FEWEST_SHARES and len(above_zero) > 8 and above_zero[1] > 1


def _differing(match: Match, other: Floats) -> Bools:
    return np.abs(match.values.to_numpy() - other) > 0


def _likelier(code: NumberCode, first: Floats, second: Floats) -> int:
    """1 if the training values speak clearly for the second reading of some cells, -1 for the first, and else 0."""
    _, distinct = np.unique(first, return_index=True)
    some = distinct[evenly(len(distinct), 200)]
    log_odds = np.log(_share_near(code, second[some]) / _share_near(code, first[some])).sum()
    return int(np.sign(log_odds)) if abs(log_odds) > np.log(DECISIVE) else 0


def _share_near(code: NumberCode, values: Floats) -> Floats:
    """The share of training within a factor of 3 of each value, with a floor for what its quantiles cannot show."""
    with np.errstate(over="ignore"):
        low, high = np.sort([values / 3, values * 3], axis=0)
    near = np.searchsorted(code.quantiles, high, "right") - np.searchsorted(code.quantiles, low)
    floor = np.where((high < code.low) | (low > code.high), 0.05, 0.5)
    return np.where(code.unfamiliar(pd.Series(values)), 0.003, np.maximum(near, floor)) / len(code.quantiles)


def _doubt_between(match: Match, rows: Bools, other: Floats, fix: str) -> None:
    taken, rival = (cell_text(float(values[rows][0])) for values in (match.values.to_numpy(), other))
    cause = f"{match.example(rows)} is read as {taken}, but could mean {rival}."
    match.doubt(rows, "which can be read in two ways", cause, fix)


def _read_flag_words(match: Match) -> None:
    if not (lost := match.values.isna().to_numpy()).any():
        return
    spellings = Spellings.of(as_text(match.cells))
    truths = np.array([truth_of(text) for text in spellings.texts.to_pylist()], dtype=float)[spellings.codes]
    if (rows := lost & ~np.isnan(truths)).any():
        match.values = match.values.mask(rows, truths)
        match.note(f"{match.example(rows)} is read as {truths[rows][0]:.0f}.")
