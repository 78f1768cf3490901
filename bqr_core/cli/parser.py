"""argparse, with refusals on one line and values that may start with a dash."""

import argparse
import re
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

from bqr_core.errors import InputError

# Python 3.11 takes -1e3 and -1,5 for flags, and drops the value of --missing=--. So these pass through it behind
# a mark that no argument can hold.
_MARK = "\0"
_BEFORE_DASHED_VALUE = re.compile(r"^(?=-\.?\d)|^--[\w-]+=(?=--\Z)")


class _Store(argparse.Action):
    def __init__(self, *, type: Callable[[str], object] = str, **settings: Any) -> None:
        super().__init__(type=wraps(type, updated=())(lambda word: type(word.replace(_MARK, ""))), **settings)

    def __call__(self, parser: object, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, values)


class _Append(_Store):
    def __call__(self, parser: object, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest) or ()), values])


class Parser(argparse.ArgumentParser):
    """Takes no abbreviation, which a later flag could break."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**{**settings, "allow_abbrev": False})
        self.register("action", None, _Store)
        self.register("action", "append", _Append)

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        words = sys.argv[1:] if args is None else args
        return super().parse_args([_BEFORE_DASHED_VALUE.sub(rf"\g<0>{_MARK}", word) for word in words], namespace)

    def error(self, message: str) -> NoReturn:
        unmarked = message.replace(_MARK, "").replace(r"'\x00-", "'-")
        raise InputError(f"{unmarked.rstrip('.')}. See {self.prog} --help.")
