"""Some rows of a user's table, with their pictures if they have any."""

from typing import Any

import pandas as pd
import streamlit as st

from bqr_core.data.cell_text import shortened
from bqr_core.data.pictures.cells import as_shown, picture_columns

PICTURE_ROW_HEIGHT = 56


def as_grid(rows: pd.DataFrame, column_config: dict[str, Any] | None = None) -> dict[str, Any]:
    """Keywords for ``st.dataframe`` or ``st.data_editor``. Pictures come straight after the first column."""
    pictures = picture_columns(rows)
    # A category would carry every one of its levels to the browser.
    rows = shortened(rows).astype(dict.fromkeys(rows.select_dtypes("category"), "str"))
    for name in pictures:
        rows.insert(min(1, rows.columns.get_loc(name)), name, rows.pop(name).map(as_shown))
    return {
        "data": rows,
        "hide_index": True,
        "placeholder": "",
        "column_config": (column_config or {}) | dict.fromkeys(pictures, st.column_config.ImageColumn(width="small")),
        "row_height": PICTURE_ROW_HEIGHT if pictures else None,
    }
