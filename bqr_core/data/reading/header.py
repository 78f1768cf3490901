"""Where the table starts, and what its columns are called."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from bqr_core.data.columns.numbers import UNIT
from bqr_core.data.columns.spellings import matches, text_array
from bqr_core.data.reading.dialect import COMMENT
from bqr_core.data.reading.journal import Journal
from bqr_core.data.reading.profile import TOP_ROWS, Look, Profile
from bqr_core.errors import InputError
from bqr_core.records import Ints
from bqr_core.words import listed, quoted

_UNIT_OR_TYPE = (
    rf"[(\[].*[)\]]|-+|(?:in )?(?:{UNIT})|"
    r"(?i:units?|count|text|string|int(eger)?|float|double|number|numeric|date|bool(ean)?|continuous|discrete|y(es)?/no?)"
)
_PLACEHOLDER = r"[A-Z]|(?i:(?:x|y|v|f|c|col|column|var|field|unnamed:)[ _]?\d+|\d+)"
RULE = re.compile(r"[-=_+:| ]*[-=_]{3}[-=_+:| ]*")


@dataclass(frozen=True)
class Header:
    """``names`` has a text for each column of the grid, blank where there is none. ``row`` is None without a header."""

    names: list[str]
    row: int | None
    first_data_row: int
    rows: tuple[list[str], ...] = ()  # the cells of each of its rows, to know them if they come again


def find_header(profile: Profile, used: Ints, journal: Journal) -> Header:
    given = journal.options.header_row
    if given and given - 1 not in used:
        raise InputError(f"Row {given} is empty or past the end, so it cannot be the header. Choose another row.")
    top = used[used >= given - 2][:TOP_ROWS] if given else used[:TOP_ROWS]
    looks = dict(zip(top.tolist(), profile.looks(top), strict=True))
    row = _detect(looks, profile, len(used), journal) if given is None else given - 1 if given else None
    journal.detected["header_row"] = 0 if row is None else row + 1
    if row is None:
        start = next((row for row, look in looks.items() if look.for_data or (look.full and not _is_comment(look))), 0)
        header = Header([""] * len(profile.grid.columns), None, start)
        journal.notes.append("The file has no header, so its columns are named column_1, column_2 and so on.")
    else:
        header = _named(row, looks, journal)
    above = used[used < (header.first_data_row if row is None else row)]
    journal.note_rows(above, "stands above the table and is left out", "stand above the table and are left out")
    return header


def _is_comment(look: Look) -> bool:
    return bool(COMMENT.match(look.cells[0])) and look.cells[0] != "#" and not look.cells[0].startswith("# of")


def _share(look: Look, pattern: str) -> float:
    return float(matches(text_array([cell for cell in look.cells if cell]), pattern).mean())


def _detect(looks: dict[int, Look], profile: Profile, height: int, journal: Journal) -> int | None:
    full = {row: look for row, look in looks.items() if look.full and not RULE.fullmatch("".join(look.cells)[:200])}
    candidates = [row for row, look in full.items() if look.is_header]
    if plain := [row for row in candidates if not _is_comment(looks[row])]:
        candidates = [row for row in candidates if row >= plain[0]]
    found: int | None = None
    for row in candidates:
        if found is None or looks[row].cells != looks[found].cells:
            found = row if _starts_table(row, found, looks, profile, height) else found
    first = next((row for row, look in full.items() if not _is_comment(look)), next(iter(looks)))
    look = looks[first if found is None else found]
    if found is None and not look.for_data:  # all words, and nothing to tell them from the data by
        found = first
    if found is None and look.for_header >= max(1, look.for_data / 4):
        text = f"Row {first + 1} ({quoted(', '.join(look.cells))}) is read as data, but could be the column names."
        journal.ask(f"{text} Set the header row to settle it.", "header_row", 0, first + 1)
    elif found is not None and look.for_header < 2 * look.for_data + (height > 5):
        text = f"Row {found + 1} ({quoted(', '.join(look.cells))}) is read as the column names, but could be data."
        journal.ask(f"{text} Set the header row to settle it.", "header_row", found + 1, 0)
    return found


def _starts_table(row: int, earlier: int | None, looks: dict[int, Look], profile: Profile, height: int) -> bool:
    """Whether a row that looks like a header is a better one than anything above it."""
    look = looks[row]
    above = [other for position, other in looks.items() if position < row and not _is_comment(other)]
    if earlier is not None and row - 1 == earlier:
        return _lower_names_the_columns(looks[earlier], look)
    if not any(other.width >= look.width or (other.full and other.for_data > 2) for other in above):
        return True
    # Export details, or a small summary, set off from a table that is much longer.
    set_off = row - 1 not in looks or not looks[row - 1].full
    return (
        set_off
        and not look.for_data
        and 4 * len(above) < height
        and look.width >= profile.core.sum()
        and (sum(other.full and not other.is_header for other in above) <= 10)
    )


def _lower_names_the_columns(upper: Look, lower: Look) -> bool:
    if upper.overlong != lower.overlong:  # a title with separators in it, or a first row with a cell too many
        return upper.overlong and not lower.for_data
    if _is_one_word(lower) or (lower.for_data > upper.for_data and lower.for_header < 3 * lower.for_data):
        return False
    if _share(lower, _UNIT_OR_TYPE) >= 0.5:
        return False
    spans = any(below and not above for above, below in list(zip(upper.cells, lower.cells, strict=True))[1:])
    distinct = [len(set(look.cells) - {""}) for look in (upper, lower)]
    details = upper.cells[0].endswith(":") or upper.for_data > lower.for_data or _is_comment(upper)
    return spans or details or distinct[0] < distinct[1] or _share(upper, _PLACEHOLDER) > 0.7


def _named(row: int, looks: dict[int, Look], journal: Journal) -> Header:
    names = list(looks[row].cells)
    if _is_comment(looks[row]):
        names[0] = names[0].lstrip("#/% ")
    own_names = names
    rows, start = [looks[row].cells], row + 1
    if upper := looks.get(row - 1):
        rows.append(upper.cells)
        if sum(map(bool, upper.cells)) > 1 and not (upper.for_data or upper.overlong or _is_comment(upper)):
            names = _with_groups(names, upper.cells)
    while (look := looks.get(start)) and start + 1 in looks and start <= row + 3 and _continues_header(look):
        pairs = list(zip(names, look.cells, strict=True))
        if any(cell and not name for name, cell in pairs[1:]) and _share(look, _UNIT_OR_TYPE) < 0.5:
            names = _with_groups(look.cells, names)
        else:
            names = [name or cell for name, cell in pairs]
        rows.append(look.cells)
        what = quoted(", ".join(filter(None, look.cells)))
        if look.full and _share(look, _UNIT_OR_TYPE) < 0.5 and journal.options.header_row is None:
            text = f"Row {start + 1} ({what}) is left out as a second header row."
            journal.ask(f"{text} Set the header row if it holds the names.", "header_row", row + 1, start + 1)
        else:
            journal.notes.append(f"Row {start + 1} ({what}) is left out as a second header row.")
        start += 1
    if completed := [name for name, own in zip(names, own_names, strict=True) if name != own]:
        journal.notes.append(f"The header spans two rows, which give the names {listed(completed, most=3)}.")
    return Header(names, row, start, tuple(rows))


def _continues_header(look: Look) -> bool:
    if look.overlong or look.is_lone_code or RULE.fullmatch("".join(look.cells)[:200]):
        return False
    if look.for_header >= 2 and _share(look, _UNIT_OR_TYPE) >= 0.5:
        return True
    return look.for_header >= max(2, 5 * look.for_data) and not _is_one_word(look)


def _is_one_word(look: Look) -> bool:
    """Such as "error" in every column, which is a row of data that went wrong."""
    words = [cell for cell in look.cells if cell[:1].isalpha()]
    return len(words) > 1 and len(set(words)) == 1


def _with_groups(names: list[str], groups: list[str]) -> list[str]:
    """The row above fills in blank names, and tells repeated ones apart: "2023 Q1", "2024 Q1"."""
    spanning: Iterable[str] = accumulate(groups, lambda left, group: group or left)
    return [
        group if not name else f"{span} {name}".strip() if names.count(name) > 1 else name
        for name, group, span in zip(names, groups, spanning, strict=True)
    ]
