"""Principal components of long vectors, and how far a vector lies from those that they were found in."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bqr_core.records import Floats

VECTORS_PER_COMPONENT = 4  # with fewer, a component would be little but one vector
_NEGLIGIBLE = 1e-3


@dataclass(frozen=True, eq=False)
class Components:
    """``axes`` (components, width) have length 1, and ``spreads`` are the standard deviations along them."""

    mean: Floats
    axes: Floats
    spreads: Floats

    @classmethod
    def fit(cls, vectors: Floats, most: int) -> Self:
        from sklearn.utils.extmath import randomized_svd

        mean, count = vectors.mean(axis=0), max(1, min(most, len(vectors) // VECTORS_PER_COMPONENT))
        _, sizes, axes = randomized_svd(vectors - mean, count, n_iter=3, random_state=0)
        spreads = sizes / np.sqrt(len(vectors))
        return cls(mean, axes, np.maximum(spreads, _NEGLIGIBLE * max(spreads[0], _NEGLIGIBLE)))

    def place(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Coordinates in standard deviations, and two distances (rows, 2): from the axes' span, and within it."""
        centred = vectors.astype(np.float64) - self.mean
        along = centred @ self.axes.T
        coordinates = along / self.spreads
        off = np.linalg.norm(centred - along @ self.axes, axis=1)
        return coordinates, np.column_stack([off, np.linalg.norm(coordinates, axis=1)])


def fresh_distances(vectors: Floats, most: int, folds: int = 4) -> Floats:
    """Each vector's distances from components found without it. Its own would fit it better than they fit a new one."""
    if len(vectors) < folds:
        return Components.fit(vectors, most).place(vectors)[1]
    left_out = [np.arange(len(vectors)) % folds == fold for fold in range(folds)]
    return np.vstack([Components.fit(vectors[~rows], most).place(vectors[rows])[1] for rows in left_out])
