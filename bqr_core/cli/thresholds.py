"""What ``bqr fit --thresholds-only`` does, through the same function as Monitor."""

import json
from argparse import Namespace

from bqr_core.analysis import Analysis
from bqr_core.cli.reading_flags import reading_options
from bqr_core.cli.terminal import bullets, printable, wrapped
from bqr_core.data.output import write_together
from bqr_core.data.stacking import read_files
from bqr_core.errors import InputError
from bqr_core.models.file.storage import model_bytes
from bqr_core.models.model import Model
from bqr_core.studies.again.thresholds import new_thresholds
from bqr_core.studies.monitor.cases import Layout, read_cases


def set_and_print(args: Namespace, model: Model, analysis: Analysis) -> None:
    about_the_model = (args.positive, args.drop, args.kinds, args.threshold is not None, args.split_by)
    trains = analysis.recipe != model.analysis.recipe or analysis.choice.roles != model.analysis.choice.roles
    if trains or any((*about_the_model, args.sample, args.refit, args.compare, args.report)):
        raise InputError(
            "--thresholds-only keeps the model as it is. Besides FILE it takes only a goal, --target, --out, --json "
            "and the flags on how to read the file."
        )
    layout = Layout(reading_options(args), target=args.target)
    result = new_thresholds(read_cases(model, read_files(args.files), None, layout), analysis.goal)
    write_together({args.out: model_bytes(result.model)} if args.out else {})
    if args.json:
        notes = [result.verdict, result.promise, *result.warnings, *result.notes]
        print(json.dumps({"rows_used": result.rows, "policy": result.decision.summary(), "notes": notes}))
        return
    sections = [
        wrapped(f"{result.verdict} {result.promise}"),
        bullets("Warnings", result.warnings),
        bullets("Notes", result.notes),
        printable(f"Wrote the model to {args.out}.") if args.out else "",
    ]
    print("\n\n".join(filter(None, sections)))
