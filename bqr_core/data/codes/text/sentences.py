"""Text as the main components of a frozen pretrained encoder's vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts
from bqr_core.data.codes.text.code import UNLIKE, WatchfulCode, fitted_words, watch
from bqr_core.data.columns import Column
from bqr_core.pretrained import Pretrained, digest_of, encode, find, vectors_of
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.components import Components
from bqr_core.stats.thinning import at_random
from bqr_core.work import Work

MOST_COMPONENTS, MOST_FITTED, AT_ONCE = 64, 10_000, 10_000
LONGEST_READ = 20_000  # characters; more would hold up a turn for many seconds
INPUT_SIZE = 0.25
STORED = np.dtype("<f2")
_TOO_LONG = f"longer than the {LONGEST_READ:,} characters that the encoder reads"
_BIN_EDGES = INPUT_SIZE * np.linspace(-3, 3, 31)


@dataclass(frozen=True)
class SentenceCode(WatchfulCode):
    """``encoder`` is a name, and ``digest`` that of its files. A gap counts as the average text.

    A language that training lacked is unfamiliar even if the encoder reads it, since nothing was checked on it.
    """

    encoder: str
    digest: str
    mean: bytes
    axes: bytes
    scale: float
    n_cells = 0

    @classmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int, encoder: str = "pretrained") -> Self:
        """All components share one scale. Made equal, the faint ones would teach the model their noise."""
        pretrained, texts = find("text", encoder), texts_to_read(values) or [""]
        vectors = vectors_of(pretrained, [texts[place] for place in at_random(len(texts), MOST_FITTED)])
        found = Components.fit(vectors, min(MOST_COMPONENTS, vectors.shape[1]))
        mean, axes = (part.astype(STORED).tobytes() for part in (found.mean, found.axes))
        return cls(
            column, **watch(values, fitted_words(values)), encoder=pretrained.name, digest=digest_of(pretrained),
            mean=mean, axes=axes, scale=float(INPUT_SIZE / np.sqrt(np.mean(found.spreads**2))),
        )  # fmt: skip

    @property
    def pretrained(self) -> Pretrained:
        return find("text", self.encoder, self.digest)

    @property
    def n_numbers(self) -> int:
        return len(self.axes) // len(self.mean)

    @cached_property
    def _projection(self) -> tuple[Floats, Floats]:
        mean, axes = (np.frombuffer(part, STORED).astype(np.float64) for part in (self.mean, self.axes))
        return mean, self.scale * axes.reshape(-1, len(mean)).T

    def prepare(self, values: pd.Series, device: str) -> Work[object]:
        return encode(self.pretrained, texts_to_read(values), device)

    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        (rows, texts), (mean, axes) = pd.factorize(values.str[:LONGEST_READ]), self._projection
        numbers = np.zeros((len(texts) + 1, self.n_numbers), dtype=np.float32)
        for start in range(0, len(texts), AT_ONCE):
            some = texts[start : start + AT_ONCE].tolist()
            numbers[start : start + len(some)] = (vectors_of(self.pretrained, some) - mean) @ axes
        return list(numbers[rows].T), []

    def bins(self, values: pd.Series, edges: Floats) -> Iterator[tuple[Ints | Bools, bool]]:
        yield from ((np.searchsorted(_BIN_EDGES, numbers), True) for numbers in self.encode(values)[0])

    def unfamiliar(self, values: pd.Series) -> Bools:
        return super().unfamiliar(values) | _too_long(values)

    def why_unfamiliar(self, values: pd.Series) -> Texts | str:
        return np.where(_too_long(values), _TOO_LONG, UNLIKE).astype(object)

    def unfamiliar_in_brief(self, values: pd.Series) -> str:
        return f"a text {' or '.join(sorted(set(self.why_unfamiliar(values))))}"


def texts_to_read(values: pd.Series) -> list[str]:
    return values.dropna().str[:LONGEST_READ].drop_duplicates().tolist()


def _too_long(values: pd.Series) -> Bools:
    return (values.str.len() > LONGEST_READ).to_numpy(bool)
