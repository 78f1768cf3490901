"""What became of each case: from a column of its own file, or from a second file that is joined by a key."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bqr_core.data.columns import Column, convert, level_key
from bqr_core.data.columns.gaps import AMONG_NUMBERS
from bqr_core.data.columns.judging import examine
from bqr_core.data.columns.typed_column import ColumnOptions
from bqr_core.data.labels import NO_WORDS, YES_WORDS
from bqr_core.data.matching import match_names
from bqr_core.data.names import find_column
from bqr_core.data.reading import ReadOptions, load_cells
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.records import Bools, Floats
from bqr_core.words import counted, listed, quoted


@dataclass(frozen=True, eq=False)
class Truth:
    """``values`` are 1 for yes, 0 for no and NaN where nothing is known. ``cells`` are as they were given.

    Of a join, ``extra`` marks cases that repeat an earlier one, and ``keys`` counts what did not pair off.
    """

    values: Floats
    cells: pd.Series | None
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    extra: Bools | None = None
    keys: dict[str, int] = field(default_factory=dict)


def truth_within(model: Model, cells: pd.DataFrame, target: str | None, options: ReadOptions) -> Truth:
    if column := _outcome_column(model, list(cells), target):
        values, warnings = _labels(model, cells[column], options)
        return Truth(values, cells[column], warnings)
    lacks = f"The file has no column {quoted(model.target)}" if model.target else "The model names no outcome column"
    fix = "Name the column that holds them (--target), or join a second file (--outcomes)."
    return Truth(np.full(len(cells), np.nan), None, notes=(f"{lacks}, so no outcome is known. {fix}",))


def truth_joined(
    model: Model, cells: pd.DataFrame, prints: np.ndarray, content: bytes, key: str, target: str | None,
    options: ReadOptions,
) -> Truth:  # fmt: skip
    """The second file's layout is detected afresh. ``prints`` tell a case that is listed twice from two of one key."""
    try:
        second = load_cells(content, ReadOptions(missing=options.missing)).frame
        their_key = find_column(key, list(second))
        others = [name for name in second if name != their_key]
        column = _outcome_column(model, others, target) or (others[0] if len(others) == 1 else None)
        if column is None:
            raise InputError(f"Say which of its columns holds them (--target): {listed(others, joiner='or')}.")
        values, warnings = _labels(model, second[column], options)
    except InputError as error:
        raise InputError(f"In the file of outcomes: {error}") from error
    ours, theirs = _keys(cells[find_column(key, list(cells))], second[their_key])
    given = pd.Series(values).groupby(theirs.to_numpy()).agg(["min", "max", "size"])
    if not ours.isin(given.index).any():
        raise InputError(
            f"No {quoted(their_key)} is in both files: the cases have {listed(ours.dropna()[:3])}, and the outcomes "
            f"{listed(given.index[:3])}. Choose the column that names each case in both (--key)."
        )
    torn = given["min"] < given["max"]
    extra = (pd.DataFrame({"key": ours, "inputs": prints}).duplicated() & ours.notna()).to_numpy()
    shared = ours.isin(ours[~extra][ours[~extra].duplicated()].dropna())
    problems = {
        "unmatched_cases": (ours[~ours.isin(given.index)], "case", "with no row among the outcomes"),
        "unmatched_outcomes": (theirs[~theirs.isin(ours.dropna())], "outcome", "with no case"),
        "repeated_outcomes": (given.index[(given["size"] > 1) & ~torn], "key", "repeated among the outcomes, alike"),
        "conflicting_outcomes": (given.index[torn], "key", "with outcomes that disagree, so left without one"),
        "repeated_cases": (ours[extra], "case", "listed again, and counted once"),
        "shared_keys": (ours[shared].unique(), "key", "shared by different cases, so left without an outcome"),
    }
    lines = [
        f"Joined by {quoted(their_key)}: {counted(len(keys), noun)} {what} ({listed(_examples(keys), most=3)})."
        for keys, noun, what in problems.values()
        if len(keys)
    ]
    joined = ours.map(given["min"].mask(torn)).mask(shared).to_numpy(float)
    written = ours.map(second[column].mask(np.isnan(values)).groupby(theirs.to_numpy()).first()).rename(column)
    return Truth(joined, written, (*warnings, *lines), (), extra, {name: len(one[0]) for name, one in problems.items()})


