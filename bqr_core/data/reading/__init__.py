"""Files as people save them, read into a clean table with a note of every repair."""

from bqr_core.data.reading.limits import Limits
from bqr_core.data.reading.loading import RawTable, load_cells, load_table, read_file, read_table
from bqr_core.data.reading.options import SEPARATORS, ReadOptions

__all__ = ["SEPARATORS", "Limits", "RawTable", "ReadOptions", "load_cells", "load_table", "read_file", "read_table"]
