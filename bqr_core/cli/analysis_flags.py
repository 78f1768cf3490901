"""The analysis that the flags of ``bqr fit`` describe. ``report/command.py`` writes them back."""

from argparse import Namespace
from dataclasses import fields, replace

from bqr_core.analysis import Analysis
from bqr_core.cli.reading_flags import reading_options
from bqr_core.data.dataset import DEFAULT_ROWS, Choice
from bqr_core.data.reading import ReadOptions
from bqr_core.data.roles import Roles
from bqr_core.data.samples import find_sample
from bqr_core.errors import InputError
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import Goal


def analysis_of(args: Namespace) -> Analysis:
    if args.positive and args.threshold is not None:
        raise InputError("Give --positive or --threshold, not both.")
    given = {field.name: value for field in fields(Recipe) if (value := getattr(args, field.name)) is not None}
    choice, goal = _with_question(_table(args), args), _goal(args)
    choice.roles.check_goal(goal)
    return Analysis(choice, Recipe(**given), goal)


def _table(args: Namespace) -> Choice:
    sample, reading = None if args.sample is None else find_sample(args.sample), reading_options(args)
    if (args.rows is not None or args.data_seed is not None) and not (sample and sample.generated):
        raise InputError("--rows and --data-seed are for a generated --sample; any other table is used whole.")
    if sample is None:
        return Choice(file_name=args.file.name, reading=reading)
    if reading != ReadOptions() and not sample.path:
        raise InputError("A built-in sample is no file, so it takes no flag on how to read one.")
    return replace(sample.choice(args.rows or DEFAULT_ROWS, args.data_seed or 0), reading=reading)


def _with_question(choice: Choice, args: Namespace) -> Choice:
    """A sample's own question holds only until --target asks another."""
    if args.target is not None:
        choice = replace(choice, target=args.target, positives=(), threshold=None, drop=(), split_by=None)
    if args.positive or args.threshold is not None:
        choice = replace(choice, positives=tuple(args.positive), threshold=args.threshold)
    roles = Roles(args.current_score, tuple(args.protect), args.amount, args.weight)
    return replace(choice, drop=tuple(args.drop) or choice.drop, split_by=args.split_by or choice.split_by, roles=roles)


def _goal(args: Namespace) -> Goal:
    miss, false_alarm, review = args.costs or (None, None, None)
    miss_share, false_alarm_share = args.cost_shares or (0.0, 0.0)
    try:
        return Goal(
            args.max_error, args.max_missed, args.max_false_alarms, miss, false_alarm, review, args.capacity,
            miss_share, false_alarm_share, args.max_missed_amount, args.in_each_group,
        )  # fmt: skip
    except InputError as error:
        name, _, rest = str(error).partition(" ")
        raise InputError(f"--{name.replace('_', '-')} {rest}" if name in args else str(error)) from None
