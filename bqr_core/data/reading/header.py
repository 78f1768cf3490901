"""Where the table starts, and what its columns are called."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from bqr_core.data.columns.numbers import UNIT
from bqr_core.data.columns.spellings import matches, text_array
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.dialect import COMMENT
from bqr_core.data.reading.profile import TOP_ROWS, GridProfile, WeighedRow
from bqr_core.errors import InputError
from bqr_core.records import Ints
from bqr_core.words import listed, quoted

_UNIT_OR_TYPE = (
    rf"[(\[].*[)\]]|-+|(?:in )?(?:{UNIT})|"
    r"(?i:units?|count|text|string|int(eger)?|float|double|number|numeric|date|bool(ean)?|continuous|discrete|y(es)?/no?)"
)
_PLACEHOLDER = r"[A-Z]|(?i:(?:x|y|v|f|c|col|column|var|field|unnamed:)[ _]?\d+|\d+)"
_ANNOTATION = r'\{".*\}|(Open-Ended )?Response'  # what survey tools write under a question, in place of a name


@dataclass(frozen=True)
class Header:
    """``names`` has a text for each column of the grid, blank where there is none. ``row`` is None without a header."""

    names: list[str]
    row: int | None
    first_data_row: int
    rows: tuple[list[str], ...] = ()  # the cells of each of its rows, to know them if they come again


def find_header(profile: GridProfile, used: Ints, context: ReadContext) -> Header:
    given = context.options.header_row
    if given and given - 1 not in used:
        raise InputError(f"Row {given} is empty or past the end, so it cannot be the header. Choose another row.")
    top = used[used >= given - 2][:TOP_ROWS] if given else used[:TOP_ROWS]
    lines = dict(zip(top.tolist(), profile.weigh(top), strict=True))
    row = _detect(lines, profile, context) if given is None else given - 1 if given else None
    context.detected["header_row"] = 0 if row is None else row + 1
    if row is None:
        start = next((row for row, line in lines.items() if line.for_data or (line.full and not _is_comment(line))), 0)
        header = Header([""] * len(profile.grid.columns), None, start)
        context.notes.append("The file has no header, so its columns are named column_1, column_2 and so on.")
    else:
        header = _named(row, lines, context)
    above = used[used < (header.first_data_row if row is None else row)]
    context.note_rows(above, "stands|stand above the table and is|are left out")
    return header


def _is_comment(line: WeighedRow) -> bool:
    return bool(COMMENT.match(line.cells[0])) and line.cells[0] != "#" and not line.cells[0].startswith("# of")


def _share(line: WeighedRow, pattern: str) -> float:
    return float(matches(text_array([cell for cell in line.cells if cell]), pattern).mean())


def _detect(lines: dict[int, WeighedRow], profile: GridProfile, context: ReadContext) -> int | None:
    top = next(iter(lines))
    if lines[top].width > 1 and (_annotates(top + 1, lines) or _annotates(top + 2, lines)):
        return top
    full = {row: line for row, line in lines.items() if line.full and not line.is_rule}
    candidates = [row for row, line in full.items() if line.is_header]
    if plain := [row for row in candidates if not _is_comment(lines[row])]:
        candidates = [row for row in candidates if row >= plain[0]]
    found: int | None = None
    for row in candidates:
        if found is None or lines[row].cells != lines[found].cells:
            found = row if _starts_table(row, found, lines, profile) else found
    first = next((row for row, line in full.items() if not _is_comment(line)), top)
    line = lines[first if found is None else found]
    if found is None and not line.for_data:  # all words, and nothing to tell them from the data by
        found = first
    if found is None and line.for_header >= max(1, line.for_data / 4):
        text = f"Row {first + 1} ({quoted(', '.join(line.cells))}) is read as data, but could be the column names."
        context.ask(f"{text} Set the header row to settle it.", "header_row", 0, first + 1)
    elif found is not None and line.for_header < 2 * line.for_data + (profile.height > 5):
        text = f"Row {found + 1} ({quoted(', '.join(line.cells))}) is read as the column names, but could be data."
        context.ask(f"{text} Set the header row to settle it.", "header_row", found + 1, 0)
    return found


def _starts_table(row: int, earlier: int | None, lines: dict[int, WeighedRow], profile: GridProfile) -> bool:
    """Whether a row that looks like a header is a better one than anything above it."""
    line = lines[row]
    above = [other for position, other in lines.items() if position < row and not _is_comment(other)]
    if earlier is not None and row - 1 == earlier:
        return _lower_names_the_columns(lines[earlier], line)
    if not any(other.width >= line.width or (other.full and other.for_data > 2) for other in above):
        return True
    # Export details, or a small summary, set off from a table that is much longer.
    set_off = row - 1 not in lines or not lines[row - 1].full
    brief = 4 * len(above) < profile.height and sum(other.full and not other.is_header for other in above) <= 10
    return set_off and brief and not line.for_data and line.width >= profile.core.sum()


def _lower_names_the_columns(upper: WeighedRow, lower: WeighedRow) -> bool:
    if upper.overlong != lower.overlong:  # a title with separators in it, or a first row with a cell too many
        return upper.overlong and not lower.for_data
    if _is_one_word(lower) or (lower.for_data > upper.for_data and lower.for_header < 3 * lower.for_data):
        return False
    if _share(lower, _UNIT_OR_TYPE) >= 0.5:
        return False
    spans = any(below and not above for above, below in list(zip(upper.cells, lower.cells, strict=True))[1:])
    distinct = [len(set(line.cells) - {""}) for line in (upper, lower)]
    details = upper.cells[0].endswith(":") or upper.for_data > lower.for_data or _is_comment(upper)
    return spans or details or distinct[0] < distinct[1] or _share(upper, _PLACEHOLDER) > 0.7


def _named(row: int, lines: dict[int, WeighedRow], context: ReadContext) -> Header:
    names = list(lines[row].cells)
    if _is_comment(lines[row]):
        names[0] = names[0].lstrip("#/% ")
    own_names = names
    rows, start = [lines[row].cells], row + 1
    if upper := lines.get(row - 1):
        rows.append(upper.cells)
        if sum(map(bool, upper.cells)) > 1 and not (upper.for_data or upper.overlong or _is_comment(upper)):
            names = _with_groups(names, upper.cells)
    annotated = max((below for below in (row + 1, row + 2) if _annotates(below, lines)), default=row)
    while (line := lines.get(start)) and start + 1 in lines and start <= row + 3:
        if start > annotated and not _continues_header(line, own_names):
            break
        cells = ["" if re.fullmatch(_ANNOTATION, cell) else cell for cell in line.cells]
        pairs = list(zip(names, cells, strict=True))
        if any(cell and not name for name, cell in pairs[1:]) and _share(line, _UNIT_OR_TYPE) < 0.5:
            names = _with_groups(cells, names)
        else:
            names = [name or cell for name, cell in pairs]
        rows.append(line.cells)
        what = quoted(", ".join(filter(None, line.cells)))
        if line.full and start > annotated and _share(line, _UNIT_OR_TYPE) < 0.5 and context.options.header_row is None:
            text = f"Row {start + 1} ({what}) is left out as a second header row."
            context.ask(f"{text} Set the header row if it holds the names.", "header_row", row + 1, start + 1)
        else:
            context.notes.append(f"Row {start + 1} ({what}) is left out as a second header row.")
        start += 1
    if completed := [name for name, own in zip(names, own_names, strict=True) if name != own]:
        context.notes.append(f"The header spans two rows, which give the names {listed(completed, most=3)}.")
    return Header(names, row, start, tuple(rows))


def _annotates(row: int, lines: dict[int, WeighedRow]) -> bool:
    """Whether the row ends a survey's header: it has annotations, the next has none, and it starts as no case would."""
    if row not in lines or row + 1 not in lines or _share(lines[row + 1], _ANNOTATION):
        return False
    return (share := _share(lines[row], _ANNOTATION)) == 1 or (share > 0 and not lines[row].cells[0])


