"""``bqr predict``: a saved model's answer to every row of a file."""

import argparse
import json
from pathlib import Path
from typing import Any

from bqr_core.cli.flag_types import share
from bqr_core.cli.reading_flags import add_reading_flags, reading_options
from bqr_core.cli.terminal import printable, with_progress


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "predict",
        help="score a file with a saved model",
        description="Write every row and column of FILE, then its probability, answer, decision and three reasons.",
    )
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model file, from bqr fit --out or the app")
    parser.add_argument("file", type=Path, metavar="FILE", help="the rows to score; columns are matched by name")
    out_help = "where to write the scored file: Excel if it ends in .xlsx, Parquet if in .parquet, and else CSV"
    parser.add_argument("--out", type=Path, required=True, metavar="SCORED", help=out_help)
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    parser.add_argument("--no-reasons", action="store_true", help="leave the reasons blank, which is quicker")
    audit_help = "mark a random share of the automatic answers, such as 0.05 or 5%%, for a person to check"
    parser.add_argument("--audit", type=share, metavar="R", help=audit_help)
    zone_help = "the zone of times without an offset, where either FILE's or training's have one: Asia/Tokyo, UTC-05:00"
    parser.add_argument("--time-zone", metavar="ZONE", help=zone_help)
    add_reading_flags(parser, kinds=False)


def run(args: argparse.Namespace) -> None:
    from bqr_core.data.output import atomic_file
    from bqr_core.data.reading import read_file
    from bqr_core.models.file.storage import read_model
    from bqr_core.scoring.audit import Audit
    from bqr_core.scoring.new_rows import pointing_past_the_limits
    from bqr_core.scoring.scored_file import score_file
    from bqr_core.scoring.sentences import leak_warning, policy_in_brief
    from bqr_core.scoring.writers import format_of

    audit = None if args.audit is None else Audit(args.audit)
    with pointing_past_the_limits():
        model, content = read_model(args.model), read_file(args.file)
    with atomic_file(args.out, inputs=[args.model, args.file]) as stream:
        scoring = score_file(
            model,
            content,
            reading_options(args),
            stream.write,
            time_zone=args.time_zone,
            with_reasons=not args.no_reasons,
            audit=audit,
            file_format=format_of(args.out),
        )
        scored = with_progress(scoring)
    notes = [policy_in_brief(model), *leak_warning(model.leaks), *scored.warnings, *scored.notes]
    if args.json:
        decisions = dict(zip(("no", "review", "yes"), scored.counts.tolist(), strict=True))
        summary = {"rows": len(scored.probability), "decisions": decisions, "unfamiliar": scored.unfamiliar}
        print(json.dumps(summary | {"notes": notes}))
        return
    for line in (scored.verdict, *(f"- {note}" for note in notes), f"Wrote {args.out}."):
        print(printable(line))
