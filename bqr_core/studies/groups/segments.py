"""Segments of rows that can be said in a few words, and the search for those where a flag is often set."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import cell_text, value_text
from bqr_core.records import Bools, Floats, Ints
from bqr_core.words import quoted

BINS = 20
GAP = BINS  # the bin of missing values
DEPTH = 3
FEWEST_ROWS = 30

# A condition is a run of bins, or all that is outside one.
_RUNS = [(first, last) for first in range(BINS) for last in range(first, BINS)] + [(GAP, GAP)]
_SHAPES = [(*run, False) for run in _RUNS] + [(only, only, True) for only in range(BINS + 1)]
_COVERS = np.array([[(first <= bin <= last) != outside for bin in range(GAP + 1)] for first, last, outside in _SHAPES])


@dataclass(frozen=True, eq=False)
class Bins:
    """A column in at most ``BINS`` parts. ``marks`` are the rising upper ends of a scale, or the commonest levels.

    The last part holds whatever lies above the marks, or is not among them.
    """

    name: str
    marks: pd.Index
    ordered: bool

    @classmethod
    def learn(cls, values: pd.Series) -> "Bins":
        name, filled = str(values.name), values.dropna()
        if values.dtype.kind not in "iufM" or filled.nunique() <= 2:
            counts = filled.value_counts()
            return cls(name, pd.Index(counts.index[counts > 0][: BINS - 1].tolist()), ordered=False)
        quantiles = filled.quantile(np.arange(1, BINS) / BINS, interpolation="lower")
        marks = pd.Index(quantiles.clip(upper=filled[filled < filled.max()].max())).unique()
        if isinstance(marks, pd.DatetimeIndex):
            marks = marks.floor("D")
        elif len(marks) > 1:  # round numbers, that stay near the quantiles
            marks = pd.Index(np.round(marks.to_numpy(), 1 - math.floor(math.log10(np.diff(marks).min()))))
        return cls(name, marks.unique(), ordered=True)

    def codes(self, values: pd.Series) -> Ints:
        if self.ordered:
            places = self.marks.searchsorted(values.fillna(self.marks[0]))
        else:
            places = self.marks.get_indexer(pd.Index(values.astype(object))) % (len(self.marks) + 1)
        return np.where(values.isna(), GAP, places)

    def allows(self) -> Bools:
        """Which of the shapes can be said of this column."""
        (first, last, outside), top = np.array(_SHAPES).T, len(self.marks)
        if self.ordered:
            return (first == GAP) | ((outside == 0) & (last <= top) & (last - first < top))
        return (first == GAP) | ((first == last) & (last < top))

    def words(self, shape: int) -> str:
        first, last, outside = _SHAPES[shape]
        if first == GAP:
            return f"{quoted(self.name)} is {'filled in' if outside else 'missing'}"
        if not self.ordered:
            return f"{quoted(self.name)} is {'not ' * outside}{cell_text(self.marks[first])}"
        above, at_most = ("after", "no later than") if self.marks.dtype.kind == "M" else ("above", "at most")
        ends = ((above, first - 1), (at_most, last))
        bounds = (f"{word} {value_text(self.marks[end], 15)}" for word, end in ends if 0 <= end < len(self.marks))
        return f"{quoted(self.name)} is {' but '.join(bounds)}"


@dataclass(frozen=True, eq=False)
class Segment:
    """The rows that meet all of a few conditions, each a column's bins and the shape that they must lie in."""

    conditions: tuple[tuple[Bins, int], ...]

    @property
    def words(self) -> str:
        return " and ".join(bins.words(shape) for bins, shape in self.conditions)

    def holds(self, table: pd.DataFrame) -> Bools:
        return np.all([_COVERS[shape][bins.codes(table[bins.name])] for bins, shape in self.conditions], axis=0)


@dataclass(frozen=True, eq=False)
class Flagged:
    """A table with a flag on each row. Any ``weights`` have a mean of 1."""

    table: pd.DataFrame
    flags: Bools
    weights: Floats | None = None


def find_segments(rows: Flagged, most: int) -> list[Segment]:
    """The segment where flags are most clearly commoner, then the same among the rows outside it, and so on."""
    if not (columns := [Bins.learn(values) for _, values in rows.table.items()]):
        return []
    codes = np.column_stack([bins.codes(rows.table[bins.name]).astype(np.int8) for bins in columns])
    allowed = np.array([bins.allows() for bins in columns])
    flags, weights = rows.flags, np.ones(len(codes)) if rows.weights is None else rows.weights
    segments: list[Segment] = []
    while len(segments) < most and (chosen := _worst_branch(codes, flags, weights, allowed)):
        segments.append(Segment(tuple((columns[column], shape) for column, shape in chosen)))
        outside = ~_meeting(codes, chosen)
        codes, flags, weights = codes[outside], flags[outside], weights[outside]
    return segments


def _worst_branch(codes: Ints, flags: Bools, weights: Floats, allowed: Bools) -> list[tuple[int, int]]:
    """One branch of a shallow tree, as (column, shape) pairs.

    Once it is grown, each condition is chosen again given the others, and stays only if it adds more than the best of
    so many candidates would by luck.
    """
    if flags.all() or not flags.any():
        return []
    excess = partial(_excess, all_flagged=weights[flags].sum(), all_rows=weights.sum())
    chosen: dict[int, tuple[int, int]] = {}
    for price in (1e-6, math.log(allowed.sum()) / 2):
        for depth in range(DEPTH):
            chosen.pop(depth, None)
            inside = _meeting(codes, list(chosen.values()))
            flagged, rows = (_counts(codes[among], weights[among]) for among in (inside & flags, inside))
            scores = np.where(allowed & (rows >= FEWEST_ROWS), excess(flagged, rows), 0.0)
            scores[[column for column, _ in chosen.values()]] = 0.0
            if scores.max() > excess(weights[inside & flags].sum(), weights[inside].sum()) + price:
                chosen[depth] = divmod(int(scores.argmax()), len(_SHAPES))
    return list(chosen.values())


def _meeting(codes: Ints, conditions: Sequence[tuple[int, int]]) -> Bools:
    met = [_COVERS[shape][codes[:, column]] for column, shape in conditions]
    return np.all([np.ones(len(codes), dtype=bool), *met], axis=0)


def _counts(codes: Ints, weights: Floats) -> Floats:
    """How many rows have each shape, in each column."""
    return np.array([np.bincount(column, weights, GAP + 1) for column in codes.T], dtype=np.float64) @ _COVERS.T


def _excess(flagged: Floats, rows: Floats, all_flagged: Floats, all_rows: Floats) -> Floats:
    """The log-likelihood gained by giving these rows a rate of their own, or 0 unless it is the higher."""
    from scipy.special import entr

    def fit(count: Floats, total: Floats) -> Floats:
        return entr(abs(total)) - entr(abs(count)) - entr(abs(total - count))  # weights can round to just below 0

    gain = fit(flagged, rows) + fit(all_flagged - flagged, all_rows - rows) - fit(all_flagged, all_rows)
    return np.where(flagged * all_rows > all_flagged * rows, gain, 0.0)
