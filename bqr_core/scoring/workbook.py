"""The scored file as an Excel workbook. Each cell's type is set here, so Excel has nothing to guess or to run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from bqr_core.data.columns.spellings import as_text, matches
from bqr_core.errors import InputError
from bqr_core.words import quoted

MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 1_048_575, 16_384, 32_767  # Excel's own, with a row for the header
_OTHER_FORMATS = "Write CSV or Parquet instead."
# Excel keeps 15 digits of a number, and shows 11 before it turns to powers of ten.
_PLAIN_NUMBER, _LONGEST_NUMBER = r"-?(?:0|[1-9]\d{0,10})(?:\.\d+)?", 16
_MAYBE_THOUSANDS = r"-?[1-9]\d{0,2}\.\d{3}"


def check_fits(given: pd.DataFrame, added: Sequence[str]) -> None:
    """Excel would drop what is past its limits without a word."""
    for what, count, most in (("rows", len(given), MOST_ROWS), ("columns", given.shape[1] + len(added), MOST_COLUMNS)):
        if count > most:
            raise InputError(f"An Excel sheet holds {most:,} {what}, and this one needs {count:,}. {_OTHER_FORMATS}")
    for name, values in given.items():
        texts = as_text(pd.concat([pd.Series([name]), values]) if values.dtype.kind == "O" else pd.Series([name]))
        # To Excel, an emoji is two characters.
        lengths = np.add(pc.utf8_length(texts), pc.count_substring_regex(texts, r"[\x{10000}-\x{10ffff}]"))
        if lengths[row := int(lengths.argmax())] > LONGEST_CELL:
            raise InputError(
                f"An Excel cell holds {LONGEST_CELL:,} characters, and {quoted(name)} has {lengths[row]:,} in "
                f"{f'row {row:,}' if row else 'its name'}. {_OTHER_FORMATS}"
            )


@contextmanager
def workbook_writer(
    write: Callable[[bytes], object], given: pd.DataFrame, added: Sequence[str]
) -> Iterator[Callable[[pd.DataFrame], object]]:
    check_fits(given, added)
    # In memory, a sheet would take many times the room of its table. So finished rows wait in a private folder.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(content := BytesIO(), {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        yield _Sheet(book, given, added).add
        book.close()
    write(content.getvalue())


class _Sheet:
    def __init__(self, book: Workbook, given: pd.DataFrame, added: Sequence[str]) -> None:
        self._sheet, self._rows = book.add_worksheet("Scored"), 1
        self._as_text = book.add_format({"num_format": "@"})  # still text after the cell is edited
        self._decimals = [
            book.add_format({"num_format": f"0.{'0' * places}".rstrip(".")}) for places in range(_LONGEST_NUMBER)
        ]
        self._day, self._moment = (book.add_format({"num_format": f"yyyy-mm-dd{time}"}) for time in ("", " hh:mm:ss"))
        self._numerals = {name for name, values in given.items() if _are_numerals(values)}
        names = [*given.columns, *added]
        for place, name in enumerate(names):
            self._text(0, place, name)
            self._sheet.set_column(place, place, 40 if name.startswith(("bqr_reason", "bqr_warning")) else 18)
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, len(given), len(names) - 1)

    def add(self, table: pd.DataFrame) -> None:
        ways = [self._numeral if name in self._numerals else self._value for name in table.columns]
        for cells in table.astype(object).where(table.notna(), "").to_numpy().tolist():
            for place, cell in enumerate(cells):
                if cell != "":
                    ways[place](self._rows, place, cell)
            self._rows += 1

    def _value(self, row: int, place: int, cell: Any) -> None:
        if isinstance(cell, bool):
            self._sheet.write_boolean(row, place, cell)
        elif isinstance(cell, int | float) and abs(cell) < (1e15 if isinstance(cell, int) else np.inf):
            self._sheet.write_number(row, place, cell, self._decimals[0] if 1e11 <= abs(cell) < 1e15 else None)
        elif isinstance(cell, pd.Timestamp) and cell.tz is None and 1900 < cell.year < 10_000:
            self._sheet.write_datetime(row, place, cell, self._day if cell == cell.normalize() else self._moment)
        else:
            self._text(row, place, str(cell))

    def _numeral(self, row: int, place: int, text: str) -> None:
        """A number that shows as it was written."""
        if text.strip():
            self._sheet.write_number(row, place, float(text), self._decimals[len(text.partition(".")[2])])

    def _text(self, row: int, place: int, text: str) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
            self._sheet.write_rich_string(row, place, text[0], text[1], text[2:], self._as_text)
        else:
            self._sheet.write_string(row, place, text, self._as_text)


def _are_numerals(values: pd.Series) -> bool:
    """Whether a column of text loses nothing as numbers: no 007, no long key, no 1.1 beside 1.10, no 1.250 for 1250."""
    if values.dtype != "str":
        return False
    texts = pc.unique(as_text(values))
    texts = texts.filter(pc.not_equal(pc.utf8_trim(texts, " "), ""))
    if not len(texts) or not matches(texts, _PLAIN_NUMBER).all():
        return False
    pointed = texts.filter(pc.match_substring(texts, "."))
    return (
        pc.max(pc.utf8_length(texts)).as_py() <= _LONGEST_NUMBER
        and len(pc.unique(pointed.cast(pa.float64()))) == len(pointed)
        and not (len(pointed) and matches(pointed, _MAYBE_THOUSANDS).all())
    )
