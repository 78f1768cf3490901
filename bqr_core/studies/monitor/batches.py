"""Cases that came in several files, such as one a month. Each is read for the model in its own way."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bqr_core.data.columns.judging import examine
from bqr_core.data.columns.typed_column import ColumnOptions
from bqr_core.data.matching import Doubt, match_names
from bqr_core.data.reading import Limits, ReadOptions
from bqr_core.data.stacking import File
from bqr_core.data.stacking.files import TOGETHER, about_file, check_together, own_options
from bqr_core.data.stacking.joining import Piece, join_column
from bqr_core.models.model import Model
from bqr_core.scoring.new_rows import NewRows, read_new_rows
from bqr_core.studies.monitor.columns import Parts
from bqr_core.words import quoted


def read_batches(
    model: Model, files: Sequence[File], options: ReadOptions, time_zone: str | None
) -> tuple[NewRows, Parts | None]:
    """All their rows and, of several files, each row's. A column that a file lacks, as outcomes may, is blank there."""
    if len(files) == 1:
        return read_new_rows(model, files[0].content, options, time_zone), None
    check_together(files, limits := Limits.from_environment())
    names, batches = tuple(file.name for file in files), list[NewRows]()
    for name, content in files:
        with about_file(name):
            batches.append(read_new_rows(model, content, own_options(content, options), time_zone))
        limits.check_shape(sum(len(batch.cells) for batch in batches), batches[0].cells.shape[1], TOGETHER)
    sizes = [len(batch.cells) for batch in batches]
    starts, tables = np.cumsum([0, *sizes]).tolist(), _under_one_header(batches)
    cells = {
        column: _joined(column, names, tables, options)
        for column in dict.fromkeys(column for table in tables for column in table)
    }
    read = {column for batch, table in zip(batches, tables, strict=True) for column in _read_by_model(batch, table)}
    rows = replace(
        batches[0],
        cells=pd.DataFrame(cells, copy=False),
        typed=_typed(batches),
        unused=tuple(column for column in cells if column not in read),
        notes=tuple(
            f"{quoted(name)}: {note}" for name, batch in zip(names, batches, strict=True) for note in batch.notes
        ),
        doubts=tuple(_doubts(names, batches, starts)),
        row_warnings={
            start + row: text
            for start, batch in zip(starts, batches, strict=False)
            for row, text in batch.row_warnings.items()
        },
    )
    return rows, Parts("file", np.repeat(np.arange(len(files)), sizes), names)


def _under_one_header(batches: list[NewRows]) -> list[pd.DataFrame]:
    """A column is called what the first file that has it calls it."""
    header, tables = dict[str, None](), []
    for batch in batches:
        renamed = {source: name for name, source in match_names(list(header), batch.cells.columns).items()}
        tables.append(batch.cells.rename(columns=renamed).reset_index(drop=True))
        header |= dict.fromkeys(tables[-1])
    return tables


def _read_by_model(batch: NewRows, renamed: pd.DataFrame) -> list[str]:
    return [name for name, given in zip(renamed, batch.cells, strict=True) if given not in batch.unused]


def _joined(column: str, names: Sequence[str], tables: list[pd.DataFrame], told: ReadOptions) -> pd.Series:
    options = ColumnOptions(None, told.decimal, told.date_order, told.missing, told.not_missing)
    given = [table[column] if column in table else pd.Series(index=table.index, dtype="str") for table in tables]
    pieces = [Piece(name, cells, examine(column, cells, options)) for name, cells in zip(names, given, strict=True)]
    return join_column(pieces)[0]


def _typed(batches: list[NewRows]) -> pd.DataFrame:
    typed = pd.concat([batch.typed for batch in batches], ignore_index=True)
    return typed.astype(dict.fromkeys(batches[0].typed.select_dtypes("category"), "category"))


def _doubts(names: Sequence[str], batches: list[NewRows], starts: list[int]) -> Iterator[Doubt]:
    everyone = pd.RangeIndex(starts[-1])
    for name, batch, start, end in zip(names, batches, starts, starts[1:], strict=False):
        for doubt in batch.doubts:
            yield replace(
                doubt,
                cells=doubt.cells.set_axis(everyone[start:end]).reindex(everyone),
                rows=np.pad(doubt.rows, (start, len(everyone) - end)),
                cause=f"{quoted(name)}: {doubt.cause}",
            )
