"""What every kind of column can answer. The defaults suit a kind whose values have no order."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd
import scipy

from bqr_core.data.cell_text import Texts
from bqr_core.data.columns import Column, convert, level_key
from bqr_core.pretrained import Pretrained
from bqr_core.records import Bools, Floats, Ints, cells_in
from bqr_core.work import Work

LEVEL_DISTANCE = 0.5  # another category counts as a move over half a number's usual range

Entry = Literal["choice", "text", "number", "date", "date and time", "picture"]


@dataclass(frozen=True)
class Drift:
    """The share of rows that ``holds`` describes, in training and now."""

    column: str
    holds: str
    before: float
    now: float
    rows: int

    @property
    def size(self) -> float:
        return abs(self.now - self.before)


@dataclass(frozen=True)
class Code(ABC):
    """Fitted on training rows, it reads typed values (see ``read``). It keeps summaries, never a row."""

    column: Column
    sparse: bool = field(default=False, kw_only=True)  # whether it gives only cells, through ``encode_sparse``

    @classmethod
    @abstractmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int) -> Self: ...

    def read(self, cells: pd.Series) -> pd.Series:
        """Raw or typed cells as typed values, taken to be written as in training. For others, see ``match_rows``."""
        return convert(cells, self.column)

    # As a model's inputs

    @abstractmethod
    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        """``n_numbers`` arrays of numbers, and arrays that say which of its ``n_cells`` are on (-1 for none)."""

    def encode_sparse(self, values: pd.Series) -> "scipy.sparse.csr_array":
        """(rows, ``n_cells``), in float32. A row may have any number of cells, each with its own weight."""
        slots = self.encode(values)[1]
        return cells_in(np.array(slots, dtype=np.int32).reshape(len(slots), len(values)).T, self.n_cells)

    @property
    @abstractmethod
    def n_cells(self) -> int: ...

    @property
    def n_numbers(self) -> int:
        return 0

    @property
    def ramps(self) -> list[tuple[float, float]]:
        """Where each ramp on its first number starts and ends."""
        return []

    @property
    def pretrained(self) -> Pretrained | None:
        """The frozen encoder that it reads its values with."""
        return None

    def prepare(self, values: pd.Series, device: str) -> Work[object]:
        """The slow part of encoding, in turns. For as long as the result is kept, these values encode quickly."""
        yield from ()
        return None

    @property
    def pooled(self) -> tuple[int, float]:
        """How many of its values share one input, and their share of the training rows."""
        return 0, 0.0

    def bin_edges(self, values: pd.Series, n_bins: int) -> Floats:
        """What ``bins`` needs to know of the training values."""
        return np.empty(0)

    @abstractmethod
    def bins(self, values: pd.Series, edges: Floats) -> Iterator[tuple[Ints | Bools, bool]]:
        """Columns of bin numbers for trees, each with whether its bins are in order."""

    # As values to show and to try

    @property
    @abstractmethod
    def entry(self) -> Entry:
        """How a person enters a value."""

    @property
    @abstractmethod
    def typical(self) -> object: ...

    @abstractmethod
    def at(self, shares: Floats) -> pd.Series:
        """The column's values at these shares of its training rows, in its own type."""

    @property
    def choices(self) -> tuple[str, ...]:
        """The values that can be listed, commonest first."""
        return ()

    @property
    def movable(self) -> bool:
        """Whether its values can be listed or spanned."""
        return True

    @property
    def continuous(self) -> bool:
        """Whether it has enough values in order to draw a curve."""
        return False

    @property
    def usual_step(self) -> float:
        """A round amount to add."""
        return 1.0

    @property
    def seen_in_training(self) -> str:
        """A sentence on its range, if it has one."""
        return ""

    def span(self, own: list[object], points: int, most_listed: int) -> pd.Series:
        """Values that span the column and take in ``own``: up to ``most_listed`` of a few, or a grid of ``points``."""
        return pd.Series(list(dict.fromkeys([*(self.choices[:most_listed] or [self.typical]), *own])), dtype="str")

    def observed(self, training: pd.Series | None, points: int, most_listed: int) -> pd.Series:
        """Values that the column really took. Without the ``training`` values, what is remembered of them serves."""
        return pd.Series(self.choices[:most_listed], dtype="str")

    def distances(self, own: pd.Series, others: pd.Series) -> Floats:
        """How far each of ``others`` is from the one value in ``own``, in usual ranges."""
        key = None if own.isna().iloc[0] else level_key(own.iloc[0])
        return np.array([LEVEL_DISTANCE * (level_key(level) != key) for level in others])

    # Beside the training rows

    def rank(self, values: pd.Series) -> Texts | str:
        """Words such as " (high)", to follow each value in a reason."""
        return ""

    def unfamiliar(self, values: pd.Series) -> Bools:
        """Which cells are unlike any in training."""
        return np.zeros(len(values), dtype=bool)

    def why_unfamiliar(self, values: pd.Series) -> Texts | str:
        """For each of these unfamiliar values, a phrase that says what makes it so."""
        return ""

    def unfamiliar_in_brief(self, values: pd.Series) -> str:
        """The same for all of them together, to follow "the column has"."""
        return ""

    def share_known(self, text: str) -> float:
        """The share of this text's words that the column learnt as words."""
        return 0.0

    def drifts(self, values: pd.Series) -> list[Drift]:
        """Shares of these rows that can be set beside the same shares of training."""
        return []
