"""Free text. Of it only hashes are known, so it is never unfamiliar and never drifts."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bqr_core.data.codes.code import Code
from bqr_core.data.columns import Column
from bqr_core.records import Bools, Floats, Ints

HASH_BUCKETS, MOST_TOKENS, TOKENS_PER_ROW = 2**20, 4096, 64
MOST_WORDS_IN_TREES = 256

_TOKEN = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|\w+(?:['’]\w+)?|[!?]")


@dataclass(frozen=True)
class TextCode(Code):
    """A cell for each of the commonest hashed words. Only hashes are kept, so the typical text is the empty one."""

    buckets: tuple[int, ...]
    entry = "text"
    movable = False
    typical = ""

    @classmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int) -> Self:
        sample = values.dropna().iloc[:: len(values) // 50_000 + 1]
        counts = Counter(bucket for text in sample for bucket in hashed_words(text))
        return cls(column, tuple(bucket for bucket, count in counts.most_common(MOST_TOKENS) if count > 1), sparse=True)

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

    def bins(self, values: pd.Series, edges: Floats) -> Iterator[tuple[Ints | Bools, bool]]:
        present = np.zeros((min(self.n_cells, MOST_WORDS_IN_TREES) + 1, len(values)), dtype=bool)
        for words in self.encode(values)[1]:
            present[np.where(words < MOST_WORDS_IN_TREES, words, -1), np.arange(len(values))] = True
        yield from ((flags, True) for flags in present[:-1])

    def share_known(self, text: str) -> float:
        return float(np.mean([bucket in self._cell_of for bucket in hashed_words(text)] or [False]))

    def at(self, shares: Floats) -> pd.Series:
        return pd.Series([self.typical] * len(shares), dtype="str")


def hashed_words(text: str) -> list[int]:
    """The bucket of each distinct word. CRC-32 is the same in every process, which Python's ``hash`` is not."""
    words = dict.fromkeys(_TOKEN.findall(text.casefold()))
    return [zlib.crc32(word.encode(errors="replace")) % HASH_BUCKETS for word in words]
