"""The ``bqr`` command. Each sub-command is a module with ``add_parser(subparsers)`` and ``run(args)``."""

import sys
from collections.abc import Sequence
from importlib import import_module

from bqr_core.cli.parser import Parser
from bqr_core.cli.terminal import printable, printing_to, tidy_when_terminated
from bqr_core.data.output import is_standard_output
from bqr_core.errors import InputError

COMMANDS = ("app", "inspect", "fit", "predict", "check")
OUTPUT_FLAGS = ("out", "report")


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
        with printing_to(sys.stdout):  # --help
            args = build_parser().parse_args(argv)
        # A file that is sent to the standard output has it to itself.
        taken = any(is_standard_output(path) for flag in OUTPUT_FLAGS if (path := getattr(args, flag, None)))
        with tidy_when_terminated(), printing_to(sys.stderr if taken else sys.stdout):
            return import_module(f"{__name__}.{args.command}").run(args) or 0
    except InputError as error:
        print(f"bqr: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("bqr: stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        return 141
