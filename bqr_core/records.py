"""Frozen types that several layers share."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # reading a table needs no SciPy
    from scipy.sparse import csr_array

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]

DECILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# The models that can be in use, each as a sentence names it.
MODELS = {"bqr": "BQR", "logistic": "logistic regression", "trees": "boosted trees", "mix": "the mix of BQR and trees"}


@dataclass(frozen=True)
class Recipe:
    """How to train: a cache key, a link and a model file's settings in one.

    ``model`` is one of ``MODELS``. ``text`` is "words" and ``pictures`` "pixels", or else "pretrained" or an encoder's
    name. All else but the seed concerns the network only, alone or in the mix.
    """

    levels: tuple[float, ...] = DECILES
    hidden_layer_sizes: tuple[int, ...] = (32, 16)
    n_members: int = 8
    max_epochs: int = 200
    learning_rate: float | Literal["auto", "lalr"] = "auto"
    crossing_weight: float = 1.0
    alpha: float | Literal["auto"] = 1.0
    seed: int = 0
    device: str = "auto"
    model: str = "bqr"
    text: str = "words"
    pictures: str = "pixels"

    @property
    def reading(self) -> dict[str, Any]:
        """The settings that make cells into inputs, whatever the model."""
        return {"text": self.text, "pictures": self.pictures}


@dataclass(frozen=True, eq=False)
class Encoded:
    """Rows in compact form. The network's input is, in this order: the numbers, their ramps, and 0/1 cells.

    Ramp j rises from 0 to 1 as number ``ramp_source[j]`` goes from ``ramp_low[j]`` to ``ramp_high[j]``.
    ``hot`` lists the cells that are 1 in each row, padded with ``n_cells``. All of those make up its dense ``width``.
    Words, and the levels of large categories, are too many for that. They are ``sparse``, and may have any value.
    """

    numbers: Floats  # (rows, numbers)
    hot: Ints  # (rows, slots)
    ramp_source: Ints
    ramp_low: Floats
    ramp_high: Floats
    n_cells: int
    sparse: "csr_array | None" = None  # (rows, sparse cells), in float32

    @classmethod
    def plain(cls, numbers: Floats) -> "Encoded":
        """Numbers (rows, inputs) that go to the network as they are."""
        nothing = np.empty(0, dtype=np.int64)
        hot = np.empty((len(numbers), 0), dtype=np.int32)
        return cls(np.asarray(numbers, dtype=np.float32), hot, nothing, np.empty(0), np.empty(0), 0)

    @property
    def width(self) -> int:
        return self.numbers.shape[1] + len(self.ramp_source) + self.n_cells

    @property
    def n_sparse(self) -> int:
        return 0 if self.sparse is None else self.sparse.shape[1]

    @property
    def has_words(self) -> bool:
        """A category's cells are all 1, and those of words are weighted."""
        return self.sparse is not None and bool((self.sparse.data < 1).any())

    @property
    def values_per_row(self) -> int:
        """On average, without the ramps."""
        sparse = 0 if self.sparse is None else -(-self.sparse.nnz // max(len(self), 1))
        return self.numbers.shape[1] + self.hot.shape[1] + sparse

    def cells(self) -> "csr_array":
        """(rows, cells): the 0/1 cells, then the sparse ones."""
        from scipy.sparse import hstack

        hot = cells_in(self.hot, self.n_cells)
        return hot if self.sparse is None else hstack([hot, self.sparse], format="csr")

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Encoded":
        sparse = None if self.sparse is None else self.sparse[rows]
        return replace(self, numbers=self.numbers[rows], hot=self.hot[rows], sparse=sparse)


def cells_in(slots: Ints, n_cells: int) -> "csr_array":
    """(rows, cells), with 1 in each cell that ``slots`` (rows, slots) lists. Any other number there is padding."""
    from scipy.sparse import csr_array

    filled = (slots >= 0) & (slots < n_cells)
    starts = np.append(0, filled.sum(axis=1).cumsum()).astype(np.int32)
    ones = np.ones(starts[-1], dtype=np.float32)
    return csr_array((ones, slots[filled].astype(np.int32), starts), shape=(len(slots), n_cells))
