"""``bqr check``: did a saved model's promise hold on later cases?"""

import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bqr_core.cli.reading_flags import add_reading_flags, reading_options
from bqr_core.cli.terminal import bullets, printable, with_progress, wrapped
from bqr_core.errors import InputError

if TYPE_CHECKING:
    from bqr_core.studies.monitor.against import Duel
    from bqr_core.studies.monitor.check import Check

BROKEN = 3  # the exit status


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "check",
        help="check a saved model's promise against later outcomes",
        description=f"Say if the promise is holding, broken (exit status {BROKEN}) or too early to tell. It may be run "
        "after every batch: give all the cases since the model was put to use.",
    )
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a model file, from bqr fit --out or the app")
    add("files", type=Path, nargs="+", metavar="FILE", help="the cases, as they came or as scored; oldest file first")
    add("--target", metavar="COLUMN", help="the column of outcomes, if it is not named as in training")
    add("--outcomes", type=Path, metavar="FILE", help="a second file that holds the outcomes")
    add("--key", metavar="COLUMN", help="the column that names each case in both files")
    add("--by", metavar="COLUMN", help="a date or period number to order the cases by, or a column to group them by")
    add("--against", type=Path, metavar="MODEL", help="compare with this model, on the rows that neither trained on")
    add("--out", type=Path, metavar="CSV", help="with --against, write the cases whose decision changes")
    add("--report", type=Path, metavar="HTML", help="write a report that opens offline")
    add("--json", action="store_true", help="print one JSON object and nothing else")
    add("--time-zone", metavar="ZONE", help="as for bqr predict")
    add_reading_flags(parser, kinds=False)


def run(args: Namespace) -> int:
    if (args.outcomes is None) != (args.key is None):
        raise InputError("--outcomes and --key go together: a file of outcomes, and the column that is in both files.")
    if args.out and not args.against:
        raise InputError("--out writes the cases whose decision changes, so it needs a second model (--against).")
    from bqr_core.data.output import check_outputs
    from bqr_core.data.reading import read_file
    from bqr_core.data.stacking import read_files
    from bqr_core.models.file.storage import read_model
    from bqr_core.studies.monitor.against import duel
    from bqr_core.studies.monitor.cases import Layout, reading_cases
    from bqr_core.studies.monitor.check import check
    from bqr_core.studies.monitor.summary import check_summary, duel_summary

    check_outputs([args.out, args.report], inputs=filter(None, (args.model, *args.files, args.outcomes, args.against)))
    models = [read_model(path) for path in (args.model, args.against) if path]
    files, outcomes = read_files(args.files), read_file(args.outcomes) if args.outcomes else None
    layout = Layout(reading_options(args), args.time_zone, args.target, args.key, args.by)
    cases = [with_progress(reading_cases(model, files, outcomes, layout)) for model in models]
    result, compared = check(cases[0]), duel(cases[0], cases[1], _names(args)) if args.against else None
    _write_outputs(args, result, compared)
    if args.json:
        print(json.dumps(check_summary(result) | {"against": compared and duel_summary(compared)}, allow_nan=False))
    else:
        print(_as_text(args, result, compared))
    return BROKEN if result.status == "broken" else 0


def _names(args: Namespace) -> tuple[str, str]:
    alike = args.model.name == args.against.name
    return (str(args.model), str(args.against)) if alike else (args.model.name, args.against.name)


def _write_outputs(args: Namespace, result: "Check", compared: "Duel | None") -> None:
    from bqr_core.data.output import write_together
    from bqr_core.data.pictures.cells import without_pictures
    from bqr_core.data.safe_csv import csv_bytes

    contents = {args.out: csv_bytes(without_pictures(compared.changed))} if compared and args.out else {}
    if args.report:
        from bqr_core.data.stacking import stack_name
        from bqr_core.report.monitor import render_check

        name = stack_name([path.name for path in args.files])
        contents[args.report] = render_check(result, args.model.name, name, compared).encode()
    write_together(contents)


def _as_text(args: Namespace, result: "Check", compared: "Duel | None") -> str:
    from bqr_core.studies.monitor import sentences

    sections = [
        wrapped(f"{sentences.verdict(result)} {sentences.explanation(result)}"),
        bullets("Warnings", result.warnings),
        bullets("Counts", sentences.details(result)),
        *(bullets(*sentences.series_lines(result.model, series)) for series in (*result.periods, *result.groups)),
        bullets("What changed", sentences.changes(result)),
        bullets("Against the other model", (compared.verdict, *compared.lines(), *compared.notes) if compared else ()),
        bullets("Notes", result.notes),
        "\n".join(printable(f"Wrote {path}.") for path in (args.out, args.report) if path),
    ]
    return "\n\n".join(filter(None, sections))
