"""The ``bqr fit`` command that repeats a run, however the run was made."""

import shlex

from bqr_core.analysis import Analysis
from bqr_core.data.dataset import Choice
from bqr_core.data.reading import SEPARATORS, ReadOptions
from bqr_core.records import Recipe
from bqr_core.report.settings import changed
from bqr_core.stats.policies.policy import Goal

# Where a flag is not named after its field.
_FLAGS = {
    "positives": "positive",
    "kinds": "kind",
    "hidden_layer_sizes": "layers",
    "n_members": "members",
    "max_epochs": "epochs",
    "learning_rate": "rate",
    "crossing_weight": "crossing",
}
_COSTS = ("miss_cost", "false_alarm_cost", "review_cost")
_SHARES = ("miss_share", "false_alarm_share")


def repeat_command(analysis: Analysis, *, compare: bool = False) -> str:
    """Quoted for a POSIX shell. Settings left at their defaults are left out."""
    choice, recipe, goal = analysis.choice, analysis.recipe, analysis.goal
    words = ["bqr", "fit", *_source(choice)]
    for field in ("target", "positives", "threshold", "drop", "split_by"):
        words += _flags(field, getattr(choice, field))
    for field, value in vars(choice.roles).items():
        words += _flags(field, value)
    separator = next((name for name, mark in SEPARATORS.items() if mark == choice.reading.separator), None)
    for field, value in changed(choice.reading, ReadOptions()).items():
        words += _flags(field, separator or value if field == "separator" else value)
    for field, value in changed(goal, Goal()).items():
        words += [] if field in (*_COSTS, *_SHARES) else _flags(field, value)
    if goal.kind == "costs":
        words += ["--costs", *(_text(getattr(goal, field)) for field in _COSTS)]
    if goal.costs_vary:
        words += ["--cost-shares", *(_text(getattr(goal, field)) for field in _SHARES)]
    for field, value in changed(recipe, Recipe()).items():
        words += _flags(field, ",".join(map(_text, value)) if isinstance(value, tuple) else value)
    return shlex.join(words + ["--compare"] * compare)


def _source(choice: Choice) -> list[str]:
    if choice.sample is None or choice.drawing:
        names = (choice.file_name or "FILE", *choice.more_files)
        return [f"./{name}" if name.startswith("-") else name for name in names]
    usual = Choice()
    return [
        *_flags("sample", choice.sample),
        *_flags("rows", None if choice.rows == usual.rows else choice.rows),
        *_flags("data_seed", None if choice.seed == usual.seed else choice.seed),
    ]


def _flags(field: str, value: object) -> list[str]:
    """A tuple repeats its flag. A value that starts with a dash is joined to the flag, or it would be read as one."""
    flag, words = "--" + _FLAGS.get(field, field).replace("_", "-"), []
    if isinstance(value, bool):
        return [flag] * value
    for text in map(_text, value if isinstance(value, tuple) else () if value is None else (value,)):
        words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return words


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return "=".join(value)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
