"""Typed cells as short text for sentences, a whole column at a time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bqr_core.data.names import quoted

Texts = NDArray[np.object_]

BLANK = "blank"


def cell_text(value: object) -> str:
    """A number to seven digits, a date without a needless time, or words in quotes."""
    if pd.isna(value) or value == "":
        return BLANK
    if isinstance(value, pd.Timestamp):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value + 0.0:.7g}"
    return quoted(str(value))


def cell_texts(values: pd.Series) -> Texts:
    codes, distinct = pd.factorize(values)
    return np.array([*map(cell_text, distinct.tolist()), BLANK], dtype=object)[codes]
