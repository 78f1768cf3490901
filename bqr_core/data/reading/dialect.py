"""How the lines of a text file are cut into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.options import SEPARATORS

# How readily each is believed. Commas and spaces also occur inside cells; the last three are seldom used.
_PRIORS = {"\t": 1.0, ";": 0.99, "|": 0.98, ",": 0.97, " ": 0.8, "  ": 0.79, "^": 0.7, "~": 0.7, "\x01": 0.7}
_BADLY_CUT = re.compile(
    r"""[\t;|] | \\$                                  # another separator, or an escaped one
    | ^["'][^"']*$ | ^[^"']*"$                         # half of a quoted cell
    | (?<!\d),(?!\s) | ,(?![\d\s]) | ,\d\d?,\d        # a comma that is neither prose nor part of a number
    | \d\s+-?\d+[.,] | ^-?[\d.]+\s+-?\d\d?$            # two numbers""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)
COMMENT = re.compile(r"#(?![\w,;|\t])|//|```|% ")
_UNIT_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Dialect:
    """A separator of " " is any run of spaces and tabs, "  " a run of two or more, and "" leaves one column."""

    separator: str
    quote: str | None = '"'
    escape: str | None = None
    padded: bool = False  # spaces come between a separator and a quote
    width: int = 1  # cells in most lines

    @property
    def is_plain(self) -> bool:
        return len(self.separator) == 1 and " " < self.separator.replace("\t", ",") < "\x7f" and not self.padded

    def reader(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        delimiter = self.separator if len(self.separator) == 1 else _UNIT_SEPARATOR
        if self.separator == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        elif self.separator == "  ":
            lines = (re.sub(r"\s{2,}|\t", delimiter, line.strip()) + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.padded or self.separator == " ",
            strict=strict,
        )


def _fit(dialect: Dialect, lines: list[str]) -> tuple[float, Dialect]:
    """A right dialect gives lines of one length, and cells with no separator or half a quote left in them."""
    try:
        rows = [row for row in dialect.reader(lines) if any(row)]
        if len(rows) < len(lines) / 2 and sum(map(len, rows[-1:] and rows[-1])) > sum(map(len, lines)) / 2:
            rows = [row for line in lines for row in dialect.reader([line]) if any(row)]  # a quote never closed
    except csv.Error:
        return 0.0, dialect
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0, dialect
    count, width = max((count, width) for width, count in widths.items())
    cells = [cell.strip() for row in rows[:3] + rows[-12:] for cell in row[:50]]
    clean = 1 - sum(bool(_BADLY_CUT.search(cell[:200])) for cell in cells) / len(cells)
    even = (count + widths.total()) / (2 * len(rows))
    if dialect.separator.startswith(" "):  # words in a sentence are not columns
        numeric = any(_NUMBER.fullmatch(cell) for cell in cells)
        enough = 0.6 if numeric or '" "' in lines[-1] else 0.95 if width > 2 or count > 10 else 2
        one_name = width == 2 and len(rows[0]) == 1 and any(map(str.isdigit, "".join(rows[1])))
        even = count / len(rows) if count >= enough * len(rows) and not one_name else 0
    elif dialect.separator == "," and not re.search(r"\D,|,[^-\d]", "".join(lines)):  # perhaps decimal commas
        if width == 2 and len(rows[0]) == 1 and all(_NUMBER.fullmatch(line.strip()) for line in lines[1:]):
            even = 0
        elif any(" " in cell for cell in cells):
            even *= 0.7
    return even * (0.4 + 0.6 * clean) * _PRIORS.get(dialect.separator, 1.0), replace(dialect, width=width)


def _candidates(separator: str, sample: str) -> Iterator[Dialect]:
    padded = bool(separator.strip(" ")) and bool(re.search(f"{re.escape(separator)} +[\"']", sample))
    yield (usual := Dialect(separator, padded=padded))
    if separator != "\\" and ('\\"' in sample or f"\\{separator}" in sample):
        yield replace(usual, escape="\\")
    if separator != "'" and re.search(f"(^|{re.escape(separator)}) *'", sample, re.MULTILINE):
        yield replace(usual, quote="'")


def detect_dialect(lines: list[str], separator: str | None, context: ReadContext) -> Dialect:
    """``lines`` are the file's first. With a ``separator`` given, only the quoting is detected."""
    lines = [line for line in lines if line.strip()]
    plain = [line for line in lines if not COMMENT.match(line)]
    lines = plain if len(plain) > 1 else lines
    sample = "".join(lines)
    best: dict[str, tuple[float, Dialect]] = {}
    for mark in [mark for mark in _PRIORS if mark in sample] if separator is None else [separator]:
        if any(0.95 * score > _PRIORS[mark] for score, _ in best.values()):
            break
        best[mark] = max((_fit(dialect, lines) for dialect in _candidates(mark, sample)), key=lambda fit: fit[0])
    ranked = sorted(best.values(), key=lambda fit: -fit[0])
    if separator is not None:
        return ranked[0][1]
    if not ranked or ranked[0][0] < 0.3:
        return Dialect("")
    if len(ranked) > 1 and ranked[1][0] > 0.95 * ranked[0][0] and ranked[0][1].width != ranked[1][1].width:
        names = {mark: name for name, mark in SEPARATORS.items()}
        first, second = (names.get(dialect.separator, dialect.separator) for _, dialect in ranked[:2])
        text = f"Columns are split at each {first}, but {second} would fit too. Set the separator to settle it."
        context.ask(text, "separator", first, second)
    return ranked[0][1]
