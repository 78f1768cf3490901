"""What ``bqr fit`` does, through the same functions as the app."""

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bqr_core.cli.analysis_flags import analysis_of
from bqr_core.cli.terminal import with_progress
from bqr_core.data.dataset import Choice, Dataset, Source, build_dataset
from bqr_core.data.output import check_outputs, write_together
from bqr_core.data.reading import read_file
from bqr_core.data.samples import sample_dataset, sample_source
from bqr_core.data.targets import guess_target
from bqr_core.errors import InputError
from bqr_core.words import listed, quoted
from bqr_core.work import Progress, Work

if TYPE_CHECKING:
    from bqr_core.studies.compare.comparison import Comparison
    from bqr_core.studies.decide.decision import Decision
    from bqr_core.studies.training import Run


def fit_and_print(args: Namespace) -> None:
    analysis = analysis_of(args)
    check_outputs([args.out, args.report], inputs=[args.file] if args.file else [])
    dataset = with_progress(_reading(analysis.choice, args.file))

    # Only now torch, so that a mistyped column is refused at once.
    from bqr_core.cli import comparing, fit_results
    from bqr_core.studies.decide.decision import decide
    from bqr_core.studies.train.evaluation import evaluate
    from bqr_core.studies.training import train

    compared = comparing.fit_all(dataset, analysis) if args.compare else None
    if compared:
        run = compared.entries[analysis.recipe.model].run
    else:
        run = with_progress(train(dataset, analysis.recipe, watch=False))
    scores, decision = evaluate(run), decide(run, analysis.goal)
    _write_outputs(args, run, decision, scores.leaks, compared)
    if args.json:
        print(json.dumps(fit_results.as_json(run, scores, decision, compared), allow_nan=False))
    else:
        print(fit_results.as_text(run, scores, decision, {"model": args.out, "report": args.report}, compared))


def dataset_of(choice: Choice, file: Path | None) -> Dataset:
    """From the file or, with none, from the sample that the choice names."""
    if file is None:
        return sample_dataset(sample_source(choice), choice)
    source = Source.read(file.name, read_file(file), choice.reading)
    if not choice.target:
        raise InputError(
            f"Say which column to predict, such as --target {quoted(guess_target(source))}. "
            f"The columns are {listed(source.frame, most=25)}."
        )
    if not choice.reading.encoding and (encoding := _encoding_of_target(source, choice.target)):
        return dataset_of(replace(choice, reading=replace(choice.reading, encoding=encoding)), file)
    return build_dataset(source, choice)


def _encoding_of_target(source: Source, target: str) -> str | None:
    """A target that is a column's name only under another of the offered encodings answers that question."""
    offered = [name for question in source.questions if question.option == "encoding" for name in question.choices]
    spelt = (
        name for name in offered[1:] if target.encode(name, "replace").decode(offered[0], "replace") in source.frame
    )
    return None if target in source.frame else next(spelt, None)


def _reading(choice: Choice, file: Path | None) -> Work[Dataset]:
    yield Progress(0.0, "Reading")
    return dataset_of(choice, file)


def _write_outputs(
    args: Namespace, run: "Run", decision: "Decision", leaks: tuple[str, ...], compared: "Comparison | None"
) -> None:
    contents = {}
    if args.out:
        from bqr_core.models.file.storage import model_bytes
        from bqr_core.studies.monitor.handover import model_to_save

        contents[args.out] = model_bytes(model_to_save(run, decision, leaks))
    if args.report:
        from bqr_core.report.html import render_report

        contents[args.report] = render_report(run, decision, comparison=compared).encode()
    write_together(contents)
