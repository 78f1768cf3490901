"""Delimited text as a grid: by Arrow where the lines are regular, and by Python's csv module where they are not."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bqr_core.data.columns.spellings import TEXT
from bqr_core.data.reading.dialect import COMMENT, Dialect, detect_dialect
from bqr_core.data.reading.grid import Block, Grid, grid_from_rows, join_blocks
from bqr_core.data.reading.journal import Journal
from bqr_core.data.reading.limits import Limits
from bqr_core.errors import InputError

_HEAD_LINES = 200
_LONGEST_CELL = 2**24
_MOST_STRAY_QUOTES = 100
_SEPARATOR_LINE = re.compile(rb'"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)
_WRAPPED_LINE = re.compile(rb'"(?:[^"\n]|"")*+"\n?')


def read_delimited(text: bytes, journal: Journal) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    separator = journal.options.separator
    if declared := _SEPARATOR_LINE.match(text):  # Excel's way to name it
        separator = declared[1].decode() if separator is None else separator
    head = list(islice(io.BytesIO(text), _HEAD_LINES))
    if separator != "" and all(_WRAPPED_LINE.fullmatch(line) for line in head) and _has_one_width(head):
        journal.notes.append("Each line is one quoted cell, as a spreadsheet saves a CSV file that it did not split.")
        text = re.sub(rb'(?m)^"|"$', b"", text).replace(b'""', b'"')
        head = list(islice(io.BytesIO(text), _HEAD_LINES))
    enough = max(10, int(np.searchsorted(np.cumsum([len(line) for line in head]), 200_000)))
    dialect = detect_dialect([line[:500_000].decode(errors="ignore") for line in head[:enough]], separator, journal)
    journal.detected["separator"] = dialect.separator
    lines = text.count(b"\n") + (not text.endswith(b"\n"))
    _check_size(text, lines, dialect.width, journal.limits)

    top = b"".join(head)
    if lines > _HEAD_LINES and dialect.is_plain and top.count(b'"') % 2 == 0:
        below = _regular_lines(pa.py_buffer(text).slice(len(top)), lines - _HEAD_LINES, dialect)
        if below is not None:
            above = grid_from_rows(split_lines(top, dialect, journal), journal.limits)
            lengths = np.r_[above.lengths, np.full(lines - _HEAD_LINES, dialect.width, np.int32)]
            return Grid(join_blocks([above.columns, *below]), lengths, dialect.separator)
    return replace(grid_from_rows(split_lines(text, dialect, journal), journal.limits), separator=dialect.separator)


def _has_one_width(lines: list[bytes]) -> bool:
    bare = [re.sub(rb'""[^"]*""', b"", line) for line in lines]
    return any(mark in bare[0] and len({line.count(mark) for line in bare}) == 1 for mark in (b",", b";", b"\t"))


def _check_size(text: bytes, lines: int, width: int, limits: Limits) -> None:
    """Refuse before parsing. Blank lines, and line breaks inside quotes, are not rows."""
    try:
        limits.check_grid(lines, width)
    except InputError:
        rows, inside = 0, False
        for start in range(0, len(text), 2**22):
            piece = np.frombuffer(text[start : start + 2**22], np.uint8)
            quoted = np.logical_xor.accumulate(piece == ord('"')) ^ inside
            ends = (piece == ord("\n")) & ~quoted
            rows, inside = rows + int((ends[1:] & ~ends[:-1]).sum()), quoted[-1]
            limits.check_grid(rows, width)
        limits.check_grid(lines // 10, width)


def _regular_lines(text: pa.Buffer, lines: int, dialect: Dialect) -> list[Block] | None:
    """None unless each line is one row of the usual width."""
    names = [str(index) for index in range(dialect.width)]
    try:
        table = pyarrow.csv.read_csv(
            text,
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**22),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote,
                escape_char=dialect.escape or False,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except pa.ArrowException:
        return None
    return [batch.columns for batch in table.to_batches()] if table.num_rows == lines else None


def split_lines(text: bytes, dialect: Dialect, journal: Journal) -> Iterator[list[str]]:
    """Each row's cells. A quote that is never closed would swallow the rows below, so it is kept as a character."""
    source = io.BytesIO(text)
    rows = dialect.reader(map(bytes.decode, source), strict=True)
    strays: list[int] = []
    number = 0
    while (start := source.tell()) < len(text):
        try:
            row = next(rows)
        except csv.Error:
            row = None
        end_of_line = text.find(b"\n", start) + 1 or len(text)
        if row is None or (source.tell() > end_of_line and len(row) != dialect.width):
            row, stray = _mend(text[start : source.tell()].decode(), dialect)
            if stray:
                strays.append(number)
                source.seek(end_of_line)
                # A file with this many does not quote at all, and each stray may cost a pass over the rest of it.
                dialect = dialect if len(strays) < _MOST_STRAY_QUOTES else replace(dialect, quote=None)
            rows = dialect.reader(map(bytes.decode, source), strict=True)
        elif len(row) > 1 and row[0] == "#" and dialect.separator == " ":
            row = row[1:] if len(row) == dialect.width + 1 else [" ".join(row)]
        elif len(row) != dialect.width and row and COMMENT.match(row[0]) and len(row[0]) > 1:
            row = [dialect.separator.join(row).rstrip(dialect.separator)]
        if len(row) > dialect.width:
            journal.limits.check_grid(0, len(row))
        yield row
        number += 1
    journal.note_rows(strays, "has a stray quote, read as an ordinary character", "have a stray quote, read as text")


def _mend(record: str, dialect: Dialect) -> tuple[list[str], bool]:
    """The cells of a doubtful record, and whether only its first line was taken, with quotes as plain characters."""
    lines = list(io.StringIO(record))
    try:
        lenient = next(dialect.reader(lines), [])
        bare = next(replace(dialect, quote=None).reader(lines[:1]), [])
    except csv.Error as error:
        if len(lines) == 1 or dialect.quote is None:
            raise InputError("A cell is over 16 MB long, so the file is not a table. Check the separator.") from error
        return _mend(lines[0], dialect)[0], True
    if len(lines) > 1:
        closed = record.count(dialect.quote or '"') % 2 == 0
        return (lenient, False) if closed and len(bare) != dialect.width else (bare, True)
    padded = re.search(f'" +({re.escape(dialect.separator)}|$)', record)
    if len(lenient) == dialect.width and "\n" not in lenient[-1] and (padded or len(bare) != dialect.width):
        return lenient, False
    return bare, True
