"""Names, counts, lists and shares as they are written in a sentence."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from bqr_core.stats.intervals import Rate

LONGEST_NAME = 60
_KEPT_END = 27


def quoted(name: str) -> str:
    """A name or a cell, short and on one line. It keeps its end, where a survey's questions tend to differ."""
    ends = name if len(name) <= 8 * LONGEST_NAME else name[: 4 * LONGEST_NAME] + name[-4 * LONGEST_NAME :]
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in ends).split())
    if len(line) > LONGEST_NAME:
        start, end = line[: LONGEST_NAME - _KEPT_END - 1], line[-_KEPT_END:]
        line = f"{start.rsplit(' ', 1)[0]}…{end.split(' ', 1)[-1]}"  # between words, if there are any
    return f'"{line}"'


def listed(names: Iterable[str], *, joiner: str = "and", most: int = 6) -> str:
    """``"a", "b" and "c"``, or the first few and how many more."""
    every = list(names)
    parts = [quoted(name) for name in every[:most]]
    if len(every) > most:
        parts.append(f"{len(every) - most:,} more")
    return f"{', '.join(parts[:-1])} {joiner} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Three digits, and more next to 100%, where the distance from it is what matters."""
    digits = 3 - math.floor(math.log10(100 * (1 - share))) if 0.99 < share < 1 else 3
    return np.format_float_positional(100 * share, digits, fractional=False, trim="-") + "%"


def money(value: float) -> str:
    """A cost or an amount, in whatever unit the user counts."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def telling_apart(share: float, *others: float, decimals: int = 1) -> str:
    """A format for percentages, with as many decimals as it takes to show ``share`` unlike each other that it is."""
    while any(
        not math.isclose(share, other) and f"{share:.{decimals}%}" == f"{other:.{decimals}%}" for other in others
    ):
        decimals += 1
    return f".{decimals}%"


def chance(probability: float) -> str:
    """A percentage that never rounds to certainty."""
    return "under 1%" if probability < 0.01 else "over 99%" if probability > 0.99 else f"{probability:.0%}"


def out_of(rate: Rate, noun: str = "", spell: Callable[[float], str] = "{:.1%}".format) -> str:
    """``3 of 1,200 rows (0.2%)``. Among no rows there is no share to give."""
    counts = f"{rate.count:,} of {rate.total:,} {noun}".rstrip()
    return counts if math.isnan(rate.value) else f"{counts} ({spell(rate.value)}{' by weight' * bool(rate.weighted)})"
