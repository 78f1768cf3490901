"""Principal components of long vectors, and how far a vector lies from those that they were found in."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bqr_core.records import Floats

VECTORS_PER_COMPONENT = 4  # with fewer, a component would be little but one vector
_NEGLIGIBLE, _FLOOR = 1e-3, 0.2
_LONER = 0.5  # one vector's share of the variance along an axis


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
        """Coordinates in standard deviations, and four distances (rows, 4), which are all small for a usual vector.

        They are how far it lies off the axes and along them, how unlike the mean's its pattern is, and how flat.
        Each has a floor, since a vector may stray a little where the fitted ones happened never to.
        """
        vectors = vectors.astype(np.float64)
        along, floor = (vectors - self.mean) @ self.axes.T, _FLOOR * self.spreads[0]
        off = np.hypot(np.linalg.norm(vectors - self.mean - along @ self.axes, axis=1), 2 * floor)
        out = np.hypot(np.linalg.norm(along / np.hypot(self.spreads, floor), axis=1), 1)
        pattern, contrast = self.mean - self.mean.mean(), vectors.std(axis=1) + _NEGLIGIBLE
        likeness = vectors @ pattern / (len(pattern) * contrast * (pattern.std() + _NEGLIGIBLE))
        return along / self.spreads, np.column_stack([off, out, 1 + _FLOOR - likeness, contrast**-0.5])


def fresh_distances(vectors: Floats, most: int, folds: int = 4) -> Floats:
    """Each vector's distances from components found without it. Its own would fit it better than they fit a new one."""
    if len(vectors) < folds:
        return Components.fit(vectors, most).place(vectors)[1]
    left_out = [np.arange(len(vectors)) % folds == fold for fold in range(folds)]
    return np.vstack([Components.fit(vectors[~rows], most).place(vectors[rows])[1] for rows in left_out])


def without_loners(vectors: Floats, most: int) -> Components:
    """Components of which none is mostly one vector. An odd one would get an axis to itself, and be given away."""
    fewest = max(0.75 * len(vectors), VECTORS_PER_COMPONENT)
    while True:
        found = Components.fit(vectors, most)
        loners = (found.place(vectors)[0] ** 2 > _LONER * len(vectors)).any(axis=1)
        if not loners.any() or (~loners).sum() < fewest:
            return found
        vectors = vectors[~loners]
