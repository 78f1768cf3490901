"""Inputs in an order that follows from their values, so that neither the order nor the names of columns sway a fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bqr_core.nn.network import Weights
from bqr_core.records import Encoded, Ints


@dataclass(frozen=True, eq=False)
class Ordering:
    """The rows with their inputs reordered. For each input there, the other fields give its original place."""

    encoded: Encoded
    numbers: Ints
    ramps: Ints
    cells: Ints
    sparse: Ints

    @classmethod
    def of(cls, encoded: Encoded) -> Self:
        """Inputs are sorted by a sum over the rows with random factors, which only equal inputs share."""
        factors = np.random.default_rng(0).random(len(encoded))
        numbers = np.argsort([factors @ values for values in encoded.numbers.T])
        source = np.argsort(numbers)[encoded.ramp_source]
        ramps = np.lexsort((encoded.ramp_low, source))
        sums = sum((np.bincount(slot, factors, encoded.n_cells + 1) for slot in encoded.hot.T), np.zeros(1))
        cells = np.argsort(np.broadcast_to(sums, encoded.n_cells + 1)[:-1])
        hot = np.append(np.argsort(cells), encoded.n_cells).astype(np.int32)[encoded.hot]
        sparse, rows = np.empty(0, dtype=np.int64), encoded.sparse
        if rows is not None:
            sparse = np.argsort(factors @ rows)
            rows = rows[:, sparse].sorted_indices()
        edges = encoded.ramp_low[ramps], encoded.ramp_high[ramps]
        ordered = Encoded(encoded.numbers.take(numbers, axis=1), hot, source[ramps], *edges, encoded.n_cells, rows)
        return cls(ordered, numbers, ramps, cells, sparse)

    def apply(self, weights: Weights) -> Weights:
        """Weights for the original inputs, as weights for the reordered ones."""
        return _reordered(weights, _joined(self.numbers, self.ramps, self.cells), self.sparse)

    def undo(self, weights: Weights) -> Weights:
        dense = _joined(self.numbers, self.ramps, self.cells)
        return _reordered(weights, np.argsort(dense), np.argsort(self.sparse))

    @property
    def without_ramps(self) -> Ints:
        """The original places of the numbers and of all the cells."""
        return _joined(self.numbers, self.cells, self.sparse)


def _joined(*orders: Ints) -> Ints:
    return np.concatenate([order + sum(map(len, orders[:place])) for place, order in enumerate(orders)])


def _reordered(weights: Weights, dense: Ints, sparse: Ints) -> Weights:
    embedding = {"embedding": weights["embedding"].take(sparse, axis=1)} if len(sparse) else {}
    return weights | {"weight_0": weights["weight_0"].take(dense, axis=2)} | embedding
