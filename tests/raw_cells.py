"""What the reader finds in a file before it gives the columns their kinds."""

import pandas as pd

from bqr_core.data.columns.spellings import as_text
from bqr_core.data.reading import Limits, ReadOptions
from bqr_core.data.reading.formats import read_cells
from bqr_core.data.reading.journal import Journal


def raw_cells(content):
    """Every cell as text, as the file gives it, with "" for a blank."""
    cells = read_cells(content, Journal(ReadOptions(), Limits()))
    return pd.DataFrame({name: as_text(values).to_pylist() for name, values in cells.items()}, dtype="str")
