"""What the columns of a grid usually hold, so that a row can be told from a header, a title or a total."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from itertools import compress, pairwise

import numpy as np
import pyarrow.compute as pc

from bqr_core.data.columns.gaps import AMONG_NUMBERS
from bqr_core.data.columns.judging_dates import date_like
from bqr_core.data.columns.numbers import parse_numerals
from bqr_core.data.columns.spellings import among, text_array
from bqr_core.data.reading.grid import Grid
from bqr_core.records import Bools, Floats, Ints

TOP_ROWS = 100
FOOT_ROWS = 12
_SAMPLE_CELLS = 40_000


class CellType(IntEnum):
    GAP = 0
    WORD = 1
    NUMBER = 2
    DATE = 3


def cell_types(rows: list[list[str]]) -> tuple[Ints, Floats]:
    """Each cell's type, and its value if it is a number, as (rows, columns)."""
    encoded = text_array([cell[:100] for row in rows for cell in row]).dictionary_encode()
    texts, codes = encoded.dictionary, encoded.indices.to_numpy().reshape(len(rows), -1)
    numerals = parse_numerals(texts)
    words = ~(numerals.numeric & numerals.familiar)
    types = np.full(len(texts), CellType.NUMBER)
    types[words] = np.where(date_like(texts.filter(words)), CellType.DATE, CellType.WORD)
    types[among(pc.utf8_lower(texts), AMONG_NUMBERS)] = CellType.GAP
    return types[codes], numerals.values(".", "")[codes]


@dataclass(frozen=True)
class WeighedRow:
    """A row's cells, and the weight of those that speak for a header and for data."""

    cells: list[str]
    for_header: float
    for_data: float
    width: int  # filled cells, among the columns that are usually filled
    full: bool
    overlong: bool  # the line has more cells than lines usually have
    recurring: dict[int, float]  # the part of ``for_data`` that each column gives by a word found in other rows too

    @property
    def is_header(self) -> bool:
        return self.for_header > self.for_data

    @property
    def is_rule(self) -> bool:
        return bool(re.fullmatch(r"[-=_+:| ]*[-=_]{3}[-=_+:| ]*", "".join(self.cells)[:200]))

    @property
    def is_lone_code(self) -> bool:
        """A7 and nothing else is a case with gaps, where a lone word or phrase may be a title."""
        cells = [cell for cell in self.cells if cell]
        return len(cells) == 1 and bool(re.fullmatch(r"[A-Za-z-]*\d[\w-]*", cells[0])) and self.cells[0] == cells[0]


