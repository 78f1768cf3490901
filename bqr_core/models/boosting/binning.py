"""A table's columns as bin numbers for trees. Columns are read as the network's encoder reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.codes import LevelCode, NumberCode, as_numbers
from bqr_core.data.columns import Column
from bqr_core.data.encoding import Encoder
from bqr_core.models.boosting.trees import Bins
from bqr_core.records import Bools, Floats, Ints

ROWS_PER_BIN, FEWEST_BINS, MOST_BINS = 30, 32, 255
MOST_WORDS = 256


@dataclass(frozen=True, eq=False)
class Binner:
    """Numbers and dates fall into quantile bins, a category is its own bin, and gaps and common words are flags."""

    encoder: Encoder
    edges: dict[str, Floats]

    @classmethod
    def fit(cls, frame: pd.DataFrame, columns: Sequence[Column]) -> "Binner":
        encoder = Encoder.fit(frame, columns)
        typed, n_bins = encoder.typed(frame), min(max(len(frame) // ROWS_PER_BIN, FEWEST_BINS), MOST_BINS)
        numeric = [code.column.name for code in encoder.codes if isinstance(code, NumberCode)]
        return cls(encoder, {name: _edges(as_numbers(typed[name]), n_bins) for name in numeric})

    def bins(self, frame: pd.DataFrame) -> Bins:
        """For raw or typed rows. With no usable column there is one empty one, so that a tree still has its root."""
        found = list(self._columns(self.encoder.typed(frame))) or [(np.zeros(len(frame), dtype=bool), True)]
        return Bins(np.array([codes for codes, _ in found], dtype=np.uint8), np.array([order for _, order in found]))

    def _columns(self, typed: pd.DataFrame) -> Iterator[tuple[Ints | Bools, bool]]:
        for code in self.encoder.codes:
            values = typed[code.column.name]
            if isinstance(code, NumberCode):
                numbers = as_numbers(values)
                gaps = np.isnan(numbers)
                filled = np.where(gaps, np.median(code.quantiles), numbers)
                yield np.searchsorted(self.edges[code.column.name], filled).astype(np.uint8), True
                if code.missing_share:
                    yield gaps, True
            elif isinstance(code, LevelCode):
                yield code.encode(values)[1][0] + 1, False
            else:
                present = np.zeros((min(code.n_cells, MOST_WORDS) + 1, len(values)), dtype=bool)
                for words in code.encode(values)[1]:
                    present[np.where(words < MOST_WORDS, words, -1), np.arange(len(values))] = True
                yield from ((flags, True) for flags in present[:-1])


def _edges(numbers: Floats, n_bins: int) -> Floats:
    """Midway between neighbouring values: between all of them if they are few, and otherwise at quantiles."""
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    between = values[:-1] / 2 + values[1:] / 2
    if len(values) <= n_bins:
        return between
    places = np.searchsorted(counts.cumsum(), np.arange(1, n_bins) * counts.sum() / n_bins)
    return between[np.unique(places.clip(max=len(between) - 1))]
