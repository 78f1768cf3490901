"""How one column becomes inputs of the network, and what is remembered of it. One class a kind of column.

A code is fitted on training rows and reads typed values (see ``convert``). It keeps summaries, never a row.
"""

import re
import zlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from bqr_core.data.columns import Column, level_key
from bqr_core.records import Floats, Ints

N_QUANTILES = 33
MOST_LEVELS = 128
HASH_BUCKETS, MOST_TOKENS, TOKENS_PER_ROW = 2**20, 4096, 64

_DAY = 86_400.0
CYCLES = {"day": _DAY, "week": 7 * _DAY, "year": 365.2425 * _DAY}
_TOKEN = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|\w+(?:['’]\w+)?|[!?]")


@dataclass(frozen=True)
class NumberCode:
    """A softly clipped z-score, with ramps between its ``edges``, and a cell for a gap if training had any.

    A date is its seconds since 1970, and also its place in each of ``cycles``.
    """

    column: Column
    quantiles: tuple[float, ...]  # evenly spaced from the lowest value to the highest
    centre: float
    spread: float
    edges: tuple[float, ...]
    whole: bool
    missing_share: float
    cycles: tuple[str, ...] = ()

    @classmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int) -> "NumberCode":
        numbers = as_numbers(values)
        known = numbers[~np.isnan(numbers)]
        missing_share = 1 - len(known) / len(numbers)
        known = np.sort(known) if len(known) else np.zeros(1)
        centre, spread = _centre_and_spread(known)
        edges = np.unique(_squashed(_ranked(known, n_ramps + 1), centre, spread))
        return cls(
            column,
            quantiles=tuple(_ranked(known, N_QUANTILES).tolist()),
            centre=centre,
            spread=spread,
            edges=tuple(edges.tolist()) if len(edges) > 2 else (),
            whole=bool((known == np.round(known)).all()),
            missing_share=missing_share,
            cycles=_cycles_seen(known) if column.kind == "date" else (),
        )

    @property
    def n_numbers(self) -> int:
        return 1 + 2 * len(self.cycles)

    @property
    def n_cells(self) -> int:
        return int(self.missing_share > 0)

    @property
    def low(self) -> float:
        return self.quantiles[0]

    @property
    def high(self) -> float:
        return self.quantiles[-1]

    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        numbers = as_numbers(values)
        missing = np.isnan(numbers)
        filled = np.where(missing, self.quantiles[len(self.quantiles) // 2], numbers)
        angles = [2 * np.pi * (filled / CYCLES[cycle] % 1) for cycle in self.cycles]
        waves = [wave(angle) * ~missing for angle in angles for wave in (np.sin, np.cos)]
        return [_squashed(filled, self.centre, self.spread), *waves], [np.where(missing, 0, -1)] * self.n_cells

    def at(self, shares: Floats) -> pd.Series:
        """The column's values at these shares of its training rows, in its own type."""
        picked = np.take(self.quantiles, np.round(shares * (len(self.quantiles) - 1)).astype(int))
        return self.as_values(picked)

    def as_values(self, numbers: Floats) -> pd.Series:
        """The inverse of ``as_numbers``."""
        return pd.Series(np.round(numbers * 1e6).astype("datetime64[us]") if self.column.kind == "date" else numbers)

    @property
    def typical(self) -> object:
        return self.at(np.array([0.5]))[0]


@dataclass(frozen=True)
class LevelCode:
    """A cell for each of the first ``n_common`` levels, one for the rest together, and one for a gap.

    ``levels`` holds all that training saw, commonest first. An unseen level counts as one of the rest.
    """

    column: Column
    levels: tuple[str, ...]
    shares: tuple[float, ...]
    n_common: int
    missing_share: float
    n_numbers = 0
    edges = ()

    @classmethod
    def fit(cls, column: Column, values: pd.Series) -> "LevelCode":
        counts = sorted((-count, str(level)) for level, count in values.value_counts().items() if count)
        n_common = min(sum(count < -1 for count, _ in counts), MOST_LEVELS)
        shares = tuple(-count / len(values) for count, _ in counts)
        return cls(column, tuple(level for _, level in counts), shares, n_common, float(values.isna().mean()))

    @property
    def n_cells(self) -> int:
        return self.n_common + (len(self.levels) > self.n_common) + (self.missing_share > 0)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each level's place in ``levels``, under its ``level_key``."""
        return {level_key(level): position for position, level in enumerate(self.levels)}

    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        rest = self.n_common if len(self.levels) > self.n_common else -1
        places = [self.positions.get(level_key(level), self.n_common) for level in values.cat.categories]
        cells = [place if place < self.n_common else rest for place in places]
        gap = self.n_cells - 1 if self.missing_share > 0 else -1
        return [], [np.array([*cells, gap])[values.cat.codes.to_numpy()]]

    def at(self, shares: Floats) -> pd.Series:
        places = np.searchsorted(np.cumsum(self.shares), shares)
        return pd.Series(np.array([*self.levels, None], dtype=object)[places], dtype="str").astype("category")

    @property
    def typical(self) -> str | None:
        return self.levels[0] if self.levels else None


@dataclass(frozen=True)
class TextCode:
    """A cell for each of the commonest hashed words. Only hashes are kept, so the typical text is the empty one."""

    column: Column
    buckets: tuple[int, ...]
    n_numbers = 0
    edges = ()
    typical = ""

    @classmethod
    def fit(cls, column: Column, values: pd.Series) -> "TextCode":
        sample = values.dropna().iloc[:: len(values) // 50_000 + 1]
        counts = Counter(bucket for text in sample for bucket in hashed_words(text))
        return cls(column, tuple(bucket for bucket, count in counts.most_common(MOST_TOKENS) if count > 1))

    @property
    def n_cells(self) -> int:
        return len(self.buckets)

    @cached_property
    def _cell_of(self) -> dict[int, int]:
        return {bucket: cell for cell, bucket in enumerate(self.buckets)}

    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        rows, texts = pd.factorize(values)
        cells = np.full((len(texts) + 1, TOKENS_PER_ROW), -1, dtype=np.int16)
        for index, text in enumerate(texts):
            found = [self._cell_of[bucket] for bucket in hashed_words(text) if bucket in self._cell_of]
            cells[index, : len(found)] = found[:TOKENS_PER_ROW]
        return [], [slot[rows] for slot in cells.T if slot.max() >= 0]

    def at(self, shares: Floats) -> pd.Series:
        return pd.Series([self.typical] * len(shares), dtype="str")


Code = NumberCode | LevelCode | TextCode
CODE_OF_KIND: dict[str, type[Code]] = {
    "numeric": NumberCode, "date": NumberCode, "categorical": LevelCode, "text": TextCode,
}  # fmt: skip


def as_numbers(values: pd.Series) -> Floats:
    """Typed numbers as they are, and dates as seconds since 1970. A gap is NaN."""
    if values.dtype.kind == "M":
        return (values.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return values.to_numpy(dtype=np.float64)


def hashed_words(text: str) -> list[int]:
    """The bucket of each distinct word. CRC-32 is the same in every process, which Python's ``hash`` is not."""
    words = dict.fromkeys(_TOKEN.findall(text.casefold()))
    return [zlib.crc32(word.encode(errors="replace")) % HASH_BUCKETS for word in words]


def _ranked(ordered: Floats, count: int) -> Floats:
    return ordered[np.linspace(0, len(ordered) - 1, count).round().astype(int)]


def _centre_and_spread(ordered: Floats) -> tuple[float, float]:
    """The mean and sd, with the outer hundredths pulled in so that one wild cell cannot flatten the rest."""
    outer = -(-len(ordered) // 100) if len(ordered) > 10 else 0
    low, high = ordered[outer], ordered[-1 - outer]
    tamed = np.clip(ordered, low, high) if low < high else ordered
    size = np.abs(tamed).max() or 1.0  # squares of extreme magnitudes would overflow
    return float((tamed / size).mean() * size), float((tamed / size).std() * size or size)


def _squashed(numbers: Floats, centre: float, spread: float) -> Floats:
    with np.errstate(over="ignore"):
        z = np.clip((numbers - centre) / spread, -1e6, 1e6)
    return (z / np.sqrt(1 + (z / 3) ** 2)).astype(np.float32)


def _cycles_seen(ordered_seconds: Floats) -> tuple[str, ...]:
    """The cycles that the dates go round often enough to learn from, and in which they differ."""
    span = ordered_seconds[-1] - ordered_seconds[0]
    return tuple(name for name, period in CYCLES.items() if span > 1.5 * period and np.ptp(ordered_seconds % period))


def ramps_of(code: Code) -> list[tuple[float, float]]:
    return list(pairwise(code.edges))
