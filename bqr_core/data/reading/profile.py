"""What the columns of a grid usually hold, so that a row can be told from a header, a title or a total."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from bqr_core.data.columns.gaps import AMONG_NUMBERS
from bqr_core.data.columns.judging_dates import date_like
from bqr_core.data.columns.numbers import parse_numerals
from bqr_core.data.columns.spellings import among, text_array
from bqr_core.data.reading.grid import Grid
from bqr_core.records import Bools, Floats, Ints

_SAMPLE_CELLS = 40_000
_DIGIT_RUNS = re.compile(r"\d+")


class Shape(IntEnum):
    GAP = 0
    WORD = 1
    NUMBER = 2
    DATE = 3


def shapes_of(rows: list[list[str]]) -> tuple[Ints, Floats]:
    """Each cell's shape, and its value if it is a number, as (rows, columns)."""
    encoded = text_array([cell[:100] for row in rows for cell in row]).dictionary_encode()
    texts, codes = encoded.dictionary, encoded.indices.to_numpy().reshape(len(rows), -1)
    numerals = parse_numerals(texts)
    shapes = np.where(numerals.numeric, Shape.NUMBER, Shape.WORD)
    words = ~(numerals.numeric & numerals.familiar)
    shapes[words] = np.where(date_like(texts.filter(words)), Shape.DATE, shapes[words])
    shapes[among(pc.utf8_lower(texts), AMONG_NUMBERS)] = Shape.GAP
    return shapes[codes], numerals.values(".", "")[codes]


@dataclass(frozen=True)
class Look:
    """A row's cells, and the weight of those that speak for a header and for data."""

    cells: list[str]
    for_header: float
    for_data: float
    width: int  # filled cells, among the columns that are usually filled
    full: bool

    @property
    def is_header(self) -> bool:
        return self.for_header > self.for_data


class Profile:
    def __init__(self, grid: Grid, used: Ints) -> None:
        """``used`` are the rows that are not empty."""
        self.grid = grid
        count = int(np.clip(_SAMPLE_CELLS // len(grid.columns), 20, 200))
        spread = np.random.default_rng(0).choice(used, count)
        positions = used if len(used) <= 2 * count else np.union1d(used[:count], spread)
        rows = grid.rows(positions)
        shapes, numbers = shapes_of(rows)
        # Titles and headers are at the top, and notes at the foot are short.
        body = np.arange(len(rows)) >= min(len(rows) // 2, 60)
        widths = grid.filled[:, positions].sum(axis=0)
        wide = body & (widths > min(1, widths.max() - 1))
        body = wide if wide.any() else body
        share = grid.filled[:, positions[body]].mean(axis=1)
        self.core: Bools = share >= min(0.5, share.max())
        tally = np.array([(shapes[body] == shape).sum(axis=0) for shape in Shape])
        self.usual: Ints = np.where(tally[1:].any(axis=0), Shape.WORD, Shape.GAP)
        for shape in (Shape.NUMBER, Shape.DATE):
            self.usual[tally[shape] > 0.75 * tally[1:].sum(axis=0)] = shape
        self.low, self.high = np.fmin.reduce(numbers[body]), np.fmax.reduce(numbers[body])
        # A header may be repeated, so rows that are all words count once.
        keys = [tuple(cell.lower() for cell in row) for row in rows]
        worded = (shapes <= Shape.WORD).all(axis=1) & (self.usual > Shape.WORD).any()
        distinct = [*{key for key, once in zip(keys, worded, strict=True) if once}]
        distinct += [key for key, once in zip(keys, worded, strict=True) if not once]
        if not (self.usual > Shape.WORD).any() and len(set(keys)) > 3:
            distinct = [*set(keys)]
        self.seen = [Counter(cells) for cells in zip(*distinct, strict=True)]
        self.patterns = [Counter(_DIGIT_RUNS.sub("0", cell[:40]) for cell in seen.elements()) for seen in self.seen]

    def looks(self, positions: Ints) -> list[Look]:
        rows = self.grid.rows(positions)
        return [self._look(*row) for row in zip(rows, *shapes_of(rows), strict=True)] if rows else []

    def recurs(self, column: int, cell: str) -> bool:
        """Whether the cell, or a code like it (A12 beside A34), is found in other rows too."""
        pattern = _DIGIT_RUNS.sub("0", cell.lower()[:40])
        return self.seen[column][cell.lower()] > 1 or ("0" in pattern and self.patterns[column][pattern] > 2)

    def _look(self, cells: list[str], shapes: Ints, numbers: Floats) -> Look:
        typed = (self.usual > Shape.WORD) & (shapes != Shape.GAP)
        with np.errstate(invalid="ignore", over="ignore"):
            reach = 5 * np.maximum(self.high - self.low, np.abs(self.high))
            far = (numbers > self.high + reach) | (numbers < self.low - reach)
        labels = typed & (shapes == Shape.NUMBER) & _numbering(numbers, far)
        for_header = 2.0 * (typed & (shapes != self.usual)).sum() + labels.sum()
        for_data = float((typed & (shapes == self.usual) & ~labels & ~far).sum())
        for column in np.flatnonzero((self.usual == Shape.WORD) & (shapes != Shape.GAP)):
            if self.recurs(column, cells[column]):
                for_data += 1.5
            elif 2 * len(self.seen[column]) <= self.seen[column].total() + 2:  # a new word among a few levels
                for_header += 1
        width = sum(bool(cells[column]) for column in np.flatnonzero(self.core))
        return Look(cells, for_header, for_data, width, 2 * width > self.core.sum())


def _numbering(numbers: Floats, far: Bools) -> Bools:
    """Numbers that name columns: 2019, 2020, 2021, or 0, 1, 2, 3, or evenly rising wavelengths."""
    present = np.isfinite(numbers)
    run = numbers[present].tolist()
    steps = {round(second - first, 6) for first, second in pairwise(run)}
    years = present & (numbers >= 1900) & (numbers <= 2100) & (numbers == np.floor(numbers))
    if len(steps) == 1 and min(steps) > 0 and (len(run) >= 5 or (len(run) >= 3 and run[:2] == [0, 1])):
        return present
    return years & (far | (steps == {1}))
