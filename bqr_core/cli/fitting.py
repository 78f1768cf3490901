"""What ``bqr fit`` does, through the same functions as the app."""

import json
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import fields, replace
from typing import TYPE_CHECKING

from bqr_core.cli.reading_flags import reading_options
from bqr_core.cli.terminal import with_progress
from bqr_core.data.dataset import DEFAULT_ROWS, Choice, Dataset, Source, build_dataset
from bqr_core.data.output import atomic_file, check_outputs
from bqr_core.data.reading import ReadOptions, read_file
from bqr_core.data.samples import Sample, find_sample, sample_dataset, sample_source
from bqr_core.data.targets import guess_target
from bqr_core.errors import InputError
from bqr_core.records import Recipe
from bqr_core.stats.policy import Goal
from bqr_core.words import listed, quoted
from bqr_core.work import Progress, Work

if TYPE_CHECKING:
    from bqr_core.studies.decide.decision import Decision
    from bqr_core.studies.training import Run


def fit_and_print(args: Namespace) -> None:
    if args.positive and args.threshold is not None:
        raise InputError("Give --positive or --threshold, not both.")
    goal = goal_of(args)
    check_outputs([args.out, args.report], inputs=[args.file] if args.file else [])
    dataset = with_progress(_reading(args))

    # Only now torch, so that a mistyped column is refused at once.
    from bqr_core.cli import fit_results
    from bqr_core.studies.decide.decision import decide
    from bqr_core.studies.train.evaluation import evaluate
    from bqr_core.studies.training import train

    run = with_progress(train(dataset, recipe_of(args, dataset), watch=False))
    scores, decision = evaluate(run), decide(run, goal)
    _write_outputs(args, run, decision, scores.leaks)
    if args.json:
        print(json.dumps(fit_results.as_json(run, scores, decision), allow_nan=False))
    else:
        print(fit_results.as_text(run, scores, decision, {"model": args.out, "report": args.report}))


def goal_of(args: Namespace) -> Goal:
    miss, false_alarm, review = args.costs or (None, None, None)
    try:
        return Goal(args.max_error, args.max_missed, args.max_false_alarms, miss, false_alarm, review, args.capacity)
    except InputError as error:
        name, _, rest = str(error).partition(" ")
        raise InputError(f"--{name.replace('_', '-')} {rest}" if name in args else str(error)) from None


def recipe_of(args: Namespace, dataset: Dataset) -> Recipe:
    given = {field.name: value for field in fields(Recipe) if (value := getattr(args, field.name)) is not None}
    return replace(Recipe(**given), split_by=dataset.choice.split_by)


def dataset_of(args: Namespace) -> Dataset:
    sample = None if args.sample is None else find_sample(args.sample)
    if (args.rows is not None or args.data_seed is not None) and not (sample and sample.generated):
        raise InputError("--rows and --data-seed are for a generated --sample; any other table is used whole.")
    if sample:
        return _sample(sample, args)
    choice = _with_question(Choice(file_name=args.file.name, reading=reading_options(args)), args)
    source = Source.read(args.file.name, read_file(args.file), choice.reading)
    if args.target is None:
        raise InputError(
            f"Say which column to predict, such as --target {quoted(guess_target(source))}. "
            f"The columns are {listed(source.frame, most=25)}."
        )
    return build_dataset(source, choice)


def _sample(sample: Sample, args: Namespace) -> Dataset:
    reading = reading_options(args)
    if reading != ReadOptions() and not sample.path:
        raise InputError("A built-in sample is no file, so it takes no flag on how to read one.")
    usual = replace(sample.choice(args.rows or DEFAULT_ROWS, args.data_seed or 0), reading=reading)
    choice = _with_question(usual, args)
    return sample_dataset(sample_source(choice), choice)


def _with_question(choice: Choice, args: Namespace) -> Choice:
    """A sample's own question holds only until --target asks another."""
    if args.target is not None:
        choice = replace(choice, target=args.target, positives=(), threshold=None, drop=(), split_by=None)
    if args.positive or args.threshold is not None:
        choice = replace(choice, positives=tuple(args.positive), threshold=args.threshold)
    return replace(choice, drop=tuple(args.drop) or choice.drop, split_by=args.split_by or choice.split_by)


def _reading(args: Namespace) -> Work[Dataset]:
    yield Progress(0.0, "Reading")
    return dataset_of(args)


def _write_outputs(args: Namespace, run: "Run", decision: "Decision", leaks: tuple[str, ...]) -> None:
    """Neither file takes its place until both are written."""
    with ExitStack() as files:
        if args.out:
            from bqr_core.models.file.storage import model_bytes

            model = replace(run.model, policy=decision.policy, leaks=leaks)
            files.enter_context(atomic_file(args.out)).write(model_bytes(model))
        if args.report:
            from bqr_core.report.html import render_report

            files.enter_context(atomic_file(args.report)).write(render_report(run, decision).encode())