def _examples(keys: object) -> list[str]:
    return pd.Series(keys).fillna("(blank)").unique().tolist()


def _keys(*columns: pd.Series) -> list[pd.Series]:
    """Spaces, case, and the ".0" that a spreadsheet adds do not count. Nor do leading zeros, if one file lost them."""
    keys = [
        column.astype("str").str.strip().str.casefold().str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
        for column in columns
    ]
    if not all(each.str.fullmatch(r"0\d+").any() for each in keys):
        keys = [each.str.replace(r"^0+(\d+)$", r"\1", regex=True) for each in keys]
    return [each.mask(each == "").reset_index(drop=True) for each in keys]


def _outcome_column(model: Model, names: list[str], target: str | None) -> str | None:
    if target:
        return find_column(target, names)
    return match_names([model.target], names, model.input_names).get(model.target) if model.target else None


def _labels(model: Model, cells: pd.Series, options: ReadOptions) -> tuple[Floats, tuple[str, ...]]:
    """A value that is neither class, such as "pending", is no outcome yet. It is never taken for a no."""
    name, (no, yes) = str(cells.name), model.class_names
    gaps = (*options.missing, *(value for column, value in options.missing_in if column == name))
    levels = convert(cells, Column(name, "categorical", missing=gaps))
    spellings = levels.cat.categories.tolist()
    if (threshold := _threshold(model)) is None:
        values = np.append(_classes(model, spellings), np.nan)[levels.cat.codes]
    else:
        numbers = examine(name, cells, ColumnOptions("numeric", options.decimal, missing=gaps)).values
        values = np.where(np.isnan(numbers), np.nan, numbers > threshold)
    strange = levels[np.isnan(values) & levels.notna()]
    strange = strange[~strange.isin([text for text in strange.unique() if level_key(text) in AMONG_NUMBERS])]
    if not len(strange):
        return values, ()
    cause = f"{quoted(name)} holds {listed(strange.unique(), most=4)}, but the model knows {listed([no, yes])}"
    if np.isnan(values).all():
        raise InputError(f"{cause}. Write the outcomes as in training, or declare such values missing (--missing).")
    return values, (f"{cause}. That is taken as no outcome yet, in {counted(len(strange), 'row')}.",)


def _threshold(model: Model) -> float | None:
    """An older file holds it only in its classes' names."""
    cut = re.fullmatch(r"at most (-?[\d.]+(?:e[-+]\d+)?)\nabove \1", "\n".join(model.class_names))
    return float(cut[1]) if cut else None


def _classes(model: Model, spellings: list[str]) -> Floats:
    """A class of many values is named only as the other's opposite. It then takes all that the other does not."""
    names, keys = model.class_names, list(map(level_key, spellings))
    no, yes = ({level_key(part) for part in (name, *name.split(" or "))} for name in names)
    yes = set(map(level_key, model.analysis.choice.positives)) or yes
    for first, second in ((NO_WORDS, YES_WORDS), (YES_WORDS, NO_WORDS)):
        if no <= first and yes <= second:
            no, yes = set(first), set(second)
    rest = np.nan
    if no.isdisjoint(keys) and (names[0] == f"not {names[1]}" or (names[0] == "negative" and len(yes) > 3)):
        rest = 0.0
    elif yes.isdisjoint(keys) and names[1] == f"not {names[0]}" and not model.analysis.choice.positives:
        rest = 1.0
    return np.array([1.0 if key in yes else 0.0 if key in no else rest for key in keys])
