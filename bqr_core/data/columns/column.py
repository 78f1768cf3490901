"""How one column is read, and what is left in doubt."""

from dataclasses import dataclass
from typing import Literal, get_args

Kind = Literal["numeric", "categorical", "date", "text", "identifier", "constant", "picture"]
KINDS: tuple[Kind, ...] = tuple(kind for kind in get_args(Kind) if kind != "picture")  # those that a user can set
DECIMAL_MARKS = (".", ",")
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
ZONE_PATTERN = r"UTC[-+]([01][0-9]|2[0-3]):[0-5][0-9]"


@dataclass(frozen=True)
class Column:
    """Enough to read the same column in another file in the same way.

    ``decimal`` and ``date_order`` settle cells that could be read two ways. A number in a unit other than ``unit``
    is unreadable. ``missing`` holds the values that mark a gap here, besides those that always do.

    A date's ``date_mark`` stood between its day and month, and is "" if they could not swap, so that ``date_order``
    was never put to use. ``zone`` is its times' commonest offset, and "" if they had none. None means unknown.
    """

    name: str
    kind: Kind
    decimal: str = "."
    date_order: str = "mdy"
    unit: str = ""
    missing: tuple[str, ...] = ()
    date_mark: str | None = None
    zone: str | None = None


@dataclass(frozen=True)
class Question:
    """Something that the file leaves open. Setting the ``ReadOptions`` field ``option`` to a choice settles it.

    For ``kinds`` and ``missing_in`` the setting is the pair ``(column, choice)``.
    """

    text: str
    option: str
    choices: tuple[str, ...]
    column: str | None = None
    examples: tuple[str, ...] = ()  # what each choice would give, where its name says little
