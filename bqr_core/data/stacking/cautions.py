"""What a stacked table shows of its files: rows that they share, and categories that they do not."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from bqr_core.data.columns import Column
from bqr_core.words import counted, listed, quoted

Sizes = Sequence[tuple[str, int]]  # each file's name and rows

FEWEST_ROWS_A_LEVEL = 5  # with fewer, two files may well share no level by chance


def overlaps(table: pd.DataFrame, columns: Sequence[Column], sizes: Sizes) -> Iterator[str]:
    """Rows that an earlier file has too: whole or, as when an outcome was filled in later, by their identifier."""
    files = _file_of_row(sizes)
    whole = _in_earlier_file(pd.util.hash_pandas_object(table, index=False), files)
    found = [("is|are also in an earlier file, cell for cell", whole)]
    for column in columns:
        keys = table[column.name]
        # Keys that recur are no longer taken for identifiers, so look for what is one in each file.
        fine = column.kind in ("identifier", "categorical") and keys.nunique() >= max(rows for _, rows in sizes) > 20
        if fine and not pd.DataFrame({"file": files, "key": keys}).dropna().duplicated().any():
            again = _in_earlier_file(keys, files) & keys.notna().to_numpy() & ~whole
            found.append((f"has|have the {quoted(column.name)} of a row in an earlier file", again))
    for what, rows in found:
        for place, count in enumerate(np.bincount(files[rows]).tolist()):
            if count:
                verb, rest = what.split(" ", 1)
                yield (
                    f"{counted(count, 'row')} of {quoted(sizes[place][0])} {verb.split('|')[count > 1]} {rest}. "
                    "All are kept. If the files overlap, remove the repeats: a case counted twice flatters the test."
                )


def separate_levels(table: pd.DataFrame, columns: Sequence[Column], sizes: Sizes) -> Iterator[str]:
    """Such as yes and no in one file, and TRUE and FALSE in the next."""
    files = _file_of_row(sizes)
    for name in (column.name for column in columns if column.kind == "categorical"):
        levels = [table[name][files == place].dropna().unique() for place in range(len(sizes))]
        for (file, rows), own in zip(sizes[1:], levels[1:], strict=True):
            fewer, more = sorted((len(own), len(levels[0])))
            if fewer > 1 and FEWEST_ROWS_A_LEVEL * more <= max(rows, sizes[0][1]) and set(own).isdisjoint(levels[0]):
                yield (
                    f"{quoted(name)} holds {listed(levels[0], most=3)} in {quoted(sizes[0][0])}, but "
                    f"{listed(own, most=3)} in {quoted(file)}. If they mean the same, spell them alike."
                )
                break


def _file_of_row(sizes: Sizes) -> np.ndarray:
    return np.repeat(np.arange(len(sizes)), [rows for _, rows in sizes])


def _in_earlier_file(keys: pd.Series, files: np.ndarray) -> np.ndarray:
    codes = pd.factorize(keys, use_na_sentinel=False)[0]
    return files[np.unique(codes, return_index=True)[1]][codes] < files
