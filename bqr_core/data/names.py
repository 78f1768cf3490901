"""Finding the column that a user means, and naming things in sentences."""

import difflib
from collections.abc import Iterable, Sequence

from bqr_core.errors import InputError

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


def find_column(name: str, names: Sequence[str]) -> str:
    """The one column of that name, stray spaces and letter case aside, or an error with the nearest names."""
    tidy = " ".join(name.split())
    wanted = tidy.casefold()
    alike = [other for other in names if other.casefold() == wanted]
    for candidate in (name, tidy, *(alike if len(alike) == 1 else ())):
        if candidate in names:
            return candidate

    def nearness(other: str) -> float:
        contained = len(wanted) > 2 and wanted in other.casefold()
        return max(difflib.SequenceMatcher(None, wanted, other.casefold()).ratio(), 0.6 * contained)

    nearest = [other for other in sorted(names, key=nearness, reverse=True)[:3] if nearness(other) >= 0.6]
    hint = f"Did you mean {listed(nearest, joiner='or')}?" if nearest else f"The columns are {listed(names, most=25)}."
    raise InputError(f"There is no column called {quoted(name)}. {hint}")
