"""How the first release read text. It is kept so that its saved models give the answers that they gave."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from bqr_core.data.codes.text.code import TextCode
from bqr_core.data.columns import Column
from bqr_core.records import Bools, Floats, Ints

HASH_BUCKETS, TOKENS_PER_ROW = 2**20, 64

_TOKEN = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|\w+(?:['’]\w+)?|[!?]")


@dataclass(frozen=True)
class FirstWordsCode(TextCode):
    """A cell for each of the commonest hashed words, of which a text's first few count. No text is unfamiliar."""

    buckets: tuple[int, ...]

    @classmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int) -> Self:
        raise NotImplementedError("It only ever comes from a model file.")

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
        raise NotImplementedError("It only ever comes from a model file.")

    def share_known(self, text: str) -> float:
        return float(np.mean([bucket in self._cell_of for bucket in hashed_words(text)] or [False]))


def hashed_words(text: str) -> list[int]:
    """The bucket of each distinct word. CRC-32 is the same in every process, which Python's ``hash`` is not."""
    words = dict.fromkeys(_TOKEN.findall(text.casefold()))
    return [zlib.crc32(word.encode(errors="replace")) % HASH_BUCKETS for word in words]
