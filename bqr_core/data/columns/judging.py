"""The kind of each column, from its cells and its name."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bqr_core.data.columns import gaps, judging_dates, judging_numbers, keys
from bqr_core.data.columns.column import Column, Kind
from bqr_core.data.columns.converting import convert, holds_numbers, text_values
from bqr_core.data.columns.hints import hints_of
from bqr_core.data.columns.levels import level_key, level_name, to_levels
from bqr_core.data.columns.spellings import Spellings, Texts, as_text, matches
from bqr_core.data.columns.verdict import Advice, Verdict
from bqr_core.words import quoted


def judge(frame: pd.DataFrame) -> tuple[Column, ...]:
    """How to read each column of a raw or typed table."""
    return tuple(verdict.column for verdict in examine_all(frame, {}))


def examine_all(frame: pd.DataFrame, advice: Mapping[str, Advice]) -> list[Verdict]:
    """A verdict for each column. One whose decimal mark or date order is open follows those that prove theirs."""
    columns = [(str(name), values, advice.get(str(name), Advice())) for name, values in frame.items()]
    verdicts = [examine(*column, alone=len(columns) == 1) for column in columns]
    proofs = {
        option: {verdict.proven[option] for verdict in verdicts if option in verdict.proven}
        for option in ("decimal", "date_order")
    }
    for index, (name, values, given) in enumerate(columns):
        option = verdicts[index].guessed
        # Semicolons speak for a decimal comma, so there a point in another column is no more than a good guess.
        if option == "decimal" and proofs[option] == {"."} and given.continental:
            verdicts[index] = examine(name, values, replace(given, likely_decimal="."))
        elif option == "decimal" and len(proofs[option]) == 1:
            verdicts[index] = examine(name, values, replace(given, decimal=min(proofs[option])))
        elif option == "date_order" and len(proofs[option]) == 1:
            verdicts[index] = examine(name, values, replace(given, date_order=min(proofs[option])))
        elif option and "," in proofs["decimal"] and not given.continental:
            verdicts[index] = examine(name, values, replace(given, continental=True))
        elif len(proofs["decimal"]) == 1 and not (verdicts[index].proven or given.decimal):
            # Whole numbers today may have decimals in the next file.
            verdicts[index].column = replace(verdicts[index].column, decimal=min(proofs["decimal"]))
    return verdicts


def examine(name: str, values: pd.Series, advice: Advice, *, alone: bool = False) -> Verdict:
    cells = None
    if advice.kind not in (None, "numeric", "date"):
        return _as_words(name, Spellings.of(as_text(values)), advice)
    if values.dtype.kind == "M" and advice.kind != "numeric":
        column = Column(name, "date", missing=advice.missing)
        verdict = Verdict(column, convert(values, column).to_numpy())
        verdict.note_missing(int(np.isnat(verdict.values).sum()), "blank")
    elif holds_numbers(values) and advice.kind != "date":
        numbers = values.to_numpy(dtype=np.float64, na_value=np.nan)
        verdict = judging_numbers.from_floats(name, numbers, advice)
        verdict.note_missing(int(np.isnan(numbers).sum()), "blank")
    elif isinstance(values.dtype, pd.CategoricalDtype) and not advice.kind:
        verdict = _as_words(name, Spellings.of(as_text(values)), advice, typed=True)
    else:
        cells = as_text(values)
        verdict = _from_cells(name, cells, advice)
    if advice.kind:
        return verdict
    if len(values) > 1 and _never_varies(verdict):
        kept = verdict.column.kind not in ("text", "identifier")
        verdict.column = replace(verdict.column, kind="constant")
        verdict.values = verdict.values if kept else convert(values, verdict.column).array
    elif verdict.column.kind == "numeric" and not verdict.column.unit and not alone:
        return _reconsider_numbers(verdict, values, cells, advice)
    return verdict


def _never_varies(verdict: Verdict) -> bool:
    """One value beside gaps does vary: it is a flag."""
    values = verdict.values.codes if isinstance(verdict.values, pd.Categorical) else verdict.values
    return all(len(pd.unique(part)) == 1 for part in (values[:50], values))


def _from_cells(name: str, cells: Texts, advice: Advice) -> Verdict:
    if advice.kind != "date" and (verdict := judging_numbers.from_plain_cells(name, cells, advice)):
        return verdict
    spellings = Spellings.of(cells)
    absent = gaps.find_gaps(spellings, gaps.AMONG_NUMBERS, advice.missing)
    if not advice.kind and len(absent) < 1000 and not matches(spellings.texts, "(?s).*[0-9０-９].*").any():
        return _as_words(name, spellings, advice)
    if advice.kind != "date" and (verdict := judging_numbers.from_spellings(name, spellings, absent, advice)):
        return verdict
    if verdict := judging_dates.from_spellings(name, spellings, absent, advice):
        return verdict
    verdict = _as_words(name, spellings, advice)
    judging_numbers.note_near_miss(verdict, spellings, absent)
    return verdict


def _reconsider_numbers(verdict: Verdict, values: pd.Series, cells: Texts | None, advice: Advice) -> Verdict:
    """Numbers may be dates, keys or codes in disguise."""
    name, hints = verdict.column.name, hints_of(verdict.column.name)
    numbers = gaps.present(verdict.values)
    if not len(numbers):
        return verdict
    if (hints.date or judging_dates.are_recent_days(numbers, hints)) and (
        dated := judging_dates.from_counts(name, verdict.values, advice)
    ):
        dated.notes += verdict.notes
        return dated
    day_counts = len(numbers) >= 10 and numbers.min() >= 36_526 and numbers.max() < 49_310  # 2000 to 2034
    if day_counts and not (hints.measure or hints.names_things):
        text = f"The numbers in {name} could all be Excel's dates, without their format. If so, set its kind to date."
        verdict.ask(text, "kinds", "numeric", "date")
        return verdict
    may_name = values.dtype.kind != "f" or hints.key or hints.code or hints.postcode
    if not may_name or any((part != np.floor(part)).any() for part in (numbers[:200], numbers)):
        return verdict
    if cells is None and numbers.min() >= keys.LONG:
        cells = as_text(values)  # floats lose a long key's last digits
    kind = keys.kind_of_whole_numbers(numbers, hints, cells)
    if kind == "numeric":
        return verdict
    coded = _as_words(name, Spellings.of(as_text(values) if cells is None else cells), replace(advice, kind=kind))
    if kind == "categorical":
        coded.notes.append(f"The numbers in {name} look like codes, and are read as categories.")
    return coded


def _as_words(name: str, spellings: Spellings, advice: Advice, *, typed: bool = False) -> Verdict:
    """Categories, text or identifiers. ``typed`` categories were chosen by someone, so each one is a level."""
    hints = hints_of(name)
    markers = () if typed else gaps.markers_among_levels(spellings, names_places=hints.place)
    kept = {level_key(word) for word in advice.not_missing}
    missing = (*advice.missing, *(marker for marker in markers if level_key(marker) not in kept))
    absent = gaps.find_gaps(spellings, gaps.ALWAYS, missing)
    kind: Kind = advice.kind or "categorical"
    if not advice.kind and not absent.all():
        kind = keys.kind_of_words(spellings, ~absent, hints)
    column = Column(name, kind, missing=missing)
    if kind in ("text", "identifier"):
        verdict = Verdict(column, text_values(spellings, absent))
    else:
        verdict = Verdict(column, to_levels(spellings, absent))
        _note_merged(verdict, spellings.texts.filter(~absent))
    verdict.note_gaps(spellings, absent)
    if (
        kind == "categorical"
        and "na" not in kept
        and matches(spellings.texts.filter(~absent), "NA").any()
        and not typed
    ):
        verdict.ask(f'"NA" in {name} is read as a category. Declare it missing if it marks a gap.', "missing_in", "NA")
    return verdict


def _note_merged(verdict: Verdict, spellings: Texts) -> None:
    levels = verdict.values.categories
    if len(levels) == len(spellings):
        return
    name_of = {level_key(level): level for level in levels}
    for text in spellings.to_pylist():
        if (level := name_of.get(level_key(text), level_name(text))) != level_name(text):
            example = f"{quoted(text)} is read as {quoted(level)}"
            verdict.notes.append(f"Spellings of one level in {verdict.column.name} are merged: {example}.")
            return
