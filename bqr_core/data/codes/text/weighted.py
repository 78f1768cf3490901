"""Text with no download: the TF-IDF of its words, their pairs and their pieces."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import scipy

from bqr_core.data.codes.text.code import WatchfulCode, fitted_words, watch
from bqr_core.data.codes.text.terms import FEWEST_FOR_A_PAIR, FEWEST_TEXTS, HASH, in_chunks
from bqr_core.data.columns import Column
from bqr_core.records import Bools, Floats, Ints

MOST_TERMS, MOST_WORDS_IN_TREES = 2**14, 256
RARITY = np.dtype("<f2")


@dataclass(frozen=True)
class WeightedWordsCode(WatchfulCode):
    """A cell for each of the hashed ``terms``: (1 + the log of its count) times its rarity, in a row of length 1."""

    terms: bytes
    rarities: bytes

    @classmethod
    def fit(cls, column: Column, values: pd.Series, n_ramps: int) -> Self:
        words = fitted_words(values)
        kept = words.commonest(words.parts[0], FEWEST_TEXTS), words.commonest(words.pairs[0], FEWEST_FOR_A_PAIR)
        texts = pd.concat(kept).groupby(level=0).max().nlargest(MOST_TERMS)  # two terms may share a hash
        texts = texts.iloc[np.argsort(~texts.index.isin(words.whole), kind="stable")]  # whole words first, for trees
        rarities = 1 + np.log((1 + words.n_texts) / (1 + texts.to_numpy()))
        terms = texts.index.to_numpy(HASH).tobytes()
        return cls(column, **watch(values, words), terms=terms, rarities=rarities.astype(RARITY).tobytes(), sparse=True)

    @cached_property
    def _terms(self) -> pd.Index:
        return pd.Index(np.frombuffer(self.terms, HASH))

    @property
    def n_cells(self) -> int:
        return len(self.terms) // HASH.itemsize

    def encode(self, values: pd.Series) -> tuple[list[Floats], list[Ints]]:
        return [], []  # all of its cells are sparse

    def encode_sparse(self, values: pd.Series) -> "scipy.sparse.csr_array":
        rows, texts = pd.factorize(values)
        cells = scipy.sparse.vstack([words.counts(self._terms) for words in in_chunks([*texts.tolist(), ""])], "csr")
        cells.sort_indices()  # so that a row's sums do not depend on the other rows
        cells.data = (1 + np.log(cells.data)) * np.frombuffer(self.rarities, RARITY)[cells.indices]
        cells.data /= np.repeat(np.sqrt(cells.power(2).sum(axis=1)), np.diff(cells.indptr))
        return cells[rows]

    def bins(self, values: pd.Series, edges: Floats) -> Iterator[tuple[Ints | Bools, bool]]:
        present = self.encode_sparse(values)[:, :MOST_WORDS_IN_TREES].astype(bool).T.toarray()
        yield from ((flags, True) for flags in present)
