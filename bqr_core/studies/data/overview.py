"""Before any model: how do the two classes fall along one column?"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from bqr_core.data.columns.summary import in_words, summarise
from bqr_core.data.dataset import Dataset, Source
from bqr_core.data.labels import number_text
from bqr_core.records import Ints

MOST_BINS = 40
MOST_LEVELS = 12
ROWS_TO_RANK = 20_000
LARGEST = 1e300  # beyond this, the distance between two numbers can overflow


@dataclass(frozen=True, eq=False)
class Overview:
    """Rows of each class, ``counts`` (bins, 2), in named bins of a column. ``gaps`` (2,) have no value.

    ``centres`` places the bins on a scale, where the column has one.
    """

    column: str
    target: str
    class_names: tuple[str, str]
    bins: tuple[str, ...]
    centres: np.ndarray | None
    counts: Ints
    gaps: Ints

    @property
    def positive_share(self) -> np.ndarray:
        return self.counts[:, 1] / np.maximum(self.counts.sum(axis=1), 1)

    @property
    def without_value(self) -> int:
        return int(self.gaps.sum())


def overview(dataset: Dataset, column: str, rows: slice = slice(None)) -> Overview:
    values, name = dataset.features[column].iloc[rows], column
    if next(one.kind for one in dataset.columns if one.name == column) == "text":
        values, name = values.str.count(" ") + 1.0, f"words in {column}"
    on_a_scale = values.dtype.kind in "fM" and values.nunique() > MOST_LEVELS
    codes, bins, centres = _stretches(values) if on_a_scale else _levels(values)
    counts = np.bincount(2 * (codes + 1) + dataset.labels[rows], minlength=2 * len(bins) + 2).reshape(-1, 2)
    return Overview(name, dataset.target, dataset.class_names, bins, centres, counts[1:], counts[0])


def telling_columns(dataset: Dataset) -> tuple[str, ...]:
    """The model's columns, those that say most about the target alone first (chi-squared, less what chance gives)."""
    rows = slice(None, None, 1 + len(dataset) // ROWS_TO_RANK)

    def strength(column: str) -> float:
        picture = overview(dataset, column, rows)
        counts = np.vstack([picture.counts, picture.gaps])
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        return float(((counts - expected) ** 2 / np.maximum(expected, 1)).sum() - counts.any(axis=1).sum())

    return tuple(sorted((name for name in dataset.features if name != dataset.picture), key=strength, reverse=True))


def column_roles(source: Source, dataset: Dataset) -> pd.DataFrame:
    """A row for each column of the table: its kind, what the model does with it, and what it holds."""
    roles = {name: f"not used: {reason}" for name, reason in dataset.left_out.items()} | {dataset.target: "target"}
    summaries = (summarise(source.frame[column.name], column) for column in source.columns)
    return pd.DataFrame(
        [
            (one["name"], one["kind"], roles.get(one["name"], "input"), one["missing"], in_words(one))
            for one in summaries
        ],
        columns=["Column", "Kind", "Use", "Missing", "Values"],
    )


def _levels(values: pd.Series) -> tuple[Ints, tuple[str, ...], None]:
    ordered, sizes = values.dtype.kind in "fM", values.value_counts()
    levels = (sizes.sort_index() if ordered else sizes[sizes > 0]).index[:MOST_LEVELS]
    codes = pd.Index(list(levels)).get_indexer(values)
    bins = tuple(_text(level) for level in levels)
    if (rest := (codes < 0) & values.notna().to_numpy()).any():
        codes[rest], bins = len(bins), (*bins, f"{values[rest].nunique():,} more")
    return codes, bins, None


def _stretches(values: pd.Series) -> tuple[Ints, tuple[str, ...], np.ndarray]:
    """Equal stretches of the scale. A far tail joins the outer one, or it would squeeze the rest into one bar."""
    dated, known = values.dtype.kind == "M", values.notna().to_numpy()
    numbers = values[known].to_numpy("datetime64[s]" if dated else None).astype(np.float64)
    least, low, high, most = np.quantile(numbers.clip(-LARGEST, LARGEST), [0, 0.01, 0.99, 1], method="nearest")
    reach = (high - low) / 2 or np.inf
    low, high = (low if low - least > reach else least), (high if most - high > reach else most)
    count = int(np.clip(np.sqrt(len(numbers)), 8, MOST_BINS))
    width = (high - low) / count
    if (numbers == np.round(numbers)).all():  # whole numbers need whole widths, or bars would alternate in height
        width = float(np.ceil(width + 1 / count))
        count, low = int((high - low) // width) + 1, low - 0.5
    edges = low + width * np.arange(count + 1)
    codes = np.full(len(values), -1)
    codes[known] = np.searchsorted(edges[1:-1], numbers, side="right")
    centres, ends = edges[:-1] + width / 2, np.array([numbers.min(), *edges[1:-1], numbers.max()])
    if dated:
        centres, texts = (
            centres.astype("datetime64[s]"),
            [_text(pd.Timestamp(end, unit="s").floor("min")) for end in ends],
        )
    else:
        texts = [f"{end:,.6g}" for end in ends]
    return codes, tuple(f"{start} to {end}" for start, end in pairwise(texts)), centres


def _text(value: object) -> str:
    return number_text(value) if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
