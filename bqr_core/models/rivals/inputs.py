"""What the rivals learn from: the network's inputs without its ramps, dealt into folds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from bqr_core.data.encoding import Encoder
from bqr_core.models.variants import FEWEST_FOLDS, deal_folds
from bqr_core.records import Bools, Encoded, Floats, Ints
from bqr_core.stats.links import log_loss
from bqr_core.stats.weights import relative

# One fit reads at most this many values. Past that it takes a sample of the rows, which bounds its time and memory.
MOST_VALUES = 2**23


def plain_inputs(encoded: Encoded) -> "scipy.sparse.csr_array":
    """(rows, inputs): the numbers, then the cells."""
    return scipy.sparse.hstack([scipy.sparse.csr_array(encoded.numbers), encoded.cells()], format="csr")


def plain_owners(encoder: Encoder) -> Ints:
    """For each of those inputs, the position of the column that it comes from."""
    n_numbers, n_ramps = sum(code.n_numbers for code in encoder.codes), sum(len(code.ramps) for code in encoder.codes)
    return np.delete(encoder.owners, slice(n_numbers, n_numbers + n_ramps))


@dataclass(frozen=True, eq=False)
class Folds:
    """Labelled rows dealt into folds. ``weights`` have a mean of 1, so that a penalty means the same with them."""

    labels: Bools
    weights: Floats
    places: Ints
    seed: int

    @classmethod
    def deal(cls, labels: Bools, weights: Floats | None, seed: int) -> "Folds":
        weights, places = relative(weights), deal_folds(labels, min(FEWEST_FOLDS, len(labels)), seed)
        return cls(labels, np.ones(len(labels)) if weights is None else weights, places, seed)

    def __len__(self) -> int:
        return int(self.places.max()) + 1

    def __iter__(self) -> Iterator[tuple[Ints, Ints]]:
        """The rows to learn from, and the rows left out."""
        for fold in range(len(self)):
            yield np.flatnonzero(self.places != fold), np.flatnonzero(self.places == fold)

    def sample(self, rows: Ints, most: int) -> Ints:
        """The rows, or about ``most`` of them, with each class in its proportion."""
        if len(rows) <= most:
            return rows
        shuffled = np.random.default_rng([self.seed, int(rows.sum())]).permutation(rows)
        classes = (shuffled[self.labels[shuffled] == label] for label in (False, True))
        return np.sort(np.concatenate([own[: -(-len(own) * most // len(rows))] for own in classes]))

    def has_both_classes(self, rows: Ints) -> bool:
        return 0 < self.labels[rows].sum() < len(rows)

    def base_log_odds(self, rows: Ints) -> float:
        """With half a row added to each class, so that it is always finite."""
        no, yes = np.bincount(self.labels[rows], self.weights[rows], minlength=2) + 0.5
        return float(np.log(yes / no))

    def loss(self, log_odds: Floats) -> float:
        return float(np.average(log_loss(log_odds, self.labels), weights=self.weights))
