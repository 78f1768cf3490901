"""What the codes of text have in common, and how a text is found to be unlike the training texts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts
from bqr_core.data.codes.code import Code, Drift
from bqr_core.data.codes.text.terms import FEWEST_TEXTS, HASH, Words, in_chunks
from bqr_core.records import Bools, Floats
from bqr_core.stats.thinning import at_random

MOST_FITTED, MOST_FITTED_CHARACTERS = 50_000, 2**23
MOST_KNOWN = 2**16
ORDINARY_SHARE = 0.99
ALLOWANCE = 0.3  # of the way from the usual novelty of a word to that of gibberish
UNLIKE = "worded unlike the training texts"


@dataclass(frozen=True)
class TextCode(Code):
    """No text is kept, so the typical one is empty."""

    entry = "text"
    movable = False
    typical = ""

    def at(self, shares: Floats) -> pd.Series:
        return pd.Series([self.typical] * len(shares), dtype="str")


@dataclass(frozen=True)
class WatchfulCode(TextCode):
    """``known`` holds the hashes of training's words and pieces.

    A word's novelty is 0 if it is known, and else from 1/2 to 1, by the share of its pieces that are new too. A text is
    unfamiliar if its words' novelty, less an ``allowance`` for each, adds up to more than ``limit``. So the evidence
    grows with its length, and a rare word or two in a short text is not enough.
    """

    known: bytes
    allowance: float
    limit: float
    missing_share: float

    @cached_property
    def _known(self) -> pd.Index:
        return pd.Index(np.unique(np.frombuffer(self.known, HASH)))

    def unfamiliar(self, values: pd.Series) -> Bools:
        rows, texts = pd.factorize(values)
        novelty, counts = np.hstack([_novelty(words, self._known) for words in in_chunks(texts.tolist())])
        return np.append(novelty - self.allowance * counts > self.limit, self.missing_share == 0)[rows]

    def why_unfamiliar(self, values: pd.Series) -> Texts | str:
        return UNLIKE

    def unfamiliar_in_brief(self, values: pd.Series) -> str:
        return f"a text {UNLIKE}"

    def share_known(self, text: str) -> float:
        words = Words.of([text]).whole
        return float(np.mean(self._known.get_indexer(words) >= 0)) if len(words) else 0.0

    def drifts(self, values: pd.Series) -> list[Drift]:
        name, gaps = self.column.name, values.isna().to_numpy()
        return [
            Drift(name, "missing", self.missing_share, float(gaps.mean()), len(values)),
            Drift(name, UNLIKE, 1 - ORDINARY_SHARE, float((self.unfamiliar(values) & ~gaps).mean()), len(values)),
        ]


def fitted_words(values: pd.Series) -> Words:
    """Those of the distinct texts, or of a sample that bounds the time and memory."""
    texts = values.dropna().drop_duplicates()
    most = min(MOST_FITTED, len(texts) * MOST_FITTED_CHARACTERS // max(int(texts.str.len().sum()), 1))
    return Words.of(texts.iloc[at_random(len(texts), max(most, 100))].tolist())


def watch(values: pd.Series, words: Words) -> dict[str, Any]:
    """The fields of a ``WatchfulCode``. Each training text is judged by the others alone, as a new one will be."""
    known = words.commonest(words.parts[0], FEWEST_TEXTS).head(MOST_KNOWN)
    novelty, counts = _novelty(words, known.index[known > FEWEST_TEXTS])
    usual = novelty.sum() / max(counts.sum(), 1)
    allowance = usual + ALLOWANCE * (1 - usual)
    limit = np.quantile(novelty - allowance * counts, ORDINARY_SHARE, method="higher") if words.n_texts else 0.0
    return {
        "known": np.sort(known.index).astype(HASH).tobytes(),
        "allowance": float(allowance),
        "limit": max(float(limit), 0.0),
        "missing_share": float(values.isna().mean()),
    }


def _novelty(words: Words, known: pd.Index) -> Floats:
    """(2, texts): the sum of each text's novelty, and its words. A text with none counts as one unknown word."""
    hashes, starts = words.parts
    new = np.append(0, np.cumsum(known.get_indexer(hashes) < 0))
    unknown, pieces = new[starts[:-1] + 1] - new[starts[:-1]], np.diff(starts) - 1
    new_share = np.where(pieces > 0, (np.diff(new[starts]) - unknown) / np.maximum(pieces, 1), 1)
    sums = np.bincount(words.texts, (unknown * (1 + new_share) / 2)[words.spellings], words.n_texts)
    counts = np.bincount(words.texts, minlength=words.n_texts)
    return np.array([sums, counts], dtype=float) + (counts == 0)
