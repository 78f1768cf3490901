"""Pictures, as a few principal components of their pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from PIL import Image

from bqr_core.data.cell_text import Texts
from bqr_core.data.codes.code import Code, Drift
from bqr_core.data.columns import Column
from bqr_core.data.pictures.cells import as_cell, opened, pixels_of
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.components import Components, fresh_distances
from bqr_core.stats.thinning import at_random

MOST_SIDE, MOST_COMPONENTS = 32, 48
MOST_FITTED, AT_ONCE = 3000, 500  # pictures
# A picture is unfamiliar if it lies this many times as far out as all but a few of the training pictures.
ORDINARY_SHARE, MARGIN = 0.995, 1.1
INPUT_SIZE = 0.5
STORED = np.dtype("<f2")
_UNLIKE = "unlike the training pictures"
_BIN_EDGES = np.linspace(-2, 2, 31)


@dataclass(frozen=True)
class PictureCode(Code):
    """Pictures are squeezed to ``side`` pixels square. It keeps their average and their main ways to vary, as bytes.

    A gap counts as the average picture. ``reach`` is the most that a familiar one has of each of the four distances.
    """

    side: int
    mean: bytes
    axes: bytes
    spreads: tuple[float, ...]
    reach: tuple[float, ...]
    entry = "picture"
    movable = False
    n_cells = 0

    @classmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int) -> Self:
        distinct = values.dropna().drop_duplicates()
        cells = distinct.iloc[at_random(len(distinct), MOST_FITTED)].tolist() or [as_cell(Image.new("L", (1, 1)))]
        side = min(MOST_SIDE, int(np.median([max(opened(cell).size) for cell in cells[:: len(cells) // 50 + 1]])))
        vectors = _vectors(cells, side)
        found = Components.fit(vectors, MOST_COMPONENTS)
        reach = MARGIN * np.quantile(fresh_distances(vectors, MOST_COMPONENTS), ORDINARY_SHARE, axis=0)
        mean, axes = (part.astype(STORED).tobytes() for part in (found.mean, found.axes))
        return cls(column, side, mean, axes, tuple(found.spreads.tolist()), tuple(reach.tolist()))

    @cached_property
    def _components(self) -> Components:
        mean, axes = (np.frombuffer(part, STORED).astype(np.float64) for part in (self.mean, self.axes))
        return Components(mean, axes.reshape(-1, len(mean)), np.array(self.spreads))

    def _place(self, values: pd.Series) -> tuple[Floats, Floats]:
        rows, cells = pd.factorize(values)
        coordinates, distances = np.zeros((len(cells) + 1, self.n_numbers)), np.full((len(cells) + 1, 4), np.inf)
        for start in range(0, len(cells), AT_ONCE):
            some = slice(start, min(start + AT_ONCE, len(cells)))
            coordinates[some], distances[some] = self._components.place(_vectors(cells[some].tolist(), self.side))
        return coordinates[rows], distances[rows]

    @property
    def n_numbers(self) -> int:
        return len(self.spreads)

    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        """All components share one scale. Made equal, the faint ones would teach the model their noise."""
        spreads = np.array(self.spreads)
        return list((self._place(values)[0] * spreads * INPUT_SIZE / np.sqrt(np.mean(spreads**2))).T), []

    def bins(self, values: pd.Series, edges: Floats) -> Iterator[tuple[Ints | Bools, bool]]:
        yield from ((np.searchsorted(_BIN_EDGES, numbers), True) for numbers in self._place(values)[0].T)

    @cached_property
    def typical(self) -> str:
        """The average picture, which is nobody's."""
        pixels = (255 * self._components.mean).clip(0, 255).round().astype(np.uint8)
        return as_cell(Image.fromarray(pixels.reshape(self.side, self.side, 3)))

    def at(self, shares: Floats) -> pd.Series:
        return pd.Series([self.typical] * len(shares), dtype="str")

    def unfamiliar(self, values: pd.Series) -> Bools:
        return np.asarray((self._place(values)[1] > self.reach).any(axis=1))

    def why_unfamiliar(self, values: pd.Series) -> Texts | str:
        return _UNLIKE

    def unfamiliar_in_brief(self, values: pd.Series) -> str:
        return f"an image {_UNLIKE}"

    def drifts(self, values: pd.Series) -> list[Drift]:
        return [Drift(self.column.name, _UNLIKE, 1 - ORDINARY_SHARE, self.unfamiliar(values).mean(), len(values))]


def _vectors(cells: Sequence[str], side: int) -> Floats:
    return pixels_of(cells, side).reshape(len(cells), -1) / np.float32(255)