def _continues_header(line: WeighedRow, names: list[str]) -> bool:
    if line.overlong or line.is_lone_code or line.is_rule:
        return False
    if line.for_header >= 2 and _share(line, _UNIT_OR_TYPE) >= 0.5:
        return True
    # A description may repeat its name, and the options listed under a question and beside it are its answers too.
    excused = (at for at in line.recurring if names[at] == line.cells[at] or "" in names[at : at + 2])
    for_data = line.for_data - sum(line.recurring[at] for at in excused)
    keyless = bool(names[0]) and not line.cells[0]
    return line.for_header >= max(2, 5 * for_data) and (keyless or not _is_one_word(line))


def _is_one_word(line: WeighedRow) -> bool:
    """Such as "error" in every column, which is a row of data that went wrong."""
    words = [cell for cell in line.cells if cell[:1].isalpha()]
    return len(words) > 1 and len(set(words)) == 1


def _with_groups(names: list[str], groups: list[str]) -> list[str]:
    """The row above fills in blank names, and tells repeated ones apart: "2023 Q1", "2024 Q1"."""
    spanning: Iterable[str] = accumulate(groups, lambda left, group: group or left)
    return [
        group if not name else f"{span} {name}".strip() if names.count(name) > 1 else name
        for name, group, span in zip(names, groups, spanning, strict=True)
    ]
