"""Lines with too few or too many cells. A cell under the wrong name is worse than no row at all."""

from collections import defaultdict
from dataclasses import replace
from itertools import compress, repeat

import numpy as np
import pyarrow.compute as pc

from bqr_core.data.columns.spellings import text_array
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.grid import BLOCK_ROWS, Grid
from bqr_core.data.reading.profile import CellType, GridProfile, cell_types
from bqr_core.records import Bools, Ints

_MOST_CELLS_TRIED = 2_000_000  # in rejoining, over all rows


def mend_ragged(profile: GridProfile, width: int, keep: Bools, context: ReadContext) -> tuple[Grid, list[int]]:
    """The grid with cells rejoined where a separator was left unquoted, and the rows that are past mending."""
    grid = profile.grid
    if grid.lengths is None:
        return grid, []
    short = np.flatnonzero(keep & (grid.lengths < width))
    spills = grid.filled[width] if width < len(grid.columns) else np.zeros_like(keep)
    long = np.flatnonzero(keep & (spills | (grid.lengths > max(width, profile.usual_length))))
    doubtful = short[grid.lengths[short] < profile.usual_length]
    shifted = doubtful[~_in_place(profile, doubtful, width)].tolist()
    padded = np.setdiff1d(short, shifted)
    context.note_rows(padded, "ends|end early, so its|their last cells are missing")

    pushed = long[~_in_place(profile, long, width)].tolist()
    rejoined = _rejoin(profile, pushed[: _MOST_CELLS_TRIED // (10 + width) ** 2], width)
    shifted += [row for row in pushed if row not in rejoined]
    trailing = np.setdiff1d(long[spills[long]], [*rejoined, *shifted]).astype(int)
    if context.scoring:  # among numbers, a cell too many at the end may as well be one in the middle
        overlong = grid.lengths[trailing] > profile.usual_length
        shifted, trailing = shifted + trailing[overlong].tolist(), trailing[~overlong]
    context.note_rows(trailing, "has|have cells past the last column, which are ignored")
    context.note_rows([*rejoined], "has|have a separator inside a cell, which is rejoined")
    fate = "sent to review" if context.scoring else "left out"
    context.note_rows(sorted(shifted), f"does|do not line up with the {width} columns, and is|are {fate}")
    if not rejoined:
        return grid, shifted
    mask = np.isin(np.arange(len(keep)), [*rejoined])
    mended = [*map(text_array, zip(*rejoined.values(), strict=True))]
    mended += [text_array([""] * len(rejoined))] * (len(grid.columns) - width)
    return replace(grid, columns=[*map(pc.replace_with_mask, grid.columns, repeat(mask), mended)]), shifted


def _fit(profile: GridProfile, rows: list[list[str]]) -> Bools:
    """Whether each row has numbers, dates and levels where its columns have them."""
    types, _ = cell_types(rows)
    usual = profile.usual[: types.shape[1]]
    wrong = (types != usual) & (types != CellType.GAP) & (usual != CellType.GAP)
    for row, column in np.argwhere((types != CellType.GAP) & (usual == CellType.WORD)).tolist():
        cell = rows[row][column]
        next_level = column + 1 < len(usual) and profile.has_level(column + 1, cell)
        wrong[row, column] = (wrong[row, column] or next_level) and not profile.recurs(column, cell)
    return ~wrong.any(axis=1)


def _in_place(profile: GridProfile, rows: Ints, width: int) -> Bools:
    fits = np.zeros(len(rows), bool)
    for start in range(0, len(rows), BLOCK_ROWS):
        block = profile.grid.rows(rows[start : start + BLOCK_ROWS])
        late = np.array([_ends_late(profile, cells, width) for cells in block])
        fits[start : start + BLOCK_ROWS] = _fit(profile, [cells[:width] for cells in block]) & ~late
    return fits


def _ends_late(profile: GridProfile, cells: list[str], width: int) -> bool:
    """A level of the last column stands beyond it, and not in it."""
    known = [bool(cell) and profile.has_level(width - 1, cell) for cell in cells[width - 1 :]]
    return any(known) and not known[0]


def _rejoin(profile: GridProfile, rows: list[int], width: int) -> dict[int, list[str]]:
    """The rows in which just one way of joining neighbouring cells fits the columns, so joined."""
    grid, ways = profile.grid, []
    for row, cells in zip(rows, grid.rows(rows), strict=True):
        extra = max(1, max(index for index, cell in enumerate(cells) if cell) + 1 - width)
        given = [column[row].as_py() for column in grid.columns[: width + extra]]
        for start in range(width):
            if all(pieces := cells[start : start + extra + 1]):
                joined = grid.separator.join(given[start : start + extra + 1])
                swallows_level = profile.usual[start] == CellType.WORD and any(
                    map(profile.recurs, repeat(start), pieces)
                )
                ways.append((row, swallows_level, [*cells[:start], joined, *cells[start + extra + 1 :]][:width]))
    fitting = defaultdict(list)
    for row, swallows_level, cells in compress(ways, _fit(profile, [cells for *_, cells in ways]) if ways else []):
        fitting[row].append((swallows_level, cells))
    rejoined = {}
    for row, found in fitting.items():
        likely = [cells for swallows_level, cells in found if len(found) == 1 or not swallows_level]
        if len(likely) == 1:
            rejoined[row] = likely[0]
    return rejoined
