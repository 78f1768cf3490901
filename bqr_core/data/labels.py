"""From a target column to yes and no."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.columns import Column, convert, level_key
from bqr_core.data.columns.converting import holds_numbers
from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats
from bqr_core.words import counted, listed, quoted

# Two rows to learn a class from, and one to score it on.
FEWEST_ROWS_OF_A_CLASS = 3

_YES = (
    "yes y true t 1 positive pos + ja j wahr waar oui vrai si sí sì sim s verdadero verdadeiro vero sant kyllä jah jā "
    "taip tak ano áno da igen evet doğru prawda да так истина ναι כן نعم بله हाँ हां ya có ใช่ 是 有 はい 예 네"
)
_NO = (
    "no n false f 0 negative neg - nein falsch nee onwaar non faux não nao falso nej nei falskt ei nē nie ne nu nem "
    "hayır hayir yanlış fałsz нет ні не ложь όχι οχι לא لا خیر नहीं tidak không ไม่ใช่ 否 无 無 いいえ 아니요 아니오"
)
YES_WORDS, NO_WORDS = (frozenset(map(level_key, words.split())) for words in (_YES, _NO))
_NEGATION = re.compile(r"(no|not|non)[\s_-]")
_JOINED_NEGATIONS = ("no", "not", "non", "nicht", "kein", "niet", "não", "nie", "не", "非", "不", "未", "无", "無")


@dataclass(frozen=True, eq=False)
class Labels:
    """``labelled`` has an entry for every row of the table; ``values`` and ``latent`` for the labelled ones."""

    labelled: Bools
    values: Bools
    class_names: tuple[str, str]
    positives: tuple[str, ...] = ()
    latent: Floats | None = None
    notes: tuple[str, ...] = ()

    @property
    def unlabelled(self) -> int:
        return len(self.labelled) - len(self.values)


def number_text(value: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def value_counts(target: pd.Series, most: int | None = None) -> dict[str, int]:
    """A column's commonest values as text, with their rows: numbers in rising order, anything else commonest first."""
    counts = target.value_counts().iloc[:most]
    if holds_numbers(target):
        return {number_text(value): int(rows) for value, rows in counts.sort_index().items()}
    return {str(value): int(rows) for value, rows in counts.items() if rows}


def is_yes_or_no(value: str) -> bool:
    return level_key(value) in YES_WORDS | NO_WORDS


def default_positives(counts: dict[str, int]) -> tuple[str, ...]:
    """What most people would call positive among these values; empty where only the user can say."""
    yes = tuple(value for value in counts if level_key(value) in YES_WORDS)
    no = [value for value in counts if level_key(value) in NO_WORDS]
    if yes and no and len(yes) + len(no) == len(counts):
        return yes
    if len(counts) != 2:
        return ()
    numbers = pd.to_numeric(pd.Series(list(counts)), errors="coerce")
    if numbers.notna().all():
        return (list(counts)[int(numbers.argmax())],)
    letters = {value: re.sub(r"[\W_]", "", value.casefold()) for value in counts}
    denials = {negation + word for negation in _JOINED_NEGATIONS for word in letters.values()}
    affirmed = [value for value in counts if not (_NEGATION.match(value.casefold()) or letters[value] in denials)]
    if len(affirmed) == 1:
        return (affirmed[0],)
    return (min(sorted(counts, reverse=True), key=counts.__getitem__),)


def make_labels(target: pd.Series, column: Column, positives: Sequence[str], threshold: float | None) -> Labels:
    """Label the rows by ``target > threshold`` if there is one, else by the positive values, given or usual."""
    name, labelled = quoted(column.name), target.notna().to_numpy()
    if not labelled.any():
        raise InputError(f"The target {name} is empty in every row. Choose a column that holds the outcome.")
    if column.kind == "date":
        raise InputError(f"The target {name} holds dates. Choose a column that holds a yes/no outcome or a number.")
    known = target[labelled]
    if threshold is None:
        labels = _by_value(known, labelled, column, positives)
    else:
        labels = _by_threshold(known, labelled, column, threshold)
    _check_both_classes(labels, name)
    return labels


