"""Which cells mark a missing value. That depends on the company they keep."""

from collections.abc import Iterable

import numpy as np
import pyarrow.compute as pc

from bqr_core.data.columns.levels import level_key, level_name
from bqr_core.data.columns.spellings import Spellings, among, matches
from bqr_core.records import Bools, Floats

_SPREADSHEET_ERRORS = ("#n/a", "#na", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#error!")
ALWAYS = frozenset(["", "''", '""', "<na>", "<null>", "(null)", "(blank)", "\\n", *_SPREADSHEET_ERRORS])
USUALLY = frozenset(["na", "n/a", "n.a.", "n.a", "nan", "null", "?", "-", "--", "---", "–", "—", "."])
_LETTERED = frozenset(f".{letter}" for letter in "abcdefghijklmnopqrstuvwxyz_")  # Stata's and SAS's kinds of gap
_WORDS = {"none", "nil", "nat", "missing", "unknown", "undefined", "blank", "empty", "not available", "not applicable"}
_SHORTHAND = {"no data", "nd", "n.d.", "n/d", "k.a.", "tbd", "??", "???", "..", "...", "…", "*", "_"}
AMONG_NUMBERS = ALWAYS | USUALLY | _LETTERED | _WORDS | _SHORTHAND
_YES_NO = frozenset(["yes", "no", "y", "n", "true", "false", "t", "f", "0", "1"])
_NINES = [10.0**digits - 1 for digits in range(2, 10)] + [999.9]
_SENTINELS = frozenset([-1, -9, *_NINES, *(-nines for nines in _NINES)])


def find_gaps(spellings: Spellings, markers: Iterable[str], declared: Iterable[str] = ()) -> Bools:
    """Spellings that are one of the lower-case ``markers``, or any spelling of a ``declared`` value."""
    gaps = spellings.marked(markers)
    if keys := {level_key(value) for value in declared}:
        if len(gaps) > 20_000:  # keys and free text: too many to clean one by one
            return gaps | among(pc.utf8_lower(spellings.texts), keys | {value.lower() for value in declared})
        gaps = gaps | np.array([level_key(text) in keys for text in spellings.texts.to_pylist()], dtype=np.bool_)
    return gaps


def markers_among_levels(spellings: Spellings, *, names_places: bool) -> tuple[str, ...]:
    """The words that mark a gap in this column of categories. "None" and "unknown" are answers, and stay."""
    suspects = spellings.marked(AMONG_NUMBERS)
    if not suspects.any():
        return ()
    others = spellings.texts.filter(~suspects).slice(0, 500)
    words = {text.lower() for text in others.to_pylist()}
    markers = set(USUALLY | _LETTERED if words and not any(word[0] == "." for word in words) else USUALLY)  # .c, .py
    if not words <= _YES_NO:
        if names_places or (len(words) > 1 and matches(others, "[A-Z]{2,5}").all()):
            markers.remove("na")  # North America, Namibia
        if matches(others, "[A-Z][a-z]?").all() and among(spellings.texts, ["Na"]).any():
            markers.discard("na")  # sodium
        if {"+", "++"} & set(map(level_name, words)):
            markers -= {"-", "--", "---", "–"}
    elif words >= {"true", "false"}:
        markers.add("none")  # as Python prints a gap
    return tuple(sorted(spellings.texts.filter(spellings.marked(markers)).unique().to_pylist()))


def present(numbers: Floats) -> Floats:
    return numbers[~absent] if (absent := np.isnan(numbers)).any() else numbers


def likely_sentinel(numbers: Floats) -> float | None:
    """A value such as 999 or -1 that stands repeatedly, and apart, at one end of a column without gaps."""
    for end in (numbers.max(), numbers.min()):
        if end not in _SENTINELS:
            continue
        rest = numbers[numbers != end]
        if len(numbers) - len(rest) < (1 if abs(end) > 99 else 2) or len(np.unique(rest[:10_000])) < 4:
            continue
        low, high = rest.min(), rest.max()
        if (end < 0 <= low) or max(end - high, low - end) > 0.5 * (high - low):
            return float(end)
    return None
