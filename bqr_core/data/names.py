"""Finding the column that a user means."""

import difflib
from collections.abc import Sequence

from bqr_core.errors import InputError
from bqr_core.words import listed, quoted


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
    hint += "" if name.isascii() else " If letters look wrong, set the file's encoding."
    raise InputError(f"There is no column called {quoted(name)}. {hint}")
