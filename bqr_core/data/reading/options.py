"""What the user may say about a file, in place of what would be detected."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from bqr_core.data.columns.column import DATE_ORDERS, DECIMAL_MARKS, KINDS, Question
from bqr_core.errors import InputError
from bqr_core.words import quoted

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " ", "aligned": "  ", "none": ""}
# Those that are offered, the likeliest first. Any of Python's may be named.
ENCODINGS = (
    *("cp1252", "cp1250", "mac-roman", "cp1254", "cp1257", "cp850", "cp1251", "cp1253", "cp1255", "cp1256", "cp874"),
    *("gb18030", "cp932", "big5hkscs", "cp949", "iso8859-2", "koi8-r", "utf-8", "utf-16"),
)


@dataclass(frozen=True)
class ReadOptions:
    """None means "detect". ``header_row`` counts from 1, and 0 means that there is no header.

    ``kinds`` and ``missing_in`` hold (column, value) pairs. ``missing`` and ``not_missing`` apply to every column.
    """

    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None
    kinds: tuple[tuple[str, str], ...] = ()
    missing: tuple[str, ...] = ()
    missing_in: tuple[tuple[str, str], ...] = ()
    not_missing: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # Flags and widgets give lists and dicts, which could not key a cache.
        object.__setattr__(self, "kinds", tuple(dict(self.kinds).items()))
        for name in ("missing", "missing_in", "not_missing"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for name in ("sheet", "separator", "encoding"):
            if not isinstance(given := getattr(self, name), str | None):
                raise InputError(f"Give the {name} by name, as text; got {given!r}.")
        if self.separator is not None:
            object.__setattr__(self, "separator", (SEPARATORS | {"\\t": "\t"}).get(self.separator, self.separator))
            if self.separator not in SEPARATORS.values() and (len(self.separator) > 1 or self.separator in '"\r\n'):
                raise InputError(f"The separator must be one character, or one of: {', '.join(SEPARATORS)}.")
        if self.header_row is not None and (not isinstance(self.header_row, Integral) or self.header_row < 0):
            raise InputError("The header row counts from 1. Use 0 for a file with no header.")
        _check("decimal mark", self.decimal, DECIMAL_MARKS)
        _check("date order", self.date_order, tuple(DATE_ORDERS))
        for _, kind in self.kinds:
            _check("kind of column", kind, KINDS)

    def answered(self, question: Question, choice: str) -> "ReadOptions":
        value: Any = int(choice) if question.option == "header_row" else choice
        if question.option in ("kinds", "missing_in"):
            value = (*getattr(self, question.option), (question.column, choice))
        return replace(self, **{question.option: value})


def _check(what: str, value: str | None, allowed: tuple[str, ...]) -> None:
    if value is not None and value not in allowed:
        raise InputError(f"{quoted(str(value))} is not a {what}. Use one of: {' '.join(allowed)}")