def _by_threshold(known: pd.Series, labelled: Bools, column: Column, threshold: float) -> Labels:
    name = quoted(column.name)
    numbers = pd.to_numeric(known if holds_numbers(known) else known.astype(str), errors="coerce").to_numpy(np.float64)
    if np.isnan(numbers).any():
        raise InputError(
            f"A threshold needs numbers, but {name} holds {listed(value_counts(known))}. "
            "Say which values count as positive instead."
        )
    cut, low, high = number_text(threshold), numbers.min(), numbers.max()
    if not low <= threshold < high:
        raise InputError(
            f"A threshold of {cut} puts every row in one class, as {name} runs from {number_text(low)} to "
            f"{number_text(high)}. Choose a threshold between those."
        )
    latent = numbers - threshold if len(pd.unique(numbers)) > 2 else None
    return Labels(labelled, numbers > threshold, (f"at most {cut}", f"above {cut}"), latent=latent)


def _by_value(known: pd.Series, labelled: Bools, column: Column, wanted: Sequence[str]) -> Labels:
    name, counts = quoted(column.name), value_counts(known)
    if len(counts) == 1:
        fix = "add rows of the other class" if labelled.all() else 'if a blank means no, write "no" in those cells'
        raise InputError(
            f"The target {name} has only one class: every labelled row is {listed(counts)}. "
            f"Choose another column, or {fix}."
        )
    usual = default_positives(counts)
    chosen = {value for text in wanted for value in _matches(text, counts, column, holds_numbers(known))} or set(usual)
    if not chosen:
        other_way = ", or give a threshold (--threshold)" if holds_numbers(known) else ""
        raise InputError(
            f"The target {name} has {len(counts):,} values: {listed(counts)}. "
            f"Say which count as positive (--positive){other_way}."
        )
    positives = tuple(value for value in counts if value in chosen)
    negatives = tuple(value for value in counts if value not in chosen)
    if not negatives:
        raise InputError(f"Every value of {name} is counted as positive. Leave at least one as the negative class.")

    notes: tuple[str, ...] = ()
    if len(counts) > 2 or level_key(positives[0]) not in YES_WORDS:
        notes = (
            f"In {name}, {listed(positives, joiner='or')} counts as positive, and {listed(negatives)} as negative.",
        )
    cells = known if holds_numbers(known) else known.astype(str)
    values = cells.isin([float(value) for value in positives] if holds_numbers(known) else positives)
    names = (negatives[0], positives[0]) if usual else _class_names(negatives, positives)
    return Labels(labelled, values.to_numpy(), names, positives, notes=notes)


def _matches(text: str, counts: dict[str, int], column: Column, numeric: bool) -> list[str]:
    """The values that a user's text stands for, once cleaned as the column's cells were."""
    key = level_key(text)
    if default_positives(counts) and all(map(is_yes_or_no, counts)):
        for words in (YES_WORDS, NO_WORDS):
            if key in words and (same := [value for value in counts if level_key(value) in words]):
                return same
    found = [value for value in counts if level_key(value) == key]
    if not found and numeric:
        number = convert(pd.Series([text]), column).iloc[0]
        readings = [reading for reading in (_number(text), number) if isinstance(reading, float)]
        found = [number_text(reading) for reading in readings if number_text(reading) in counts][:1]
    if not found:
        raise InputError(
            f"No row of {quoted(column.name)} is {quoted(text)}. "
            f"Choose the positive class from {listed(counts, most=12)}."
        )
    return found


def _class_names(negatives: Sequence[str], positives: Sequence[str]) -> tuple[str, str]:
    no, yes = (" or ".join(values) if len(values) <= 3 else None for values in (negatives, positives))
    return no or (f"not {yes}" if yes else "negative"), yes or (f"not {no}" if no else "positive")


def _check_both_classes(labels: Labels, name: str) -> None:
    counts = np.bincount(labels.values, minlength=2)
    if counts.min() < FEWEST_ROWS_OF_A_CLASS:
        raise InputError(
            f"The rarer class of {name}, {quoted(labels.class_names[counts.argmin()])}, has only "
            f"{counted(int(counts.min()), 'row')}. Learning it and testing it takes at least {FEWEST_ROWS_OF_A_CLASS}: "
            "add rows of that class, or choose another target."
        )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
