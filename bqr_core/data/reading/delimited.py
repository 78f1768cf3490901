"""Delimited text as a grid: by Arrow where the lines are regular, and by Python's csv module where they are not."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bqr_core.data.columns.spellings import TEXT
from bqr_core.data.reading.context import ReadContext
from bqr_core.data.reading.dialect import COMMENT, Dialect, detect_dialect
from bqr_core.data.reading.grid import Block, Grid, grid_from_rows, join_blocks
from bqr_core.data.reading.limits import Limits
from bqr_core.errors import InputError
from bqr_core.records import Ints

_HEAD_LINES = 120
_PIECE_SIZE = 2**20
_FOOT_SIZE = 2_000
_LONGEST_CELL = 2**24
_MOST_STRAY_QUOTES = 100
_SEPARATOR_LINE = re.compile(rb'"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)
_LONG_PREAMBLE = re.compile(rb"(?:(?:#[ #]|%|//)[^\n]*\n|#\n){30,}(?=[#%/][^\n]*\n[^#%/])")
_WRAPPED_LINE = re.compile(rb'"(?:[^"\n]|"")*+"\n?')


def read_delimited(text: bytes, context: ReadContext) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    separator = context.options.separator
    if declared := _SEPARATOR_LINE.match(text):  # Excel's way to name it
        separator = declared[1].decode() if separator is None else separator
    if comments := _LONG_PREAMBLE.match(text):  # it would hide the table from every sample taken near the top
        lines = comments[0].count(b"\n")
        context.notes.append(f"The first {lines:,} rows are comments, and are left out.")
        text = b"\n" * lines + text[comments.end() :]
    head = _head(text)
    if separator != "" and all(_WRAPPED_LINE.fullmatch(line) for line in head) and _has_one_width(head):
        context.notes.append("Each line is one quoted cell, as a spreadsheet saves a CSV file that it did not split.")
        text = re.sub(rb'(?m)^"|"$', b"", text).replace(b'""', b'"')
        head = _head(text)
    enough = max(10, int(np.searchsorted(np.cumsum([len(line) for line in head]), 200_000)))
    dialect = detect_dialect([line[:500_000].decode(errors="ignore") for line in head[:enough]], separator, context)
    context.detected["separator"] = dialect.separator
    if dialect.separator == "," and all(line.rstrip(b"\n").endswith(b";") for line in head if line.strip()):
        context.notes.append("The semicolons that end each line are left out.")
        text = re.sub(rb"(?m)(?<!;);++$", b"", text)
    _check_size(text, dialect.width, context.limits)

    blocks: list[Block] = []
    lengths: list[Ints] = []
    strays: list[int] = []
    rows = 0
    for piece in _pieces(text, len(text) - len(text.lstrip(b"\n")) + sum(map(len, head))):
        # Arrow takes an empty line for a row of blanks, which a file to score would keep.
        regular = dialect.is_plain and not (context.scoring and (piece.startswith(b"\n") or b"\n\n" in piece))
        if blocks and regular and (block := _regular_lines(piece, dialect)):
            lengths.append(np.full(len(block[0]), dialect.width, np.int32))
        else:
            part = grid_from_rows(_split_lines(piece, dialect, rows, strays, context.limits), context.limits)
            block = part.columns
            lengths.append(cast(Ints, part.lengths))
        blocks.append(block)
        rows += len(block[0])
    context.limits.check_grid(rows // 2, max(map(len, blocks)))
    context.note_rows(strays, "has|have a stray quote, read as an ordinary character")
    return Grid(join_blocks(blocks), np.concatenate(lengths), dialect.separator)


def _head(text: bytes) -> list[bytes]:
    return list(islice(io.BytesIO(text.lstrip(b"\n")), _HEAD_LINES))


def _pieces(text: bytes, first_size: int) -> Iterator[bytes]:
    """Whole lines, cut outside quotes, so that one odd line slows only its own piece. The head and foot are apart."""
    start, size = 0, first_size
    while start < len(text):
        end = text.find(b"\n", start + size - 1) + 1 or len(text)
        quotes = text.count(b'"', start, end) if text.find(b'"', start, end) >= 0 else 0
        while quotes % 2 and (closing := text.find(b'"', end, end + _PIECE_SIZE)) >= 0:
            further = text.find(b"\n", closing) + 1 or len(text)
            quotes, end = quotes + text.count(b'"', end, further), further
        yield text[start:end]
        left = len(text) - end
        start, size = end, min(_PIECE_SIZE, left - _FOOT_SIZE if left > _FOOT_SIZE else left)


def _has_one_width(lines: list[bytes]) -> bool:
    bare = [re.sub(rb'""[^"]*""', b"", line) for line in lines]
    return any(mark in bare[0] and len({line.count(mark) for line in bare}) == 1 for mark in (b",", b";", b"\t"))


def _count_lines(text: bytes) -> int:
    return text.count(b"\n") + (not text.endswith(b"\n"))


def _check_size(text: bytes, width: int, limits: Limits) -> None:
    """Refuse before parsing. Blank lines, and line breaks inside quotes, are not rows."""
    lines = _count_lines(text)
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


def _regular_lines(text: bytes, dialect: Dialect) -> Block | None:
    """None unless each line is one row of the usual width."""
    names = [str(index) for index in range(dialect.width)]
    quoting = {"quote_char": dialect.quote, "escape_char": dialect.escape or False}
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
            pyarrow.csv.ParseOptions(delimiter=dialect.separator, ignore_empty_lines=False, **quoting),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except pa.ArrowException:
        return None
    block = [cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks() for cells in table.columns]
    swallowed = b'"' in text and (table.num_rows != _count_lines(text) or "\n" in block[-1][-1].as_py())
    return None if swallowed else block


def _split_lines(text: bytes, dialect: Dialect, number: int, strays: list[int], limits: Limits) -> Iterator[list[str]]:
    """Each row's cells. A quote that is never closed would swallow the rows below, so it is kept as a character.

    The rows where that happens are added to ``strays``, counting from ``number``.
    """
    source = io.BytesIO(text)
    rows = dialect.reader(map(bytes.decode, source), strict=True)
    while (start := source.tell()) < len(text):
        end_of_line = text.find(b"\n", start) + 1 or len(text)
        if end_of_line - start > _PIECE_SIZE and dialect.is_plain:  # counted before a list is made of its cells
            limits.check_grid(0, re.sub(rb'"[^"]*+"', b"", text[start:end_of_line]).count(dialect.separator.encode()))
        try:
            row = next(rows)
        except csv.Error:
            row = None
        if row is None or (source.tell() > end_of_line and len(row) != dialect.width):
            row, stray = _mend(text[start : source.tell()].decode(), dialect)
            if stray:
                strays.append(number)
                # A file with this many does not quote at all, and each stray may cost a pass over the rest of it.
                if source.tell() > end_of_line and len(strays) > _MOST_STRAY_QUOTES:
                    dialect = replace(dialect, quote=None)
                source.seek(end_of_line)
            rows = dialect.reader(map(bytes.decode, source), strict=True)
        elif len(row) > 1 and row[0] == "#" and dialect.separator == " ":
            row = row[1:] if len(row) == dialect.width + 1 else [" ".join(row)]
        elif len(row) != dialect.width and row and COMMENT.match(row[0]) and len(row[0]) > 1:
            row = [dialect.separator.join(row).rstrip(dialect.separator)]
        if len(row) > dialect.width:
            limits.check_grid(0, len(row))
        yield row
        number += 1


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
