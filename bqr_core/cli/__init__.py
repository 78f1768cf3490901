"""The ``bqr`` command. Each sub-command is a module with ``add_parser(subparsers)`` and ``run(args)``."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from bqr_core.cli.terminal import printable
from bqr_core.errors import InputError

COMMANDS = ("app", "inspect", "fit", "predict")


class Parser(argparse.ArgumentParser):
    """Refuses on one line, like any other bad input, and takes no abbreviation that a later flag could break."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**{**settings, "allow_abbrev": False})
        self._negative_number_matcher = re.compile(r"-\.?\d")  # Python 3.11 takes -1e3 and -1,5 for flags

    def _get_values(self, action: argparse.Action, arg_strings: list[str]) -> Any:
        if action.option_strings and arg_strings == ["--"]:  # Python 3.11 drops it, but --missing=-- is meant
            return self._get_value(action, "--")
        return super()._get_values(action, arg_strings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message.rstrip('.')}. See {self.prog} --help.")


def build_parser() -> Parser:
    parser = Parser(prog="bqr", description="A yes/no classifier that says how sure it is.")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for command in COMMANDS:
        import_module(f"{__name__}.{command}").add_parser(subparsers)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one sub-command, and return the exit status."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a legacy console cannot print δ, or every column's name
    try:
        args = build_parser().parse_args(argv)
        status = import_module(f"{__name__}.{args.command}").run(args)
        sys.stdout.flush()
    except InputError as error:
        print(f"bqr: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("bqr: stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
        return 141
    return status or 0
