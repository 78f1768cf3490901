"""The one split: a quarter of the rows is held out from everything that is fitted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.labels import FEWEST_ROWS_OF_A_CLASS
from bqr_core.data.names import find_column
from bqr_core.data.pictures.copies import linked
from bqr_core.errors import InputError
from bqr_core.records import Bools, Ints
from bqr_core.words import counted, quoted

HELD_OUT_SHARE = 0.25
GROUP_SHUFFLES = 40
STREAM = 0x5917  # random numbers of its own: a sample's rows may come from the same seed


@dataclass(frozen=True, eq=False)
class Split:
    """Rising positions in the dataset's rows, and a sentence that says how they were chosen."""

    train: Ints
    held_out: Ints
    kind: Literal["random", "date", "group"] = "random"
    by: str | None = None
    description: str = ""


def split_rows(dataset: Dataset, *, seed: int, by: str | None = None) -> Split:
    """Hold out a stratified quarter; or, by a column, the latest rows if it holds dates and whole groups if not.

    Copies of a picture follow the first of them, or join their groups. By date, one early copy puts all in training.
    """
    rng = np.random.default_rng([seed, STREAM])
    kind: Literal["random", "date", "group"]
    if by is None:
        kind, (held, how) = "random", _stratified(dataset.labels, dataset.copies, rng)
    else:
        by = find_column(by, list(dataset.table.columns))
        if dataset.table[by].dtype.kind == "M":
            kind, (held, how) = "date", _latest(dataset.table[by])
            held = held if dataset.copies is None else ~np.isin(dataset.copies, dataset.copies[~held])
        else:
            kind, (held, how) = "group", _whole_groups(dataset.table[by], dataset.labels, dataset.copies, rng)
        _check_classes(dataset, held, by)
    description = f"{held.sum():,} of {len(held):,} rows are held out: {how}."
    return Split(np.flatnonzero(~held), np.flatnonzero(held), kind, by, description)


def _stratified(labels: Bools, copies: Ints | None, rng: np.random.Generator) -> tuple[Bools, str]:
    held, first = np.zeros(len(labels), dtype=bool), True if copies is None else copies == np.arange(len(labels))
    for rows in (np.flatnonzero(~labels & first), np.flatnonzero(labels & first)):
        held[rng.permutation(rows)[: int(len(rows) * HELD_OUT_SHARE + 0.5)]] = True
    if np.all(first):
        return held, "a random quarter of each class"
    return held[copies], "a random quarter of each class, with copies of a picture on one side"


def _latest(dates: pd.Series) -> tuple[Bools, str]:
    """Cut between two dates, never within one, as near to a quarter as that allows."""
    counts = dates.value_counts().sort_index(ascending=False)
    if len(counts) < 2:
        raise InputError(
            f"{quoted(str(dates.name))} has fewer than two dates, so no rows are later. Split by another column."
        )
    start = counts.index[np.abs(counts.cumsum().to_numpy()[:-1] - HELD_OUT_SHARE * counts.sum()).argmin()]
    how = f"the latest by {quoted(str(dates.name))}, from {str(start).removesuffix(' 00:00:00')}"
    if undated := int(dates.isna().sum()):
        how += f" ({counted(undated, 'row')} with no date went to training)"
    return (dates >= start).to_numpy(), how


def _whole_groups(values: pd.Series, labels: Bools, copies: Ints | None, rng: np.random.Generator) -> tuple[Bools, str]:
    """Of a few shuffles of the groups, take the one that holds out nearest to a quarter of each class."""
    groups, names = pd.factorize(values, use_na_sentinel=False)
    if copies is not None:
        groups, names = pd.factorize(linked(groups, groups[copies], len(names))[groups])
    if len(names) < 2:
        raise InputError(f"{quoted(str(values.name))} has one group, and a split needs two. Split by another column.")
    shares = np.column_stack([np.bincount(groups, rows) / rows.sum() for rows in (~labels, labels)])
    best, least = np.empty(0, dtype=int), np.inf
    for _ in range(GROUP_SHUFFLES if len(names) < 10_000 else 1):
        order = rng.permutation(len(names))
        taken = shares[order].cumsum(axis=0)[:-1]
        lacks_a_class = ((taken == 0) | np.isclose(taken, 1)).any(axis=1)
        misfit = np.abs(taken - HELD_OUT_SHARE).max(axis=1) + lacks_a_class
        if misfit.min() < least:
            best, least = order[: misfit.argmin() + 1], misfit.min()
    how = f"{len(best):,} of the {len(names):,} groups in {quoted(str(values.name))}, with no group on both sides"
    if ungrouped := int(values.isna().sum()):
        how += f" (counting {counted(ungrouped, 'row')} with no value as one group)"
    return np.isin(groups, best), how


def _check_classes(dataset: Dataset, held: Bools, by: str) -> None:
    for rows, fewest, purpose in ((~held, FEWEST_ROWS_OF_A_CLASS - 1, "train on"), (held, 1, "test on")):
        counts = np.bincount(dataset.labels[rows], minlength=2)
        if counts.min() < fewest:
            raise InputError(
                f"Splitting by {quoted(by)} leaves {counted(int(counts.min()), 'row')} of "
                f"{quoted(dataset.class_names[counts.argmin()])} to {purpose}. Split by another column, or at random."
            )
