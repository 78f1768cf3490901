"""The analysis that the flags of ``bqr fit`` describe. ``report/command.py`` writes them back."""

from argparse import Namespace
from dataclasses import fields, replace
from typing import Any

from bqr_core.analysis import Analysis
from bqr_core.cli.reading_flags import reading_options
from bqr_core.data.dataset import DEFAULT_ROWS, Choice
from bqr_core.data.matching import match_names
from bqr_core.data.reading import ReadOptions
from bqr_core.data.roles import Roles
from bqr_core.data.samples import find_sample
from bqr_core.errors import InputError
from bqr_core.records import Recipe
from bqr_core.stats.policies.policy import CAPPED_CLASS, Goal

_COSTS, _SHARES = ("miss_cost", "false_alarm_cost", "review_cost"), ("miss_share", "false_alarm_share")
# The numbers of one kind of goal can be changed one at a time. Those of another kind replace them.
_KINDS_OF_GOAL = ({"max_error"}, CAPPED_CLASS.keys() - {"max_error"}, {*_COSTS, *_SHARES, "capacity"})


def analysis_of(args: Namespace, like: Analysis | None = None) -> Analysis:
    """What no flag says is as in ``like``, or else the default."""
    if args.positive and args.threshold is not None:
        raise InputError("Give --positive or --threshold, not both.")
    table, usual = _table(args), like or Analysis()
    choice = _with_question(_on_table(like.choice, table) if like else table, args, keep_parts=like is not None)
    goal = _goal(args, usual.goal)
    choice.roles.check_goal(goal)
    return Analysis(choice, replace(usual.recipe, **_given(args, Recipe)), goal)


def _given(args: Namespace, record: type) -> dict[str, Any]:
    """The flags that are named after the record's fields."""
    values = {field.name: getattr(args, field.name, None) for field in fields(record)}
    return {name: value for name, value in values.items() if value is not None and value is not False and value != []}


def _table(args: Namespace) -> Choice:
    sample, reading = None if args.sample is None else find_sample(args.sample), reading_options(args)
    if (args.rows is not None or args.data_seed is not None) and not (sample and sample.generated):
        raise InputError("--rows and --data-seed are for a generated --sample; any other table is used whole.")
    if sample is None:
        first, *more = (path.name for path in args.files)
        return Choice(file_name=first, more_files=tuple(more), reading=reading)
    if reading != ReadOptions() and not sample.path:
        raise InputError("A built-in sample is no file, so it takes no flag on how to read one.")
    return replace(sample.choice(args.rows or DEFAULT_ROWS, args.data_seed or 0), reading=reading)


def _on_table(saved: Choice, table: Choice) -> Choice:
    """A saved model's choices about another table. A flag about one column leaves those about the others."""
    old, told = saved.reading, table.reading
    reading = replace(old, **{name: value for name, value in vars(told).items() if value not in (None, ())})
    missing_in = [pair for pair in old.missing_in if pair[0] not in dict(told.missing_in)]
    reading = replace(reading, kinds=(*old.kinds, *told.kinds), missing_in=(*missing_in, *told.missing_in))
    where = {name: getattr(table, name) for name in ("sample", "file_name", "more_files", "rows", "seed")}
    return replace(saved, **where, reading=reading)


def _with_question(choice: Choice, args: Namespace, keep_parts: bool) -> Choice:
    """A sample's own question holds only until --target asks another. An empty name takes a column's part away."""
    if args.target is not None and not keep_parts:
        choice = replace(choice, target=args.target, positives=(), threshold=None, drop=(), split_by=None)
    elif args.target is not None and not match_names([choice.target], [args.target]):
        drop = tuple(name for name in choice.drop if not match_names([name], [args.target]))
        choice = replace(choice, target=args.target, positives=(), threshold=None, drop=drop)
    if args.positive or args.threshold is not None:
        choice = replace(choice, positives=tuple(args.positive), threshold=args.threshold)
    roles: dict[str, Any] = {
        role: tuple(filter(None, named)) if role == "protect" else named or None
        for role, named in _given(args, Roles).items()
    }
    return replace(
        choice,
        drop=tuple(filter(None, args.drop)) if args.drop else choice.drop,
        split_by=choice.split_by if args.split_by is None else args.split_by or None,
        roles=replace(choice.roles, **roles),
    )


def _goal(args: Namespace, usual: Goal) -> Goal:
    given = _given(args, Goal)
    given |= dict(zip(_COSTS, args.costs or (), strict=False)) | dict(
        zip(_SHARES, args.cost_shares or (), strict=False)
    )
    kinds = [kind for kind in _KINDS_OF_GOAL if kind & given.keys()]
    kept = {name: value for name, value in vars(usual).items() if not kinds or name in kinds[0]}
    if given.keys() & CAPPED_CLASS.keys():
        kept["in_each_group"] = usual.in_each_group
    try:
        return Goal(**kept | given)
    except InputError as error:
        name, _, rest = str(error).partition(" ")
        raise InputError(f"--{name.replace('_', '-')} {rest}" if name in args else str(error)) from None
