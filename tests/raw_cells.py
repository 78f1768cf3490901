"""What the reader finds in a file before it gives the columns their kinds."""

import pandas as pd

from bqr_core.data.columns.spellings import as_text
from bqr_core.data.reading import load_cells


def raw_cells(content):
    """Every cell as text, as the file gives it, with "" for a blank."""
    cells = load_cells(content).frame
    return pd.DataFrame({name: as_text(values).to_pylist() for name, values in cells.items()}, dtype="str")
