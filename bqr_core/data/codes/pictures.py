"""Pictures, as a few principal components: of their pixels, or of a frozen pretrained encoder's vectors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
from PIL import Image

from bqr_core.data.cell_text import Texts
from bqr_core.data.codes.code import Code, Drift
from bqr_core.data.columns import Column
from bqr_core.data.pictures.cells import Squares, as_cell, pixels_of, usual_side
from bqr_core.pretrained import Pretrained, digest_of, encode, find, vectors_of
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.components import Components, fresh_distances, without_loners
from bqr_core.stats.thinning import at_random
from bqr_core.work import Work

MOST_SIDE, MOST_COMPONENTS = 32, 48
MOST_FITTED, AT_ONCE = 3000, 500  # pictures
# A picture is unfamiliar if it lies this many times as far out as all but a few of the training pictures.
ORDINARY_SHARE, MARGIN = 0.995, 1.1
INPUT_SIZE = 0.5
STORED = np.dtype("<f2")
TOO_FEW_PIXELS = (
    f"The pictures are read as {MOST_SIDE} by {MOST_SIDE} pixels, which suits only aligned ones, such as scans. "
    "For photographs, choose the pretrained encoder on Data, or add --pictures pretrained."
)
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
        return cls(column, *_of_pixels(_fitted_cells(values)))

    @cached_property
    def _pixels(self) -> Components:
        return _unpacked(self.mean, self.axes, self.spreads)

    def _by_pixels(self, values: pd.Series) -> tuple[Floats, Floats]:
        return _place(values, self._pixels, partial(_shades, side=self.side))

    def _coordinates(self, values: pd.Series) -> tuple[Floats, Floats]:
        """What a model learns from, in standard deviations, and those."""
        return self._by_pixels(values)[0], self._pixels.spreads

    @property
    def n_numbers(self) -> int:
        return len(self.spreads)

    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        """All components share one scale. Made equal, the faint ones would teach the model their noise."""
        coordinates, spreads = self._coordinates(values)
        return list((coordinates * spreads * INPUT_SIZE / np.sqrt(np.mean(spreads**2))).T), []

    def bins(self, values: pd.Series, edges: Floats) -> Iterator[tuple[Ints | Bools, bool]]:
        yield from ((np.searchsorted(_BIN_EDGES, numbers), True) for numbers in self._coordinates(values)[0].T)

    @cached_property
    def average(self) -> str:
        """The average picture, which is nobody's."""
        pixels = (255 * self._pixels.mean).clip(0, 255).round().astype(np.uint8)
        return as_cell(Image.fromarray(pixels.reshape(self.side, self.side, 3)))

    @property
    def typical(self) -> str | None:
        return self.average

    def at(self, shares: Floats) -> pd.Series:
        return pd.Series([self.typical] * len(shares), dtype="str")

    def unfamiliar(self, values: pd.Series) -> Bools:
        return np.asarray((self._by_pixels(values)[1] > self.reach).any(axis=1))

    def why_unfamiliar(self, values: pd.Series) -> Texts | str:
        return _UNLIKE

    def unfamiliar_in_brief(self, values: pd.Series) -> str:
        return f"an image {_UNLIKE}"

    def drifts(self, values: pd.Series) -> list[Drift]:
        return [Drift(self.column.name, _UNLIKE, 1 - ORDINARY_SHARE, self.unfamiliar(values).mean(), len(values))]


@dataclass(frozen=True)
class PhotographCode(PictureCode):
    """``encoder`` is a name, and ``digest`` that of its files. A gap counts as the average vector.

    A picture is unfamiliar by its pixels, or if its vector lies more than ``farthest`` off the axes. Vectors all have
    length 1, so that limit takes no margin.
    """

    encoder: str
    digest: str
    vector_mean: bytes
    vector_axes: bytes
    vector_spreads: tuple[float, ...]
    farthest: float

    @classmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int, encoder: str = "pretrained") -> Self:
        pretrained, cells = find("pictures", encoder), _fitted_cells(values)
        vectors = vectors_of(pretrained, Squares(cells))
        farthest = float(np.quantile(fresh_distances(vectors, MOST_COMPONENTS)[:, 0], ORDINARY_SHARE))
        return cls(column, *_of_pixels(cells), pretrained.name, digest_of(pretrained), *_packed(vectors), farthest)

    @property
    def pretrained(self) -> Pretrained:
        return find("pictures", self.encoder, self.digest)

    def prepare(self, values: pd.Series, device: str) -> Work[object]:
        return encode(self.pretrained, pictures_to_read(values), device)

    @cached_property
    def _vectors(self) -> Components:
        return _unpacked(self.vector_mean, self.vector_axes, self.vector_spreads)

    def _by_vectors(self, values: pd.Series) -> tuple[Floats, Floats]:
        return _place(values, self._vectors, lambda cells: vectors_of(self.pretrained, Squares(cells)))

    def _coordinates(self, values: pd.Series) -> tuple[Floats, Floats]:
        return self._by_vectors(values)[0], self._vectors.spreads

    @property
    def n_numbers(self) -> int:
        return len(self.vector_spreads)

    @property
    def typical(self) -> None:
        """To the encoder, the average picture is a blur like no other."""
        return None

    def unfamiliar(self, values: pd.Series) -> Bools:
        return super().unfamiliar(values) | (self._by_vectors(values)[1][:, 0] > self.farthest)


def pictures_to_read(values: pd.Series) -> Squares:
    return Squares(values.dropna().drop_duplicates().tolist())


def _fitted_cells(values: pd.Series) -> list[str]:
    distinct = values.dropna().drop_duplicates()
    return distinct.iloc[at_random(len(distinct), MOST_FITTED)].tolist() or [as_cell(Image.new("L", (1, 1)))]


def _of_pixels(cells: Sequence[str]) -> tuple[int, bytes, bytes, tuple[float, ...], tuple[float, ...]]:
    shades = _shades(cells, side := min(MOST_SIDE, usual_side(cells)))
    reach = MARGIN * np.quantile(fresh_distances(shades, MOST_COMPONENTS), ORDINARY_SHARE, axis=0)
    return side, *_packed(shades), tuple(reach.tolist())


def _packed(vectors: Floats) -> tuple[bytes, bytes, tuple[float, ...]]:
    found = without_loners(vectors, MOST_COMPONENTS)
    return found.mean.astype(STORED).tobytes(), found.axes.astype(STORED).tobytes(), tuple(found.spreads.tolist())


def _unpacked(mean: bytes, axes: bytes, spreads: tuple[float, ...]) -> Components:
    centre, directions = (np.frombuffer(part, STORED).astype(np.float64) for part in (mean, axes))
    return Components(centre, directions.reshape(-1, len(centre)), np.array(spreads))


def _place(values: pd.Series, found: Components, vectors: Callable[[list[str]], Floats]) -> tuple[Floats, Floats]:
    """As ``Components.place``, a few pictures at a time. A gap lies at the mean, and infinitely far out."""
    rows, cells = pd.factorize(values)
    coordinates, distances = np.zeros((len(cells) + 1, len(found.axes))), np.full((len(cells) + 1, 4), np.inf)
    for start in range(0, len(cells), AT_ONCE):
        some = slice(start, min(start + AT_ONCE, len(cells)))
        coordinates[some], distances[some] = found.place(vectors(cells[some].tolist()))
    return coordinates[rows], distances[rows]


def _shades(cells: Sequence[str], side: int) -> Floats:
    return pixels_of(cells, side).reshape(len(cells), -1) / np.float32(255)
