"""How far each word of a text pushes its score: the log-odds with it, less those with it taken out.

That is measured, never estimated, so it holds for any model. But each word costs a prediction. So of many words only
some are tried: those that score highest and lowest alone, in a typical row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise

import numpy as np
import pandas as pd

from bqr_core.data.codes.text.terms import distinct_words, without_each
from bqr_core.models.scorer import Scorer
from bqr_core.records import Floats
from bqr_core.work import Progress, Work, blocking, stage

LEAST_PUSH = 0.05  # log-odds: about one point at a chance of 50%
MOST_ALONE = 2000  # of one text's words
CHARACTERS_AT_ONCE, _CHARACTERS_PER_CELL = 2**19, 10

Trial = tuple[int, str]  # a row's position, and the word to take out of its text; "" takes out none


@dataclass(frozen=True, eq=False)
class Pushes:
    """The ``words`` tried in one text, of ``n_words``. ``sizes`` are towards yes, and the strongest come first."""

    log_odds: float
    words: tuple[str, ...]
    sizes: Floats
    n_words: int

    def towards(self, yes: bool) -> dict[str, float]:
        pairs = zip(self.words, self.sizes.tolist(), strict=True)
        return {word: size for word, size in pairs if (size if yes else -size) >= LEAST_PUSH}


@dataclass(frozen=True, eq=False)
class WordTrials:
    """Scores of typed rows, with their text in ``column`` changed. Only the shared worker may pass a GPU."""

    scorer: Scorer
    column: str
    device: str = "cpu"

    def pushes(self, rows: pd.DataFrame, most: int) -> Work[list[Pushes]]:
        """For each row, of up to ``most`` of its words. No row's result depends on the others."""
        found = yield from blocking(lambda: [distinct_words(text) for text in rows[self.column].fillna("")])
        ranked = list(dict.fromkeys(chain.from_iterable(own[:MOST_ALONE] for own in found if len(own) > most)))
        alone = dict(zip(ranked, (yield from stage(self.alone(ranked), 0.0, 0.2)).tolist(), strict=True))

        def choose() -> list[list[str]]:
            return [own if len(own) <= most else ends_of(own[:MOST_ALONE], alone, most) for own in found]

        tried = yield from blocking(choose)
        trials = [(row, word) for row, own in enumerate(tried) for word in ("", *own)]
        log_odds = yield from stage(self.without(rows, trials), 0.2, 1.0)

        def gather() -> list[Pushes]:
            parts = np.split(log_odds, np.cumsum([1 + len(own) for own in tried]))
            return list(map(_pushes, tried, parts, map(len, found)))

        return (yield from blocking(gather))

    def alone(self, words: Sequence[str]) -> Work[Floats]:
        """The log-odds of a typical row whose whole text is each word."""
        if not words:
            return np.empty(0)
        rows = self.scorer.encoder.typical_row().iloc[np.zeros(len(words), dtype=int)]
        rows[self.column] = pd.array(words, dtype="str")
        return (yield from self.without(rows, [(row, "") for row in range(len(words))]))

    def without(self, rows: pd.DataFrame, trials: Sequence[Trial]) -> Work[Floats]:
        """The log-odds in each trial."""
        texts, places = rows[self.column].fillna(""), np.array([row for row, _ in trials], dtype=int)
        lengths = texts.str.len().to_numpy(int)[places] + _CHARACTERS_PER_CELL * rows.shape[1]
        starts = np.flatnonzero(np.diff(lengths.cumsum() // CHARACTERS_AT_ONCE, prepend=-1))

        def changed(part: slice) -> pd.DataFrame:
            by_row, some = groupby(trials[part], key=lambda trial: trial[0]), rows.iloc[places[part]]
            wanted = [[word for _, word in own] for _, own in by_row]
            originals = texts.iloc[[row for row, _ in groupby(places[part].tolist())]].tolist()
            some[self.column] = pd.array(list(chain.from_iterable(map(without_each, originals, wanted))), dtype="str")
            return some.reset_index(drop=True)

        log_odds = np.empty(len(trials))
        for start, end in pairwise([*starts.tolist(), len(trials)]):
            yield Progress(start / len(trials))
            some = yield from blocking(changed, slice(start, end))
            reading = self.scorer.encoder.prepare(some, self.device)
            _held = yield from stage(reading, start / len(trials), end / len(trials))
            log_odds[start:end] = (yield from blocking(self.scorer.predict, some)).log_odds
        return log_odds


def ends_of(words: Sequence[str], scores: dict[str, float], most: int) -> list[str]:
    """The words with the lowest scores and those with the highest, up to ``most`` in all."""
    ordered = sorted(words, key=scores.__getitem__)
    return ordered if len(ordered) <= most else ordered[: most // 2] + ordered[most // 2 - most :]


def _pushes(words: list[str], log_odds: Floats, n_words: int) -> Pushes:
    sizes = log_odds[0] - log_odds[1:]
    order = np.argsort(-np.abs(sizes), kind="stable")
    return Pushes(float(log_odds[0]), tuple(words[place] for place in order), sizes[order], n_words)
