"""New categories: one value in another type or spelling, such as 07 and 7, or Yes, Y, True and 1."""

import re
from collections.abc import Hashable, Sequence
from decimal import Decimal

import numpy as np
import pandas as pd

from bqr_core.data.codes import LevelCode
from bqr_core.data.columns import level_key
from bqr_core.data.columns.dates import parse_dates
from bqr_core.data.columns.gaps import markers_among_levels
from bqr_core.data.columns.hints import NameHints
from bqr_core.data.columns.spellings import Spellings, text_array
from bqr_core.data.labels import NO_WORDS, YES_WORDS
from bqr_core.data.matching.match import Match, Writing
from bqr_core.words import listed, quoted

_NUMBER = re.compile(r"([-+]?\d{1,40})(?:([.,])(\d{1,40}))? ?(%?)")
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])[ ._-]+(?=[^\W\d_])")
_PLAIN_INITIALS = "yntf10"


def match_levels(code: LevelCode, cells: pd.Series, writing: Writing) -> Match:
    """An unseen level becomes a training level if it means the same as that one, and as no other."""
    match = Match(code.column.name, cells, code.read(cells))
    given = match.values.array.categories.tolist()
    if not (unseen := [level for level in given if not code.knows(level)]):
        return match
    fits = _fitting_levels(unseen, code.levels)
    renamed: dict[str, str | None] = {name: levels[0] for name, levels in fits.items() if len(levels) == 1}
    # A file that has both 1.1 and 1.10 tells them apart.
    renamed = {name: level for name, level in renamed.items() if not (level in given and re.search(r"\d\.\d", name))}
    renamed = _by_truth([name for name in unseen if name not in renamed], code.levels) | renamed
    _doubt_twins(match, code, [name for name in renamed if _NUMBER.fullmatch(name)])
    if renamed:
        name, level = next(iter(renamed.items()))
        match.note(f"{quoted(name)} is read as {quoted(str(level))}{', and so on' * (len(renamed) > 1)}.")
    if gaps := [name for name in _gap_markers(code, unseen) if name in unseen and name not in renamed]:
        match.note(f"{listed(gaps)} {'counts' if len(gaps) == 1 else 'count'} as missing.")
        renamed |= dict.fromkeys(gaps)
    match.unseen = [name for name in unseen if name not in renamed]
    if renamed:
        levels = pd.Categorical(pd.Series([*(renamed.get(name, name) for name in given), None], dtype="str"))
        match.values = pd.Series(levels[match.values.cat.codes.to_numpy()], index=cells.index, name=cells.name)
    return match


def truth_of(text: str, initials: str = _PLAIN_INITIALS) -> bool | None:
    """Whether this says yes or no. One character, such as S, may stand for much else, so few of those count."""
    key = level_key(text)
    key = key[0] if re.fullmatch(r"[01],0+", key) else key
    if len(key) == 1 and key.isascii() and key not in initials:
        return None
    return True if key in YES_WORDS else False if key in NO_WORDS else None


def _fitting_levels(names: Sequence[str], levels: Sequence[str]) -> dict[str, list[str]]:
    meant_by: dict[Hashable, list[str]] = {}
    for level, meanings in zip(levels, _meanings(levels), strict=True):
        for meaning in meanings:
            meant_by.setdefault(meaning, []).append(level)
    return {
        name: sorted({level for meaning in meanings for level in meant_by.get(meaning, ())})
        for name, meanings in zip(names, _meanings(names), strict=True)
    }


def _meanings(texts: Sequence[str]) -> list[set[Hashable]]:
    """What each text may stand for: a number, a date that can be read in one way only, or its words however joined."""
    parsed = parse_dates(text_array(texts))
    dates = np.where(parsed.fits("dmy"), parsed.by_order["dmy"], parsed.by_order["mdy"])
    dated = ~np.isnat(dates) & ~parsed.differ("dmy", "mdy")
    return [
        _numbers_in(text) or {date if is_date else _BETWEEN_LETTERS.sub("", level_key(text))}
        for text, date, is_date in zip(texts, dates, dated, strict=True)
    ]


def _numbers_in(text: str) -> set[Hashable]:
    if not (parts := _NUMBER.fullmatch(text)):
        return set()
    whole, mark, fraction, percent = parts.groups("")
    numbers = {Decimal(f"{whole}.{fraction}")}
    if mark == "," and len(fraction) == 3:
        numbers.add(Decimal(whole + fraction))
    return {*numbers, *(number / 100 for number in numbers if percent)}


def _by_truth(names: Sequence[str], levels: Sequence[str]) -> dict[str, str | None]:
    """Beside other levels, letters and digits are codes: N may be north, and 1 the second of three answers."""
    keys = {level: level_key(level) for level in levels}
    flag = all(key in YES_WORDS or key in NO_WORDS for key in keys.values())
    words = {level: key for level, key in keys.items() if flag or len(key) > 1}
    yes, no = ([level for level, key in words.items() if key in side] for side in (YES_WORDS, NO_WORDS))
    if not (flag or (yes and no)):
        return {}
    digits = flag and all(truth_of(name) is not None for name in names if _NUMBER.fullmatch(name))
    initials = _PLAIN_INITIALS + "".join(keys[level][0] for level in (*yes, *no))
    truths = {name: truth_of(name, initials) for name in names if digits or not _NUMBER.fullmatch(name)}
    sides = {name: yes if truth else no for name, truth in truths.items() if truth is not None}
    return {name: side[0] for name, side in sides.items() if len(side) == 1}


def _gap_markers(code: LevelCode, unseen: Sequence[str]) -> tuple[str, ...]:
    """As the reader would have found them, had the training file held these cells too."""
    together = Spellings.of(text_array([*code.levels, *unseen]))
    return markers_among_levels(together, names_places=NameHints(code.column.name).place)


def _doubt_twins(match: Match, code: LevelCode, respelt_numbers: Sequence[str]) -> None:
    """Where codes have lost their zeros, a 7 may be training's 7 or its 07."""
    if not respelt_numbers:
        return
    fits = _fitting_levels([name for name in match.values.cat.categories if _NUMBER.fullmatch(name)], code.levels)
    if twins := {name: levels for name, levels in fits.items() if len(levels) > 1 and name in levels}:
        name, levels = next(iter(twins.items()))
        cause = (
            f"codes are written otherwise than in training, so {quoted(name)} could be {listed(levels, joiner='or')}."
        )
        rows = match.values.isin(list(twins)).to_numpy()
        match.doubt(rows, "which could be either of two levels", cause, "Save the column as text.")
