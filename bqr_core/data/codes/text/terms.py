"""Texts as counts of hashed terms: their words, pairs of neighbouring words, and four-letter pieces of words."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import scipy

from bqr_core.records import Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

HASH = np.dtype("<u4")
PIECE, LONGEST_WORD = 4, 40  # letters
# A term is kept if this many distinct texts have it. Pairs need more, as a chain of them would spell out a sentence.
FEWEST_TEXTS, FEWEST_FOR_A_PAIR = 2, 5
CHARACTERS_AT_ONCE = 2**20
# Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words. So a letter is a word, and a pair is nearly one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f\U00020000-\U0003ffff"
_SIGNS = "!?！？\u2600-\u27bf\U0001f300-\U0001faff"  # the last are emoji
# A hash hides no word that can be guessed, and every number can. So accounts and telephones are all one word.
_LONG_NUMBER = re.compile(r"\d{6,}")
_MIXER = np.uint32(0x9E3779B1)


@cache
def word_pattern() -> re.Pattern[str]:
    """``\\w`` leaves out combining marks, and so would break up Hindi words and decomposed accents."""
    marks = "".join(mark for mark in map(chr, range(0x300, 0x3100)) if unicodedata.category(mark).startswith("M"))
    letters = rf"(?:[^\W{_UNSPACED}][{marks}]*+)++"
    return re.compile(rf"{letters}(?:['’]{letters})?|[{_UNSPACED}][{marks}]*|[{_SIGNS}]")


def folded(word: str) -> str:
    """What all ways to write one word have in common."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold().replace("’", "'")


def distinct_words(text: str) -> list[str]:
    """Folded, in the order that they first come."""
    return list(dict.fromkeys(map(folded, word_pattern().findall(text))))


def without_each(text: str, words: Sequence[str]) -> list[str]:
    """The text with each of these folded words taken out, wherever it stands. A space is left in its place."""
    cuts: dict[str, list[int]] = {word: [] for word in words}
    for found in word_pattern().finditer(text):
        if (word := folded(found[0])) in cuts:
            cuts[word] += found.span()

    def rest(ends: list[int]) -> str:
        pieces = (text[start:end].strip(" ") for start, end in zip(ends[::2], ends[1::2], strict=True))
        return " ".join(filter(None, pieces))

    return [rest([0, *cuts[word], len(text)]) if cuts[word] else text for word in words]


@lru_cache(maxsize=2**15)
def _hashes(word: str) -> tuple[int, ...]:
    """The word's own and then its pieces'. CRC-32 is the same in every process, which Python's ``hash`` is not."""
    marked = f"<{_LONG_NUMBER.sub('0' * 6, folded(word))}>"
    pieces = (f"#{marked[start : start + PIECE]}" for start in range(len(marked) - PIECE + 1))
    return tuple(zlib.crc32(term.encode()) for term in (marked, *pieces))


@dataclass(frozen=True, eq=False)
class Words:
    """All the words of some texts, in order: each one's text, and which of the ``distinct`` spellings it has."""

    n_texts: int
    texts: Ints
    spellings: Ints
    distinct: Sequence[str]

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Words":
        found = list(map(word_pattern().findall, texts))
        spellings, distinct = pd.factorize(np.array(list(chain.from_iterable(found)), dtype=object))
        return cls(len(texts), np.repeat(np.arange(len(texts)), list(map(len, found))), spellings, list(distinct))

    @cached_property
    def parts(self) -> tuple[Ints, Ints]:
        """The hashes of each spelling and its pieces, laid end to end, and where each spelling's start."""
        hashes = [_hashes(word[:LONGEST_WORD]) for word in self.distinct]
        return np.fromiter(chain.from_iterable(hashes), HASH), np.cumsum([0, *map(len, hashes)])

    @property
    def whole(self) -> Ints:
        """The hash of each spelling."""
        hashes, starts = self.parts
        return hashes[starts[:-1]]

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """The hash of each pair of neighbours, and its text."""
        hashes, together = self.whole[self.spellings], self.texts[1:] == self.texts[:-1]
        return (hashes[:-1] * _MIXER + hashes[1:])[together], self.texts[1:][together]

    def counts(self, terms: pd.Index) -> "csr_array":
        """(texts, terms): how often each text has the term with each of these hashes."""
        (hashes, starts), (pairs, texts) = self.parts, self.pairs
        owners = np.repeat(np.arange(len(self.distinct)), np.diff(starts))
        in_spellings = _tally(owners, terms.get_indexer(hashes), len(self.distinct), len(terms))
        singly = _tally(self.texts, self.spellings, self.n_texts, len(self.distinct)) @ in_spellings
        return singly + _tally(texts, terms.get_indexer(pairs), self.n_texts, len(terms))

    def commonest(self, hashes: Ints, fewest: int) -> pd.Series:
        """How many texts have each term that at least ``fewest`` have, by hash, commonest first."""
        terms = pd.Index(np.unique(hashes))
        texts = pd.Series(np.bincount(self.counts(terms).indices, minlength=len(terms)), terms)
        return texts[texts >= fewest].sort_values(ascending=False, kind="stable")


def in_chunks(texts: Sequence[str]) -> Iterator[Words]:
    """There is always one, if an empty one."""
    ends = np.cumsum([len(text) for text in texts], dtype=np.int64) // CHARACTERS_AT_ONCE
    for chunk in np.split(np.array(texts, dtype=object), np.flatnonzero(np.diff(ends)) + 1):
        yield Words.of(chunk.tolist())


def _tally(rows: Ints, columns: Ints, n_rows: int, n_columns: int) -> "csr_array":
    """A column of -1 is not counted."""
    places = rows[columns >= 0].astype(np.int32), columns[columns >= 0].astype(np.int32)
    return scipy.sparse.csr_array((np.ones(len(places[0]), dtype=np.float32), places), (n_rows, n_columns))
