"""``bqr inspect``: how a file is read, before anything is trained on it."""

import argparse
import json
import shlex
from typing import TYPE_CHECKING, Any

from bqr_core.cli.reading_flags import add_reading_flags, reading_options
from bqr_core.cli.terminal import printable

if TYPE_CHECKING:
    from bqr_core.data.columns import Question

_WIDEST_NAME = 36


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser("inspect", help="show how a file is read: its columns, their kinds and any repairs")
    formats = "text, Excel, ODS, Parquet, JSON, ARFF, SPSS, Stata or SAS; several are stacked"
    parser.add_argument("files", nargs="+", metavar="FILE", help=formats)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_reading_flags(parser)


def run(args: argparse.Namespace) -> None:
    from bqr_core.data.columns.summary import in_words, summarise
    from bqr_core.data.reading import load_table, read_file
    from bqr_core.words import counted

    if len(args.files) == 1:
        table = load_table(read_file(args.files[0]), reading_options(args))
    else:
        from bqr_core.data.stacking import load_stacked, read_files  # which loads the models' codes too

        table = load_stacked(read_files(args.files), reading_options(args))
    columns = [summarise(table.frame[column.name], column) for column in table.columns]
    if args.json:
        print(json.dumps({"rows": len(table.frame), "columns": columns, "notes": table.remarks}, allow_nan=False))
        return
    print(f"{counted(len(table.frame), 'row')}, {counted(len(columns), 'column')}\n")
    width = min(_WIDEST_NAME, max(len("column"), *(len(column["name"]) for column in columns)))
    print(f"{'column':<{width}}  {'kind':<11}  {'missing':>9}  values")
    for column in columns:
        print(
            printable(f"{column['name']:<{width}}  {column['kind']:<11}  {column['missing']:>9,}  {in_words(column)}")
        )
    questions = [f"{question.text} ({_flag(question)})" for question in table.questions]
    for heading, lines in (("To check", questions), ("Notes", table.notes)):
        if lines:
            print(f"\n{heading}", *(f"- {printable(line)}" for line in lines), sep="\n")


def _flag(question: "Question") -> str:
    """The flag that gives the other answer, and any further answers."""
    if question.examples:
        return f"--{question.option} {' | '.join(question.choices[1:])}"
    other = question.choices[min(1, len(question.choices) - 1)]
    if question.option in ("kinds", "missing_in"):
        other = f"{question.column}={other}"
    return f"--{question.option.replace('_', '-').removesuffix('s')} {shlex.quote(other)}"
