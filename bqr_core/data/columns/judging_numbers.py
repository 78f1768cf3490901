"""Is this a column of numbers, and how are they written?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from bqr_core.data.columns.column import Column
from bqr_core.data.columns.converting import without_gaps
from bqr_core.data.columns.hints import NameHints
from bqr_core.data.columns.numbers import CLOCK, Numerals, other_mark, parse_numerals, plain_numbers
from bqr_core.data.columns.spellings import Spellings, Texts, is_blank, matches, sample_rows
from bqr_core.data.columns.typed_column import ColumnOptions, TypedColumn
from bqr_core.records import Bools, Floats
from bqr_core.words import counted, listed, quoted

_FEW_LEVELS = 12
_LETTERED_AMOUNT = r"-?[A-Za-z]{1,3} ?\d[\d.,' ]*[.,]\d\d"  # RM12.50 may be money, and E11.65 is a diagnosis
_IP_ADDRESS = r"(?:(?:1?\d?\d|2[0-4]\d|25[0-5])\.){3}(?:1?\d?\d|2[0-4]\d|25[0-5])"  # 192.168.100.200 is no number


def from_floats(name: str, numbers: Floats, options: ColumnOptions, column: Column | None = None) -> TypedColumn:
    column = column or Column(name, "numeric", decimal=options.decimal or ".", missing=options.missing)
    result = TypedColumn(column, without_gaps(numbers, column))
    if result.values is not numbers:
        declared = np.isnan(result.values) & np.isfinite(numbers)
        result.note_missing(int(np.isinf(numbers).sum()), "infinite")
        result.note_missing(int(declared.sum()), "", [f"{value:.15g}" for value in np.unique(numbers[declared])])
    return result


def from_plain_cells(name: str, cells: Texts, options: ColumnOptions) -> TypedColumn | None:
    """The quick way. None unless every cell is a bare number, or blank, and no point could separate thousands."""
    if (numbers := plain_numbers(cells)) is None:
        return None
    sample = cells.take(sample_rows(len(cells)))
    proven = ((pointed := matches(sample, r".*\..*")) & ~matches(sample, r"[-+]?[1-9]\d{0,2}\.\d{3}")).any()
    if not proven and (pointed.any() or (numbers > np.floor(numbers)).any()):
        return None
    result = from_floats(name, numbers, replace(options, decimal=".") if proven else options)
    if proven:
        result.proven["decimal"] = "."
    if absent := int(np.isnan(numbers).sum()):
        blanks = int(is_blank(cells).sum())
        result.note_missing(blanks, "blank")
        result.note_missing(absent - blanks, "", ["NaN"])
    return result


def _mostly_numbers(spellings: Spellings, numbers: Floats, unreadable: Bools) -> bool:
    good, bad = spellings.rows(~np.isnan(numbers)), spellings.rows(unreadable)
    if len(pd.unique(numbers[~np.isnan(numbers)])) <= _FEW_LEVELS:  # in 0, 1, 2, "3+" the last is a level
        return good >= 4 * bad and (bad <= max(1, 0.01 * good) or (int(unreadable.sum()) == bad and good >= 9 * bad))
    return good >= bad * (0.25 if unreadable.sum() <= 5 else 3 if (numbers > np.floor(numbers)).any() else 9)


def _choose_mark(spellings: Spellings, numerals: Numerals, options: ColumnOptions) -> tuple[str, bool]:
    """The decimal mark, and whether the cells prove it."""
    point, comma = (spellings.rows(numerals.only_with(mark)) for mark in ".,")
    if point == comma:
        return options.decimal or options.likely_decimal or ("," if options.continental else "."), False
    mark = "." if point > comma else ","
    chosen = numerals.mark_for(options.decimal or mark, spellings.counts)
    return chosen, chosen == mark


def from_spellings(name: str, spellings: Spellings, gaps: Bools, options: ColumnOptions) -> TypedColumn | None:
    forced = options.kind == "numeric"
    sample = spellings.sample(~gaps)
    if not forced and (parse_numerals(sample).numeric.mean() < 0.15 or matches(sample, _IP_ADDRESS).all()):
        return None
    numerals = parse_numerals(spellings.texts)
    mark, proven = _choose_mark(spellings, numerals, options)
    unit = numerals.main_unit(spellings.counts)
    numbers = numerals.values(mark, unit)
    read = ~np.isnan(numbers)
    unreadable = ~read & ~gaps
    coded = unreadable.any() and NameHints(name).names_things  # C536379 among invoice numbers is one too
    if not forced and (coded or not _mostly_numbers(spellings, numbers, unreadable)):
        return None
    column = Column(name, "numeric", decimal=mark, unit=unit, missing=options.missing)
    result = from_floats(name, numbers[spellings.codes], options, column)
    result.note_gaps(spellings, gaps & ~read, unreadable)
    _note_spelling(result, spellings, numerals, numbers)
    ambiguous = numerals.ambiguous & read
    if proven:
        result.proven["decimal"] = mark
    elif ambiguous.any() and not options.decimal:
        result.guessed = "decimal"
    # With nothing European about the file, 1.234 is no riddle.
    if result.guessed and (options.continental or matches(spellings.texts.filter(ambiguous), ".*,.*").any()):
        where = int(ambiguous.argmax())
        taken, other = numbers[where], numerals.by_mark[other_mark(mark)][where]
        text = f"{quoted(spellings.texts[where].as_py())} in {name} is read as {taken:.15g}, but could be {other:.15g}."
        result.ask(f"{text} Set the decimal mark to settle it.", "decimal", mark, other_mark(mark))
    return result


def _note_spelling(result: TypedColumn, spellings: Spellings, numerals: Numerals, numbers: Floats) -> None:
    name, mark, unit = result.column.name, result.column.decimal, result.column.unit
    read = np.isfinite(numbers)
    pointed, with_unit = matches(spellings.texts, r"[^.,]*\.\d+[^.,]*"), numerals.unit_codes > 0
    marked = matches(spellings.texts, r".*\d[.,' \x{a0}\x{202f}’]\d.*") & ~pointed

    def example(mask: Bools) -> str:
        where = int((mask & read).argmax())
        return f"{quoted(spellings.texts[where].as_py())} is read as {numbers[where]:.10g}"

    if unit == CLOCK:
        result.notes.append(f"{name} holds times, counted in hours: {example(with_unit)}.")
    elif (dressed := (with_unit | marked | (numerals.ambiguous & (mark == ","))) & read).any():
        result.notes.append(f"{name} holds numbers: {example(dressed)}.")
    scaled, bracketed = numerals.scaled & read, numerals.bracketed & read
    result.notes += [f"In {name}, {example(rare)}." for rare in (scaled, bracketed) if rare.any()]
    if rows := spellings.rows(strays := numerals.only_with(other_mark(mark)) & read):
        result.notes.append(f"{counted(rows, 'cell')} in {name} came with the other decimal mark: {example(strays)}.")
    bare = read & ~with_unit & (numbers != 0)
    if unit == "%" and bare.any() and np.abs(numbers[bare]).max() <= 1:
        result.notes.append(f"{name} mixes percentages with bare numbers, which may be shares: {example(bare)}%.")


def note_near_miss(result: TypedColumn, spellings: Spellings, gaps: Bools) -> None:
    """Say why a column that is largely numbers was not read as numbers."""
    if result.column.kind == "text" or (~gaps).sum() <= _FEW_LEVELS or NameHints(result.column.name).names_things:
        return
    sample = spellings.sample(~gaps)
    numerals, name = parse_numerals(sample), result.column.name
    if (amounts := numerals.numeric | matches(sample, _LETTERED_AMOUNT)).mean() < 0.5:
        return
    if np.isnan(numerals.values(".", numerals.main_unit(np.ones(len(sample), int)))).all():  # no kind would help
        text = f"{name} holds cells such as {quoted(sample.filter(amounts)[0].as_py())}, which are not read as numbers."
        result.notes.append(f"{text} If they are amounts, write them as plain numbers in the file.")
        return
    units = [numerals.units[code] for code in np.unique(numerals.unit_codes[numerals.numeric & numerals.familiar])]
    odd = sample.filter(np.isnan(numerals.values(".", ""))).unique().to_pylist()
    if len(units := [unit for unit in units if unit]) > 1:
        text = f"mixes units ({listed(units)}), so it is not read as numbers. Convert it to one unit in the file."
    elif odd:
        text = f"mixes numbers with cells such as {quoted(odd[0])}, so it is not read as numbers."
    else:
        return
    fix = "Set its kind to numeric to treat the odd cells as missing."
    result.ask(f"{name} {text} {fix}", "kinds", result.column.kind, "numeric")
