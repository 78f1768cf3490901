"""A first guess at a table's target, so that a new table shows something at once."""

import re
from dataclasses import replace

from bqr_core.data.dataset import Choice, Source
from bqr_core.data.labels import default_positives, value_counts

# A numeric target with more values than this is cut at a threshold; one with fewer reads as classes.
MOST_CLASSES = 12

_TARGET_NAME = re.compile(r"(y|target|label|class|classes|outcome|response)", re.IGNORECASE)
_OUTCOME_WORD = re.compile(
    r"target|label|outcome|churn|attrition|exited|fail|fraud|default|surviv|diagnos|approv|cancel|loan", re.IGNORECASE
)


def guess_target(source: Source) -> str:
    """A column named like an outcome, else the last one, else the last with two values."""
    names = [column.name for column in source.columns]
    usable = [column.name for column in source.columns if column.kind in ("numeric", "categorical")]
    two_valued = [name for name in usable if source.frame[name].nunique() == 2]
    last = names[-1:] if names[-1] in two_valued else []
    for candidates in (
        [name for name in usable if _TARGET_NAME.fullmatch(name)],
        [name for name in two_valued if _OUTCOME_WORD.search(name)],
        last,
        two_valued,
        usable,
    ):
        if candidates:
            return candidates[-1]
    return names[-1]


def with_defaults(source: Source, choice: Choice) -> Choice:
    """Fill in what was not chosen: the target, and a threshold at the median where the target is a measurement."""
    target = choice.target or guess_target(source)
    if choice.positives or choice.threshold is not None or target not in source.frame:
        return replace(choice, target=target)
    values = source.frame[target]
    if values.dtype.kind in "iuf" and values.nunique() > MOST_CLASSES:
        return replace(choice, target=target, threshold=middle_threshold(source, target))
    return replace(choice, target=target, positives=default_positives(value_counts(values)))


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
    )
