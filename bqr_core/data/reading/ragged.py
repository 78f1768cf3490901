"""Lines with too few or too many cells. A cell under the wrong name is worse than no row at all."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from bqr_core.data.columns.spellings import text_array
from bqr_core.data.reading.grid import Grid
from bqr_core.data.reading.journal import Journal
from bqr_core.data.reading.profile import Profile, Shape, shapes_of
from bqr_core.records import Bools, Ints

_MOST_REJOINED = 20_000  # cells tried, over all rows


def mend_ragged(profile: Profile, width: int, keep: Bools, journal: Journal) -> Grid:
    """The grid with cells rejoined where a separator was left unquoted. Rows past mending are taken off ``keep``."""
    grid = profile.grid
    if grid.lengths is None:
        return grid
    short = np.flatnonzero(keep & (grid.lengths < width))
    spills = grid.filled[width] if width < len(grid.columns) else np.zeros_like(keep)
    long = np.flatnonzero(keep & (spills | (grid.lengths > max(width, profile.usual_length))))
    shifted = short[~_in_place(profile, short, width)].tolist()
    padded = np.setdiff1d(short, shifted)
    journal.note_rows(padded, "ends early, so its last cells are missing", "end early, so their last cells are missing")

    rejoined: dict[int, list[str]] = {}
    in_place = _in_place(profile, long, width)
    spent = 0
    for row, cells, fits in zip(long.tolist(), grid.rows(long), in_place, strict=True):
        spent += width
        mended = _rejoin(profile, row, cells, width) if spent < _MOST_REJOINED and (not fits or cells[width]) else None
        if mended and not (fits and profile.recurs(width - 1, cells[width - 1])):
            rejoined[row] = mended
        elif not fits:
            shifted.append(row)
    trailing = np.setdiff1d(long[spills[long]], [*rejoined, *shifted]).astype(int)
    keep[shifted] = False
    journal.note_rows(
        trailing, "has cells past the last column, which are ignored", "have extra cells, which are ignored"
    )
    journal.note_rows(
        [*rejoined], *(f"{verb} a separator inside a cell, which is rejoined" for verb in ("has", "have"))
    )
    journal.note_rows(
        sorted(shifted),
        f"does not line up with the {width} columns, and is left out",
        f"do not line up with the {width} columns, and are left out",
    )
    if not rejoined:
        return grid
    mask = np.isin(np.arange(len(keep)), [*rejoined])
    mended_columns = [
        pc.replace_with_mask(cells, mask, text_array(new))
        for cells, new in zip(grid.columns, zip(*rejoined.values(), strict=True), strict=False)
    ]
    return replace(grid, columns=mended_columns + grid.columns[width:])


def _fit(profile: Profile, rows: list[list[str]]) -> Bools:
    """Whether each row has numbers, dates and levels where its columns have them."""
    shapes, _ = shapes_of(rows)
    usual = profile.usual[: shapes.shape[1]]
    wrong = (shapes != usual) & (shapes != Shape.GAP) & (usual != Shape.GAP)
    for row, column in zip(*np.nonzero(wrong & (usual == Shape.WORD)), strict=True):
        wrong[row, column] = not profile.recurs(column, rows[row][column])
    return ~wrong.any(axis=1)


def _in_place(profile: Profile, rows: Ints, width: int) -> Bools:
    batches = [rows[start : start + 5000] for start in range(0, len(rows), 5000)]
    fits = [_fit(profile, [cells[:width] for cells in profile.grid.rows(batch)]) for batch in batches]
    return np.concatenate(fits) if fits else np.zeros(0, bool)


def _rejoin(profile: Profile, row: int, cells: list[str], width: int) -> list[str] | None:
    """The row with neighbouring cells joined, if just one way of doing so fits the columns."""
    grid = profile.grid
    extra = max(1, max(index for index, cell in enumerate(cells) if cell) + 1 - width)
    given = [column[row].as_py() for column in grid.columns[: width + extra]]
    ways = {
        start: [*cells[:start], grid.separator.join(given[start : start + extra + 1]), *cells[start + extra + 1 :]][
            :width
        ]
        for start in range(width)
        if all(cells[start : start + extra + 1])
    }
    if not ways:
        return None
    fitting = [start for start, fits in zip(ways, _fit(profile, [*ways.values()]), strict=True) if fits]
    if len(fitting) > 1:  # a known level is whole as it stands
        fitting = [
            start
            for start in fitting
            if profile.usual[start] != Shape.WORD
            or not any(profile.recurs(start, cells[end]) for end in (start, start + extra))
            or profile.recurs(start, ways[start][start])
        ]
    if len(fitting) == 1 and (fitting[0] < width - 1 or profile.usual[width - 1] == Shape.WORD):
        return ways[fitting[0]]
    return None
