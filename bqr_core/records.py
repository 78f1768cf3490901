"""Frozen types that several layers share."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]

DECILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
# The models that can be in use, each as a sentence names it.
MODELS = {"bqr": "BQR", "logistic": "logistic regression", "trees": "boosted trees", "mix": "the mix of BQR and trees"}


@dataclass(frozen=True)
class Recipe:
    """How to train: a cache key, a link and a model file's settings in one.

    ``model`` is one of ``MODELS``. All else but the seed concerns the network only, alone or in the mix.
    """

    levels: tuple[float, ...] = DECILES
    hidden_layer_sizes: tuple[int, ...] = (64, 32)
    n_members: int = 5
    max_epochs: int = 200
    learning_rate: float | Literal["auto", "lalr"] = "auto"
    crossing_weight: float = 1.0
    alpha: float | Literal["auto"] = 1.0
    seed: int = 0
    device: str = "auto"
    model: str = "bqr"


@dataclass(frozen=True, eq=False)
class Encoded:
    """Rows in compact form. The network's input is, in this order: the numbers, their ramps, and 0/1 cells.

    Ramp j rises from 0 to 1 as number ``ramp_source[j]`` goes from ``ramp_low[j]`` to ``ramp_high[j]``.
    ``hot`` lists the cells that are 1 in each row, padded with ``n_cells``.
    """

    numbers: Floats  # (rows, numbers)
    hot: Ints  # (rows, slots)
    ramp_source: Ints
    ramp_low: Floats
    ramp_high: Floats
    n_cells: int

    @classmethod
    def plain(cls, numbers: Floats) -> "Encoded":
        """Numbers (rows, inputs) that go to the network as they are."""
        nothing = np.empty(0, dtype=np.int64)
        hot = np.empty((len(numbers), 0), dtype=np.int32)
        return cls(np.asarray(numbers, dtype=np.float32), hot, nothing, np.empty(0), np.empty(0), 0)

    @property
    def width(self) -> int:
        return self.numbers.shape[1] + len(self.ramp_source) + self.n_cells

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Encoded":
        return replace(self, numbers=self.numbers[rows], hot=self.hot[rows])
