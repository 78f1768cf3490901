"""What ``bqr fit`` does, through the same functions as the app."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bqr_core.cli.analysis_flags import analysis_of
from bqr_core.cli.reading_flags import reading_options
from bqr_core.cli.terminal import with_progress
from bqr_core.data.dataset import Choice, Dataset, Source, build_dataset
from bqr_core.data.names import find_column
from bqr_core.data.output import check_outputs, write_together
from bqr_core.data.samples import sample_dataset, sample_source
from bqr_core.data.stacking import File, read_files
from bqr_core.data.targets import guess_target
from bqr_core.errors import InputError
from bqr_core.words import listed, quoted
from bqr_core.work import Progress, Work

if TYPE_CHECKING:
    from bqr_core.models.model import Model
    from bqr_core.studies.compare.comparison import Comparison
    from bqr_core.studies.decide.decision import Decision
    from bqr_core.studies.training import Run


def fit_and_print(args: Namespace) -> None:
    like = _saved_model(args.like) if args.like else None
    analysis = analysis_of(args, like.analysis if like else None)
    if args.refit and not args.out:
        raise InputError("--refit changes only the model that is saved, so it needs --out.")
    check_outputs([args.out, args.report], inputs=[*args.files, *filter(None, [args.like])])
    if args.thresholds_only:
        if like is None:
            raise InputError("--thresholds-only needs the saved model whose thresholds to set. Name it with --like.")
        from bqr_core.cli.thresholds import set_and_print

        set_and_print(args, like, analysis)
        return
    dataset = with_progress(_reading(analysis.choice, args, like))

    # Only now torch, so that a mistyped column is refused at once.
    from bqr_core.cli import comparing, fit_results
    from bqr_core.models.fitting import picture_encoder, text_encoder
    from bqr_core.pretrained import download_aloud
    from bqr_core.studies.again.refit import refit_account
    from bqr_core.studies.decide.decision import decide
    from bqr_core.studies.train.evaluation import evaluate
    from bqr_core.studies.training import train

    if args.text:  # a file given with --like may name an encoder, but cannot ask for its download
        with_progress(download_aloud(text_encoder(dataset.columns, analysis.recipe)))
    if args.pictures:
        with_progress(download_aloud(picture_encoder(dataset.columns, analysis.recipe)))
    compared = comparing.fit_all(dataset, analysis) if args.compare else None
    if compared:
        run = compared.entries[analysis.recipe.model].run
    else:
        run = with_progress(train(dataset, analysis.recipe, watch=False))
    scores, decision = evaluate(run), decide(run, analysis.goal)
    if args.refit:
        run = replace(run, dataset=replace(dataset, notes=(refit_account(run), *dataset.notes)))
    _write_outputs(args, run, decision, scores.leaks, compared)
    if args.json:
        print(json.dumps(fit_results.as_json(run, scores, decision, compared), allow_nan=False))
    else:
        print(fit_results.as_text(run, scores, decision, {"model": args.out, "report": args.report}, compared))


def _saved_model(path: Path) -> "Model":
    from bqr_core.models.file.storage import read_model

    return read_model(path)


def dataset_of(choice: Choice, files: Sequence[File]) -> Dataset:
    """From the files or, with none, from the sample that the choice names."""
    if not files:
        return sample_dataset(sample_source(choice), choice)
    source = Source.stacked(files, choice.reading)
    if not choice.target:
        raise InputError(
            f"Say which column to predict, such as --target {quoted(guess_target(source))}. "
            f"The columns are {listed(source.frame, most=25)}."
        )
    if not choice.reading.encoding and (encoding := _encoding_of_target(source, choice.target)):
        return dataset_of(replace(choice, reading=replace(choice.reading, encoding=encoding)), files)
    return build_dataset(source, choice)


def _encoding_of_target(source: Source, target: str) -> str | None:
    """A target that is a column's name only under another of the offered encodings answers that question."""
    offered = [name for question in source.questions if question.option == "encoding" for name in question.choices]
    spelt = (
        name for name in offered[1:] if target.encode(name, "replace").decode(offered[0], "replace") in source.frame
    )
    return None if target in source.frame else next(spelt, None)


def _reading(choice: Choice, args: Namespace, like: "Model | None") -> Work[Dataset]:
    yield Progress(0.0, "Reading")
    files = read_files(args.files)
    if like is None:
        return dataset_of(choice, files)
    from bqr_core.studies.again.same_choices import on_source, same_choices

    if files:
        repeated = same_choices(like, files, choice, reading_options(args))
    else:
        repeated = on_source(like, sample_source(choice), choice)
    for name in (*filter(None, args.drop), *(name for name, _ in (*args.kinds, *args.missing_in))):
        find_column(name, list(dict.fromkeys((*repeated.source.frame, *like.input_names, *like.analysis.choice.drop))))
    dataset = (build_dataset if files else sample_dataset)(repeated.source, repeated.choice)
    return replace(dataset, notes=(*repeated.notes, *dataset.notes))


def _write_outputs(
    args: Namespace, run: "Run", decision: "Decision", leaks: tuple[str, ...], compared: "Comparison | None"
) -> None:
    contents = {}
    if args.out:
        from bqr_core.models.file.storage import model_bytes
        from bqr_core.studies.again.refit import refitted
        from bqr_core.studies.monitor.handover import model_to_save
        from bqr_core.studies.training import train

        whole = with_progress(train(run.dataset, run.recipe, watch=False, on_all_rows=True)) if args.refit else None
        model = refitted(run, decision, whole, leaks) if whole else model_to_save(run, decision, leaks)
        contents[args.out] = model_bytes(model)
    if args.report:
        from bqr_core.report.html import render_report

        contents[args.report] = render_report(run, decision, comparison=compared).encode()
    write_together(contents)