class GridProfile:
    def __init__(self, grid: Grid, used: Ints) -> None:
        """``used`` are the rows that are not empty."""
        self.grid, self.height = grid, len(used)
        count = int(np.clip(_SAMPLE_CELLS // len(grid.columns), 20, TOP_ROWS))
        spread = np.random.default_rng(0).choice(used, count)
        positions = used if len(used) <= 2 * count else np.unique(np.r_[used[:count], spread, used[-FOOT_ROWS:]])
        rows = grid.rows(positions)
        types, numbers = cell_types(rows)
        # Titles and headers are at the top, and notes at the foot are short.
        body = np.arange(len(rows)) >= min(len(rows) // 2, 60)
        widths = grid.filled[:, positions].sum(axis=0)
        wide = body & (widths > min(1, widths.max() - 1))
        body = wide if wide.any() else body
        lengths = grid.lengths
        if lengths is not None:
            body = _of_one_length(body, lengths[positions], widths > 1)
        share = grid.filled[:, positions[body]].mean(axis=1)
        self.core: Bools = share >= min(0.5, share.max())
        self.usual_length = len(share) if lengths is None else int(np.bincount(lengths[positions[body]]).argmax())
        tally = np.array([(types[body] == cell_type).sum(axis=0) for cell_type in CellType])
        self.usual: Ints = np.where(tally[1:].any(axis=0), CellType.WORD, CellType.GAP)
        for cell_type in (CellType.NUMBER, CellType.DATE):
            self.usual[tally[cell_type] > 0.75 * tally[1:].sum(axis=0)] = cell_type
        self.low, self.high = np.fmin.reduce(numbers[body]), np.fmax.reduce(numbers[body])
        # A header may be repeated, so rows that could be one count once. Ragged lines have cells out of place.
        aligned = np.ones(len(rows), bool) if lengths is None else lengths[positions] == self.usual_length
        keys = [tuple(map(str.lower, row)) for row in rows]
        worded = (types <= CellType.WORD).all(axis=1) & ((self.usual > CellType.WORD).any() or len(set(keys)) > 3)
        once = worded | (((types == CellType.WORD) & (self.usual > CellType.WORD)).sum(axis=1) > 1)
        distinct = [*set(compress(keys, once)), *compress(keys, ~once & aligned)]
        self._seen = [Counter(cells) for cells in zip(*distinct, strict=True)]
        self._few_levels = [seen.total() > max(2, 2 * len(seen) - 3) for seen in self._seen]
        self._patterns: dict[int, Counter[str]] = {}

    def has_level(self, column: int, cell: str) -> bool:
        return self._seen[column][cell.lower()] > 1

    def is_wordy_as(self, column: int, cell: str) -> bool:
        """Whether the column holds words, and several of its cells have as many as this one."""
        alike = sum(count for seen, count in self._seen[column].items() if len(seen.split()) == len(cell.split()))
        return bool(self.usual[column] == CellType.WORD and alike > 2)

    def recurs(self, column: int, cell: str) -> bool:
        """Whether the cell, or a code like it (A12 beside A34), is found in other rows too."""
        if self.has_level(column, cell):
            return True
        if "0" not in (pattern := _pattern(cell.lower())):
            return False
        if column not in self._patterns:
            self._patterns[column] = Counter(map(_pattern, self._seen[column].elements()))
        return self._patterns[column][pattern] > 2

    def weigh(self, positions: Ints) -> list[WeighedRow]:
        if not len(positions):
            return []
        types, numbers = cell_types(rows := self.grid.rows(positions))
        typed = (self.usual > CellType.WORD) & (types != CellType.GAP)
        with np.errstate(invalid="ignore", over="ignore"):
            reach = 5 * np.maximum(self.high - self.low, np.abs(self.high))
            far = (numbers > self.high + reach) | (numbers < self.low - reach)
        rising, labels = _numbering(numbers, far)
        labels &= typed
        fitting = (typed & (types == self.usual) & ~labels & ~far).sum(axis=1)
        for_data = fitting * np.where(rising, 0.2, 1.0)
        for_header = labels.sum(axis=1, dtype=float)
        # Words are slow to weigh, and would not sway a row that has several numbers in their places.
        misfits = typed & (types != self.usual)
        in_doubt = misfits.any(axis=1) | (for_data < 4)
        words = (self.usual == CellType.WORD) & (types != CellType.GAP) & in_doubt[:, None]
        recurring: list[dict[int, float]] = [{} for _ in rows]
        for row, column in np.argwhere(words | misfits).tolist():
            if (self.recurs if words[row, column] else self.has_level)(column, rows[row][column]):
                recurring[row][column] = 1.5 if words[row, column] else 0.5  # "pending", among numbers, says less
                for_data[row] += recurring[row][column]
            else:
                for_header[row] += 2 if misfits[row, column] else self._few_levels[column]
        widths = self.grid.filled[:, positions][self.core].sum(axis=0)
        overlong = self.grid.filled[self.usual_length :, positions].any(axis=0)
        full = 2 * widths > self.core.sum()
        return list(map(WeighedRow, rows, for_header, for_data, widths, full, np.asarray(overlong), recurring))


def _of_one_length(body: Bools, lengths: Ints, wide: Bools) -> Bools:
    """In a short file, a few ragged lines can outnumber the sound ones of the ``body``. Then all lines have a say."""
    if 2 * np.bincount(lengths[body]).max() > body.sum() or not wide.any():
        return body
    sound = wide & (lengths == np.bincount(lengths[wide]).argmax())
    sound[sound.argmax()] = False  # the header, if there is one
    return sound if 2 * (sound.sum() + 1) > wide.sum() and sound.any() else body


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", cell[:40])


def _numbering(numbers: Floats, far: Bools) -> tuple[Bools, Bools]:
    """Rows of rising whole numbers, which may be names, and numbers that surely are: 2019, 2020, or 0, 1, 2, 3."""
    present, whole = np.isfinite(numbers), numbers == np.floor(numbers)
    years = (numbers >= 1900) & (numbers <= 2100) & whole
    labels = years & far
    rising = ~(numbers[:, 1:] <= np.fmax.accumulate(numbers, axis=1)[:, :-1]).any(axis=1)
    for row in np.flatnonzero(rising):
        run = numbers[row, present[row]].tolist()
        steps = {round(second - first, 6) for first, second in pairwise(run[:20])}
        if len(steps) == 1:
            counting = len(run) >= 5 or (len(run) >= 3 and run[:2] == [0, 1])
            labels[row] |= present[row] if counting else years[row] & (steps == {1})
    return rising & (whole >= present).all(axis=1) & (present.sum(axis=1) >= 3), labels
