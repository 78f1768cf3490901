"""Categories."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bqr_core.data.codes.code import Code, Drift
from bqr_core.data.columns import Column, convert
from bqr_core.data.columns.levels import key_with_dots, level_key
from bqr_core.records import Bools, Floats, Ints
from bqr_core.words import listed, quoted

MOST_LEVELS = 2**16
MOST_LEVELS_IN_TREES = 128


@dataclass(frozen=True)
class LevelCode(Code):
    """A cell for each of the first ``n_common`` levels, one for the rest together, and one for a gap.

    ``levels`` holds all that training saw, commonest first. An unseen level counts as one of the rest.
    """

    levels: tuple[str, ...]
    shares: tuple[float, ...]
    n_common: int
    missing_share: float
    entry = "choice"

    @classmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int) -> Self:
        counts = sorted((-count, str(level)) for level, count in values.value_counts().items() if count)
        n_common = min(sum(count < -1 for count, _ in counts), MOST_LEVELS)
        shares = tuple(-count / len(values) for count, _ in counts)
        return cls(column, tuple(level for _, level in counts), shares, n_common, float(values.isna().mean()))

    @property
    def n_cells(self) -> int:
        return self.n_common + (len(self.levels) > self.n_common) + (self.missing_share > 0)

    @property
    def pooled(self) -> tuple[int, float]:
        return len(self.levels) - self.n_common, sum(self.shares[self.n_common :])

    @cached_property
    def _key_of(self) -> Callable[[str], str]:
        """A model from a file may have learnt "Aydın" and "AYDIN" apart, and has to keep them so."""
        return level_key if len(set(map(level_key, self.levels))) == len(self.levels) else key_with_dots

    @cached_property
    def _places(self) -> dict[str, int]:
        return {self._key_of(level): place for place, level in enumerate(self.levels)}

    @cached_property
    def _as_spelt(self) -> dict[str, int]:
        """Most cells are spelt as in training, and a key takes ten times as long as looking one up."""
        return {level: self._places[self._key_of(level)] for level in self.levels}

    def place(self, level: str) -> int:
        """Where any spelling of a level stands in ``levels``. An unseen one comes after them all."""
        place = self._as_spelt.get(level)
        return self._places.get(self._key_of(level), len(self.levels)) if place is None else place

    def knows(self, level: str) -> bool:
        return self.place(level) < len(self.levels)

    def read(self, cells: pd.Series) -> pd.Series:
        return convert(cells, self.column, self._key_of)

    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        rest = self.n_common if len(self.levels) > self.n_common else -1
        places = map(self.place, values.array.categories.tolist())
        cells = [place if place < self.n_common else rest for place in places]
        gap = self.n_cells - 1 if self.missing_share > 0 else -1
        return [], [np.array([*cells, gap])[values.array.codes]]

    def bins(self, values: pd.Series, edges: Floats) -> Iterator[tuple[Ints | Bools, bool]]:
        cells = self.encode(values)[1][0]
        if self.n_common > MOST_LEVELS_IN_TREES:
            cells = np.minimum(cells, MOST_LEVELS_IN_TREES) + values.isna().to_numpy() * (self.missing_share > 0)
        yield cells + 1, False

    def at(self, shares: Floats) -> pd.Series:
        places = np.searchsorted(np.cumsum(self.shares), shares)
        return pd.Series(np.array([*self.levels, None], dtype=object)[places], dtype="str").astype("category")

    @property
    def typical(self) -> str | None:
        return self.levels[0] if self.levels else None

    @property
    def choices(self) -> tuple[str, ...]:
        return self.levels

    def unfamiliar(self, values: pd.Series) -> Bools:
        unseen = [not self.knows(level) for level in values.array.categories.tolist()]
        return np.array([*unseen, self.missing_share == 0])[values.array.codes]

    def why_unfamiliar(self, values: pd.Series) -> str:
        return "a level not seen in training"

    def unfamiliar_in_brief(self, values: pd.Series) -> str:
        return f"a level not seen in training ({listed(values.unique(), most=4)})"

    def drifts(self, values: pd.Series) -> list[Drift]:
        """Gaps, and the level that moved most. As many small moves add up, all the unseen levels count as one."""
        name, counts = self.column.name, values.value_counts(sort=False)
        places = list(map(self.place, counts.index))
        now = np.bincount(np.array(places, dtype=int), counts.to_numpy(), len(self.levels) + 1) / len(values)
        # Levels seen only once in training foretell how often new ones will come (Good and Turing).
        rarest = min(self.shares, default=0) if self.n_common < len(self.levels) else 0
        before = np.array([*self.shares, min(now[-1], rarest * self.shares.count(rarest))])
        place = int(np.abs(now - before).argmax())
        holds = quoted(self.levels[place]) if place < len(self.levels) else "an unseen level"
        return [
            Drift(name, "missing", self.missing_share, float(values.isna().mean()), len(values)),
            Drift(name, holds, float(before[place]), float(now[place]), len(values)),
        ]
