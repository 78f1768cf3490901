"""The flags that say how to read a file, the same for every sub-command."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from bqr_core.cli.flag_types import whole

if TYPE_CHECKING:
    from bqr_core.data.reading import ReadOptions


def add_reading_flags(parser: ArgumentParser, *, kinds: bool = True) -> None:
    """Without ``kinds`` there is no --kind: a trained model has fixed them."""
    add = parser.add_argument_group("how to read the file (detected unless given)").add_argument
    add("--sheet", metavar="NAME", help="a workbook's sheet")
    add("--header-row", type=whole(0), metavar="N", help="the row of column names, from 1; 0 if there is none")
    add("--separator", metavar="S", help="comma, semicolon, tab, bar, spaces, aligned, none, or one character")
    add("--encoding", metavar="NAME", help="a text file's encoding, such as utf-8 or cp1252")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="the order of day, month and year")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    parser.set_defaults(kinds=[])
    if kinds:
        known = "numeric, categorical, date, text, identifier or constant"
        add("--kind", dest="kinds", type=_pair, metavar="COLUMN=KIND", help=f"{known}; repeatable", **repeated)
    add("--missing", metavar="VALUE", help="a value that marks a gap, in every column; repeatable", **repeated)
    add("--missing-in", type=_pair, metavar="COLUMN=VALUE", help="the same, in one column; repeatable", **repeated)
    add("--not-missing", metavar="WORD", help="a word such as NA that is a real category; repeatable", **repeated)


def reading_options(args: Namespace) -> "ReadOptions":
    from bqr_core.data.reading import ReadOptions

    return ReadOptions(**{field.name: getattr(args, field.name) for field in fields(ReadOptions)})


def _pair(text: str) -> tuple[str, str]:
    column, _, value = text.rpartition("=")
    if not column or not value:
        raise ArgumentTypeError(f"{text!r} must be a column's name, then =, then a value")
    return column, value
