"""A first guess at a table's target, so that a new table shows something at once."""

import re
from dataclasses import replace

from bqr_core.data.columns.converting import holds_numbers
from bqr_core.data.corrections import RECORDED
from bqr_core.data.dataset import Choice, Source
from bqr_core.data.labels import default_positives, is_yes_or_no, value_counts
from bqr_core.data.names import find_column

# A numeric target with more values than this is cut at a threshold; one with fewer reads as classes.
MOST_CLASSES = 12

_TARGET_KINDS = ("numeric", "categorical")
_TARGET_NAME = re.compile(r"(y|target|label|class|classes|outcome|response)", re.IGNORECASE)
_OUTCOME_WORD = re.compile(
    r"target|label|outcome|churn|attrition|exited|fail|fraud|default|surviv|diagnos|approv|cancel|loan", re.IGNORECASE
)


def guess_target(source: Source) -> str:
    """A column named like an outcome, else the last with two values, else the last.

    A constant that looks like an outcome is guessed too: "only one class" helps more than a model of something else.
    """
    own = [column for column in source.columns if not column.name.startswith(RECORDED)] or source.columns
    kinds = {column.name: column.kind for column in own}
    usable = [name for name, kind in kinds.items() if kind in _TARGET_KINDS]
    constant = [name for name, kind in kinds.items() if kind == "constant"]
    two_valued = [name for name in usable if source.frame[name].nunique() == 2]
    last = list(kinds)[-1]
    one_answer = last in constant and any(map(is_yes_or_no, value_counts(source.frame[last])))
    ranked = (
        [name for name in usable if RECORDED + name in source.frame],
        [name for name in constant + usable if _TARGET_NAME.fullmatch(name)],
        [name for name in constant + two_valued if _OUTCOME_WORD.search(name)],
        [last] if one_answer else two_valued,
        usable,
        [last],
    )
    return next(names for names in ranked if names)[-1]


def flat_last_column(source: Source) -> str | None:
    """The last column, if it never varies and so another would be guessed. It may well be the one that was meant."""
    last = source.columns[-1]
    return last.name if last.kind == "constant" and guess_target(source) != last.name else None


def with_defaults(source: Source, choice: Choice) -> Choice:
    """Fill in what was not chosen: the target, its positive class, or a threshold where it is a measurement.

    Of several classes, the user chooses the positive ones; only with no target either is it the commonest.
    """
    target = find_column(choice.target, list(source.frame)) if choice.target else guess_target(source)
    if choice.positives or choice.threshold is not None:
        return replace(choice, target=target)
    values = source.frame[target]
    if holds_numbers(values) and values.nunique() > MOST_CLASSES:
        return replace(choice, target=target, threshold=middle_threshold(source, target))
    positives = default_positives(value_counts(values, most=MOST_CLASSES))
    if not positives and not choice.target:
        positives = tuple(value_counts(values, most=1))
    return replace(choice, target=target, positives=positives)


def needs_positives(source: Source, choice: Choice) -> bool:
    """Whether the target has several values, and only the user can say which of them are positive."""
    choice = with_defaults(source, choice)
    kind = next(column.kind for column in source.columns if column.name == choice.target)
    chosen = choice.positives or choice.threshold is not None
    return (
        not chosen and kind in _TARGET_KINDS and len(source.columns) > 1 and source.frame[choice.target].nunique() > 2
    )


def middle_threshold(source: Source, target: str) -> float:
    """The median, or the highest value below it where no row lies above the median."""
    values = source.frame[target].dropna()
    below_top = values[values < values.max()]
    return float(min(values.median(), below_top.max()))


def carried_over(source: Source, choice: Choice) -> Choice:
    """The choice without the columns that this table lacks: reading a file in another way can rename them."""
    if choice.target not in source.frame:
        choice = replace(choice, target=guess_target(source), positives=(), threshold=None)
    others = set(source.frame) - {choice.target}
    return replace(
        choice,
        drop=tuple(name for name in choice.drop if name in others),
        split_by=choice.split_by if choice.split_by in others else None,
        roles=choice.roles.among(others),
    )


def asked_again(old: Choice, new: Choice) -> Choice:
    """All that was chosen about a table's columns, for a new file with the same ones. Its layout is its own."""
    about_columns = {name: getattr(old.reading, name) for name in ("kinds", "missing", "missing_in", "not_missing")}
    reading = replace(new.reading, **about_columns)
    return replace(old, file_name=new.file_name, more_files=new.more_files, reading=reading)
