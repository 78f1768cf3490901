"""A file, or an upload's bytes, as a Source."""

from pathlib import Path

from bqr_core.data.dataset import Source
from bqr_core.data.reading import ReadOptions, load_table


def read_source(path: Path, options: ReadOptions) -> Source:
    table = load_table(path.read_bytes(), options)
    return Source(path.name, table.frame, table.columns, table.notes, table.options)
