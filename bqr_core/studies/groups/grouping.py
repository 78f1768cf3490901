"""Any column as a few named groups of rows."""

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import cell_text, value_text
from bqr_core.records import Ints

MOST_LEVELS = 10
MOST_PROTECTED_LEVELS = 30
RANGES = 5
MISSING = "(missing)"


def protected_groups(values: pd.Series) -> tuple[Ints, list[str]]:
    """Pooling small groups would hide how each is treated, so more of them stay apart."""
    return group_rows(values, MOST_LEVELS if values.dtype.kind in "iufM" else MOST_PROTECTED_LEVELS)


def group_rows(values: pd.Series, most_levels: int = MOST_LEVELS) -> tuple[Ints, list[str]]:
    """Each row's group, -1 where the value is missing, and the groups' names.

    Of too many values, numbers and dates go in fifths, and rare levels together.
    """
    codes, levels = pd.factorize(values, sort=True)
    if len(levels) <= most_levels:
        return codes, [_text(level) for level in levels]
    counts = np.bincount(codes[codes >= 0])
    if values.dtype.kind in "iufM":
        group = RANGES * (counts.cumsum() - counts / 2) // counts.sum()
        _, first, group = np.unique(group, return_index=True, return_inverse=True)
        ends = list(zip(levels[first], levels[np.append(first[1:], len(levels)) - 1], strict=True))
        texts = _fewest_digits({end for pair in ends for end in pair})
        names = [texts[low] if low == high else f"{texts[low]} to {texts[high]}" for low, high in ends]
    else:
        common = np.argsort(-counts, kind="stable")[: most_levels - 1]
        group = np.full(len(levels), len(common))
        group[common] = np.arange(len(common))
        names = [*map(_text, levels[common]), f"({len(levels) - len(common):,} other values)"]
    return np.where(codes < 0, -1, group[codes]), names


def _fewest_digits(values: set[object]) -> dict[object, str]:
    """Each value's text, with as few digits as keep them distinct."""
    for digits in range(3, 18):
        texts = {value: value_text(value, digits) for value in values}
        if len(set(texts.values())) == len(values):
            break
    return texts


def _text(value: object) -> str:
    return value if isinstance(value, str) else cell_text(value)
