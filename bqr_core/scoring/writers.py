"""The scored file's formats. Each takes a batch of rows at a time, and in each the user's text stays text."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import PurePath

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bqr_core.data.columns.spellings import as_text, flags
from bqr_core.data.safe_csv import csv_header, csv_rows
from bqr_core.scoring.workbook import workbook_writer

FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}


def format_of(path: PurePath) -> str:
    """CSV, unless the name says otherwise."""
    ending = path.suffix.lower().removeprefix(".")
    return ending if ending in FORMATS else "csv"


def table_writer(
    file_format: str, write: Callable[[bytes], object], given: pd.DataFrame, added: Sequence[str], words: str
) -> AbstractContextManager[Callable[[pd.DataFrame], object]]:
    """For batches of the ``given`` rows with the ``added`` columns, whose sentences may hold these ``words``."""
    if file_format == "xlsx":
        return workbook_writer(write, given, added)
    return _parquet_writer(write) if file_format == "parquet" else _csv_writer(write, given, added, words)


@contextmanager
def _csv_writer(
    write: Callable[[bytes], object], given: pd.DataFrame, added: Sequence[str], words: str
) -> Iterator[Callable[[pd.DataFrame], object]]:
    # Excel needs a byte-order mark to read anything but ASCII, and the mark has to come before the first batch.
    texts = (as_text(values) for _, values in given.items() if values.dtype.kind == "O")
    plain = "".join([words, *given.columns]).isascii() and all(flags(pc.string_is_ascii(each)).all() for each in texts)
    write((b"" if plain else codecs.BOM_UTF8) + csv_header([*given.columns, *added]))

    def add(table: pd.DataFrame) -> None:
        lines = csv_rows(table)
        write(lines.replace("…".encode(), b"...") if plain else lines)  # a reason cuts a long text short

    yield add


@contextmanager
def _parquet_writer(write: Callable[[bytes], object]) -> Iterator[Callable[[pd.DataFrame], object]]:
    content, writers = pa.BufferOutputStream(), list[pq.ParquetWriter]()

    def add(table: pd.DataFrame) -> None:
        texts = {name: "str" for name, values in table.items() if values.dtype.kind == "O"}
        batch = pa.Table.from_pandas(table.astype(texts), preserve_index=False).replace_schema_metadata()
        if not writers:
            writers.append(pq.ParquetWriter(content, batch.schema))
        writers[0].write_table(batch)

    yield add
    writers[0].close()
    write(content.getvalue().to_pybytes())
