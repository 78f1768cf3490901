"""A table's columns as bin numbers for trees. Columns are read as the network's encoder reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.columns import Column
from bqr_core.data.encoding import Encoder
from bqr_core.models.boosting.trees import Bins
from bqr_core.records import Bools, Floats, Ints

ROWS_PER_BIN, FEWEST_BINS, MOST_BINS = 30, 32, 255


@dataclass(frozen=True, eq=False)
class Binner:
    """Numbers and dates fall into quantile bins, a category is its own bin, and gaps and common words are flags."""

    encoder: Encoder
    edges: dict[str, Floats]

    @classmethod
    def fit(cls, frame: pd.DataFrame, columns: Sequence[Column], **reading: str) -> "Binner":
        encoder = Encoder.fit(frame, columns, **reading)
        typed, n_bins = encoder.typed(frame), min(max(len(frame) // ROWS_PER_BIN, FEWEST_BINS), MOST_BINS)
        return cls(
            encoder, {code.column.name: code.bin_edges(typed[code.column.name], n_bins) for code in encoder.codes}
        )

    def bins(self, frame: pd.DataFrame) -> Bins:
        """For raw or typed rows. With no usable column there is one empty one, so that a tree still has its root."""
        found = list(self._columns(self.encoder.typed(frame))) or [(np.zeros(len(frame), dtype=bool), True)]
        return Bins(np.array([codes for codes, _ in found], dtype=np.uint8), np.array([order for _, order in found]))

    def _columns(self, typed: pd.DataFrame) -> Iterator[tuple[Ints | Bools, bool]]:
        for code in self.encoder.codes:
            yield from code.bins(typed[code.column.name], self.edges[code.column.name])
