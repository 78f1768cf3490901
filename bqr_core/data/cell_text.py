"""Typed cells as short text for labels and sentences."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from bqr_core.data.columns.spellings import as_text
from bqr_core.data.pictures.cells import holds_pictures, is_picture
from bqr_core.words import quoted

Texts = NDArray[np.object_]

LONGEST_SHOWN = 500  # characters of one cell


def value_text(cell: object, digits: int = 6) -> str:
    """A cell as a person would write it."""
    if pd.isna(cell) or cell == "":
        return "missing"
    if isinstance(cell, pd.Timestamp):
        return cell.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(cell, float):
        return _number_text(cell, digits)
    return "an image" if is_picture(cell) else short(str(cell))


def _number_text(number: float, digits: int = 7) -> str:
    return f"{number:.0f}" if 10**digits <= abs(number) < 1e15 else f"{number + 0.0:.{digits}g}"


def short(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else f"{text[: LONGEST_SHOWN - 1]}…"


def shortened(table: pd.DataFrame) -> pd.DataFrame:
    """A copy to show, in which no cell is huge."""
    table = table.copy(deep=False)
    for place, (_, values) in enumerate(table.items()):
        words = values.dtype.kind == "O" and not holds_pictures(values)
        if words and pc.any(pc.greater(pc.utf8_length(as_text(values)), LONGEST_SHOWN)).as_py():
            table.isetitem(place, values.astype("str").map(short, na_action="ignore"))
    return table


def cell_text(cell: object) -> str:
    """The same as ``value_text`` within a sentence, where words go in quotes."""
    return quoted(cell) if isinstance(cell, str) and cell and not is_picture(cell) else value_text(cell, 7)


def cell_texts(values: pd.Series) -> Texts:
    codes, distinct = pd.factorize(values)
    spell = _number_text if values.dtype == float else cell_text  # the same, at a third of the cost
    return np.array([*map(spell, distinct.tolist()), cell_text(None)], dtype=object)[codes]
