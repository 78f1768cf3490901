"""Frozen types that several layers share."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]

DECILES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class Recipe:
    """How to train: a cache key, a link and a model file's settings in one."""

    levels: tuple[float, ...] = DECILES
    hidden_layer_sizes: tuple[int, ...] = (64, 64)
    n_members: int = 5
    max_epochs: int = 200
    learning_rate: float | Literal["auto", "lalr"] = "auto"
    crossing_weight: float = 1.0
    alpha: float | Literal["auto"] = 1.0
    seed: int = 0
    device: str = "auto"
    split_by: str | None = None
