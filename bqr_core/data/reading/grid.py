"""A rectangle of text cells, before anything is known about titles, headers or types."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa

from bqr_core.data.columns.spellings import TEXT, Texts, is_blank, text_array, trimmed
from bqr_core.data.reading.limits import Limits
from bqr_core.records import Bools, Ints

Block = list[Texts]  # some rows, column by column
BLOCK_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Grid:
    """``lengths`` is how many cells each line of a text file had. Other formats have no ragged rows."""

    columns: list[Texts]
    lengths: Ints | None = None
    separator: str = ""

    @cached_property
    def filled(self) -> Bools:
        """(columns, rows)"""
        return np.array([~is_blank(trimmed(cells)) for cells in self.columns])

    def rows(self, positions: Sequence[int] | Ints) -> list[list[str]]:
        """A few rows, without their padding."""
        chosen = pa.array(positions, pa.int64())
        return list(map(list, zip(*(trimmed(cells.take(chosen)).to_pylist() for cells in self.columns), strict=True)))


def join_blocks(blocks: Sequence[Block]) -> list[Texts]:
    """Blocks one below the other, the narrower ones padded with blanks. They are emptied as they go, to save room."""
    blank, parts = pa.scalar("", TEXT), [(block, len(block[0])) for block in blocks]
    columns: list[Texts] = []
    while any(blocks):
        columns.append(pa.concat_arrays([block.pop(0) if block else pa.repeat(blank, rows) for block, rows in parts]))
    return columns


def grid_from_rows(rows: Iterable[Sequence[Any]], limits: Limits) -> Grid:
    """Rows are packed a block at a time, as Python's strings take ten times the room."""
    blocks: list[Block] = []
    lengths: list[int] = []
    width = 1
    rows = iter(rows)
    while batch := list(islice(rows, BLOCK_ROWS)):
        lengths += map(len, batch)
        width = max(width, *lengths[-len(batch) :])
        limits.check_grid(len(lengths) // 2, width)  # every other line may be blank
        columns = list(zip_longest(*batch, fillvalue="")) or [("",) * len(batch)]
        blocks.append([text_array(cells) for cells in columns])
    return Grid(join_blocks(blocks), np.array(lengths, dtype=np.int32))
