"""Rows below the header that are not data: repeated headers, comments, totals, footnotes, another table."""

import re

import numpy as np
import pyarrow.compute as pc

from bqr_core.data.columns.numbers import parse_numerals
from bqr_core.data.columns.spellings import among, flags, text_array, trimmed
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.dialect import COMMENT
from bqr_core.data.reading.header import Header
from bqr_core.data.reading.profile import FOOT_ROWS, CellType, GridProfile, WeighedRow
from bqr_core.records import Bools, Ints
from bqr_core.words import counted, quoted

_NO_FORMULA = r"(?:[^\w=@+]|[=+]+[\s=+])*"  # "= Total" is a label, and "=SUM(A1)" somebody's text
_TOTAL = "(?i)^" + _NO_FORMULA
_TOTAL += r"(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|gesamt|average|mean)\b.{0,30}$"
_MOST_WEIGHED = 2_000


def data_rows(profile: GridProfile, header: Header, columns: Ints, context: ReadContext) -> Bools:
    """Which rows of the grid are data. ``columns`` are those of the table."""
    widths = profile.grid.filled[columns].sum(axis=0, dtype=np.int32)
    keep = widths > 0
    keep[: header.first_data_row] = False
    if not keep.any():
        return keep
    first, last = np.flatnonzero(keep)[[0, -1]]
    empty = first + np.flatnonzero(~keep[first:last])

    repeats, reordered = _repeated_headers(profile, header, columns, keep)
    keep[repeats] = False
    context.note_rows(repeats, "repeats|repeat the header and is|are left out")
    after_gap = np.flatnonzero(keep[1:] & (widths[:-1] <= (len(columns) > 2)))[:_MOST_WEIGHED] + 1
    _end_table(profile, after_gap[after_gap > first], reordered, keep, context)

    remarks = _remarks(profile, columns, keep, widths, repeats)
    if context.scoring:
        remarks = [row for row in remarks if not _is_bare_case(profile, row, columns, widths)]
    keep[remarks] = False
    context.note_rows(remarks, "holds|hold a title or note, and is|are left out")
    totals = _totals(profile, columns, keep)
    keep[totals] = False
    context.note_rows(totals, "holds|hold totals and is|are left out")
    if context.scoring:
        keep |= _blank_cases(profile, header, columns, keep, widths)
    context.note_rows(empty[~keep[empty]], "is|are empty and is|are left out")
    return keep


def _blank_cases(profile: GridProfile, header: Header, columns: Ints, keep: Bools, widths: Ints) -> Bools:
    """Rows written out with every cell blank. An empty line is not one, nor is the space above a footer."""
    lengths, cases = profile.grid.lengths, widths == 0
    cases[: header.first_data_row] = False
    if lengths is not None and len(columns) > 1:
        cases &= lengths > 1
    if keep.any():
        last = np.flatnonzero(keep)[-1]
        if lengths is None or widths[last + 1 :].any():
            cases[last:] = False
        elif len(columns) == 1:
            cases[last:] &= lengths[last:] > 0
    return cases


def _is_bare_case(profile: GridProfile, row: int, columns: Ints, widths: Ints) -> bool:
    """A name with nothing filled in beside it, written like the other names and straight below a row."""
    grid, column = profile.grid, int(columns[0])
    cell = grid.rows([row])[0][column]
    written_out = grid.lengths is None or grid.lengths[row] >= profile.usual_length
    plain = cell[:1].isalpha() and ":" not in cell
    return bool(written_out and plain and widths[row] == 1 and widths[row - 1] and profile.is_wordy_as(column, cell))


def _repeated_headers(profile: GridProfile, header: Header, columns: Ints, keep: Bools) -> tuple[list[int], list[int]]:
    """Rows that repeat one of the header's, and rows that have the same names in another order."""
    grid = profile.grid
    known = [[cell.lower() for cell in cells if cell] for cells in header.rows]
    if not known:
        return [], []
    # Of the named columns, one of numbers is the surest to hold no name by chance, and the quickest to search.
    probe = max(columns, key=lambda column: (bool(header.rows[0][column]), profile.usual[column] == CellType.NUMBER))
    unusual = np.flatnonzero(~flags(pc.ascii_is_decimal(pc.utf8_slice_codeunits(grid.columns[probe], 0, 1))))
    names = {name for cells in known for name in cells}
    if any(name[0].isdigit() for name in names):
        unusual = np.arange(len(keep))
    suspects = unusual[among(pc.utf8_lower(trimmed(grid.columns[probe].take(unusual))), names)]
    positions = suspects[keep[suspects]].tolist()
    repeats, reordered = [], []
    for position, row in zip(positions, grid.rows(positions), strict=True):
        cells = [cell.lower() for cell in row if cell]
        if cells in known:
            repeats.append(position)
        elif len(set(cells) & set(known[0])) > max(1, len(known[0]) / 2) and profile.usual[probe] == CellType.NUMBER:
            reordered.append(position)
    return repeats, reordered[:_MOST_WEIGHED]


def _end_table(profile: GridProfile, after_gap: Ints, reordered: list[int], keep: Bools, context: ReadContext) -> None:
    suspects = np.union1d(after_gap, reordered).astype(int)
    for row, line in zip(suspects.tolist(), profile.weigh(suspects), strict=True):
        headed = line.for_header >= 3 and not line.for_data and len(set(line.cells) - {""}) > 1
        if ((headed and not COMMENT.match(line.cells[0])) or row in reordered) and keep[row + 1 : row + 2].any():
            text = f"Another table, with other columns, starts at row {row + 1} ({quoted(', '.join(line.cells))})."
            fate = f"It is left out ({counted(int(keep[row + 1 :].sum()), 'row')}). Set the header row to read it."
            context.ask(f"{text} {fate}", "header_row", context.detected["header_row"], row + 1)
            keep[row:] = False
            return


def _remarks(profile: GridProfile, columns: Ints, keep: Bools, widths: Ints, repeats: list[int]) -> list[int]:
    grid, core = profile.grid, int(profile.core[columns].sum())
    if not len(rows := np.flatnonzero(keep)):
        return []
    leading = grid.columns[columns[0]]
    short = (widths == 1) & grid.filled[columns[0]] & (len(columns) > 1)
    odd = short.copy()
    if grid.lengths is not None:  # comments and rules are only found in text files
        odd |= flags(pc.starts_with(leading, "# ")) | flags(pc.starts_with(leading, "---"))
    suspects = np.union1d(np.flatnonzero(odd & keep)[:_MOST_WEIGHED], np.r_[rows[:1], rows[-FOOT_ROWS:]])
    lines = dict(zip(suspects.tolist(), profile.weigh(suspects), strict=True))
    cases = [row for row, line in lines.items() if line.full and not line.is_header and line.for_data]
    foot = max(cases, default=rows[-1])
    gap = next((row for row in range(foot, rows[-1]) if not widths[row]), len(keep))
    titles = {row - step for row in repeats for step in (1, 2)}

    def is_remark(row: int, line: WeighedRow) -> bool:
        cell = line.cells[columns[0]]
        if line.is_rule or cell.startswith("```"):
            return True
        if len(columns) == 1 or (line.for_data and not (row > gap and line.for_header and not line.full)):
            return False
        if line.is_lone_code and row not in titles:
            return False
        if COMMENT.match(cell) or row > gap:
            return True
        alone = grid.lengths is not None and grid.lengths[row] == 1
        phrase = " " in cell and (alone or (core > 2 and (line.for_header > 0 or row > foot)))
        worded = line.for_header >= 2 or row in titles or phrase
        return bool(short[row] and worded and (alone or core > 2 or row in titles or row > foot))

    return [row for row, line in lines.items() if is_remark(row, line)]


def _totals(profile: GridProfile, columns: Ints, keep: Bools) -> list[int]:
    """A row labelled as a total, where that word is no level of its column, or a last row that adds up the rest."""
    grid, rows = profile.grid, np.flatnonzero(keep)
    if len(rows) < 3 or not (profile.usual[columns] == CellType.NUMBER).any():
        return []
    foot = rows[-min(4, len(rows) - 2) :]
    totals: list[int] = []
    for row, cells in reversed(list(zip(foot.tolist(), grid.rows(foot), strict=True))):
        labels = [column for column in columns if re.match(_TOTAL, cells[column])]
        unique = labels and among(grid.columns[labels[0]], [cells[labels[0]]]).sum() <= 1
        blanks = any(not cells[column] for column in columns[profile.core[columns]])
        # Total Energies is a firm, if the rest of its row holds levels such as the other rows have.
        levels = [column for column in columns if profile.usual[column] == CellType.WORD and column not in labels]
        case = any(cells[column] and profile.has_level(column, cells[column]) for column in levels)
        called_total = labels and (profile.usual[labels[0]] > CellType.WORD or (unique and blanks and not case))
        if not (called_total or ((labels or blanks) and _adds_up(profile, cells, columns, rows[rows < row]))):
            break
        totals.append(row)
    if totals:  # then there may be subtotals too
        leading = grid.columns[columns[0]]
        labelled = keep & flags(pc.match_substring_regex(leading, _TOTAL + r"|\btotal\s*$"))
        if profile.usual[columns[0]] == CellType.WORD:
            labelled &= ~grid.filled[columns[profile.core[columns]]].all(axis=0)
        totals += np.flatnonzero(labelled).tolist()
    return sorted(set(totals))


def _adds_up(profile: GridProfile, cells: list[str], columns: Ints, above: Ints) -> bool:
    stated = parse_numerals(text_array(cells)).values(".", "")
    summed = [column for column in columns if profile.usual[column] == CellType.NUMBER and abs(stated[column]) > 0][:3]
    for column in summed:
        if profile.low[column] <= stated[column] <= profile.high[column] and len(above) > 1000:
            return False  # an ordinary value; spare the sum
        numbers = parse_numerals(trimmed(profile.grid.columns[column].take(above))).values(".", "")
        with np.errstate(all="ignore"):
            if np.count_nonzero(numbers) < 4 or not np.isclose(np.nansum(numbers), stated[column], rtol=1e-4):
                return False
    return bool(summed)
