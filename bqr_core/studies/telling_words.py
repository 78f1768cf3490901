"""Which words push the answer each way? In one case's text, and over the held-out texts."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.codes.text.terms import distinct_words, folded, word_pattern
from bqr_core.data.encoding import Encoder
from bqr_core.models.model import Model
from bqr_core.scoring.reasons import WORDS_TRIED
from bqr_core.scoring.word_pushes import LEAST_PUSH, MOST_ALONE, Pushes, WordTrials
from bqr_core.stats.links import sigmoid
from bqr_core.stats.thinning import at_random
from bqr_core.studies.training import Run
from bqr_core.words import chance, counted, listed, quoted
from bqr_core.work import Work, blocking, stage

# A few seconds' work, in characters: as weighted words, and through a pretrained encoder.
BUDGET, PRETRAINED_BUDGET = 2**22, 2**16
MOST_TRIED, MOST_MARKS, MOST_SHOWN = 200, 40, 1500  # words, words and characters of one text
FAINTEST_MARK = 0.1  # of the strongest push
MOST_TEXTS, TEXTS_PER_WORD, FEWEST_TEXTS = 2000, 20, 3
TRIED_EACH_WAY, SHOWN_EACH_WAY = 16, 8


def text_columns(encoder: Encoder) -> list[str]:
    return [column.name for column in encoder.columns if column.kind == "text"]


@dataclass(frozen=True, eq=False)
class MarkedText:
    """``pieces`` spell the text, or a long one with gaps. Each has its push towards yes, which is 0 between marks."""

    column: str
    pieces: tuple[tuple[str, float], ...]
    pushes: Pushes
    class_names: tuple[str, str]

    def claim(self, word: str, push: float) -> str:
        now, then = map(chance, sigmoid(np.array([0, -push]) + self.pushes.log_odds))
        moves = f"stays {now}" if now == then else f"goes from {now} to {then}"
        return f"Without {quoted(word)}, the chance of {quoted(self.class_names[1])} {moves}."

    @property
    def verdict(self) -> str:
        marked, first = {folded(text) for text, push in self.pieces if push}, bool(self.pushes.log_odds > 0)
        if not marked:
            return "No one word moves the score much."
        sides = {yes: [word for word in self.pushes.towards(yes) if word in marked][:3] for yes in (first, not first)}
        said = [f"Towards {quoted(self.class_names[yes])}: {listed(words)}." for yes, words in sides.items() if words]
        return " ".join([*said, self.claim(self.pushes.words[0], self.pushes.sizes[0])])

    @property
    def method(self) -> str:
        tried, every = len(self.pushes.words), self.pushes.n_words
        some = f" Of its {every:,} words, the {tried} that say most alone were tried." if tried < every else ""
        return f"Each word is taken out in turn. Words that say the same thing can hide one another.{some}"


def mark_text(model: Model, row: pd.DataFrame, column: str) -> Work[MarkedText]:
    """``row`` is one typed row that has a text there."""
    text = row[column].iloc[0]
    most = int(np.clip(_budget(model.encoder, column) // (len(text) + 1), WORDS_TRIED, MOST_TRIED))
    (pushes,) = yield from WordTrials(model.scorer, column).pushes(row, most)
    return MarkedText(column, (yield from blocking(_pieces, text, pushes)), pushes, model.class_names)


def _pieces(text: str, pushes: Pushes) -> tuple[tuple[str, float], ...]:
    least = max(LEAST_PUSH, FAINTEST_MARK * np.abs(pushes.sizes).max(initial=0))
    sizes = {word: size for word, size in zip(pushes.words, pushes.sizes.tolist(), strict=True) if abs(size) >= least}
    words = ((found.span(), folded(found[0])) for found in word_pattern().finditer(text))
    marks = [(*span, sizes[word]) for span, word in words if word in sizes]
    room = len(text)
    if len(text) > MOST_SHOWN:
        marks = sorted(sorted(marks, key=lambda mark: -abs(mark[2]))[:MOST_MARKS])
        room = MOST_SHOWN // (len(marks) + 1)
    pieces, last = [], 0
    for start, end, size in marks:
        pieces += [(text[last:start], 0.0), (text[start:end], size)]
        last = end
    return tuple((_within(room, piece), size) for piece, size in [*pieces, (text[last:], 0.0)] if piece)


def _within(room: int, text: str) -> str:
    if len(text) <= room:
        return text
    return f"{text[: room // 2].rsplit(' ', 1)[0]} … {text[-room // 2 :].split(' ', 1)[-1]}"


@dataclass(frozen=True, eq=False)
class WordRanking:
    """``words``, highest first, has each one's mean ``push`` in the ``texts`` tried, and how many ``agree``."""

    column: str
    words: pd.DataFrame
    n_texts: int
    class_names: tuple[str, str]

    @property
    def verdict(self) -> str:
        pushes = self.words["push"]
        sides = {self.class_names[1]: pushes.index[pushes > 0], self.class_names[0]: pushes.index[pushes < 0][::-1]}
        said = [f"towards {quoted(name)} are {listed(words[:3])}" for name, words in sides.items() if len(words)]
        if not said:
            return f"In {quoted(self.column)}, no word that the held-out texts share moves the score much."
        return f"In {quoted(self.column)}, the words that push most {', and '.join(said)}."

    @property
    def method(self) -> str:
        return (
            f"A word is taken out of up to {TEXTS_PER_WORD} texts that have it, among "
            f"{counted(self.n_texts, 'held-out text')}, and its push is the mean change in the log-odds. Of the words "
            f"in {FEWEST_TEXTS} or more of them, those that score highest and lowest alone are tried."
        )


def rank_words(run: Run, column: str) -> Work[WordRanking]:
    rows = run.held_out[at_random(len(run.held_out), MOST_TEXTS)].features.dropna(subset=column)
    trials = WordTrials(run.scorer, column, run.recipe.device)
    having = yield from blocking(_rows_by_word, rows[column])
    alone = pd.Series((yield from stage(trials.alone(list(having)), 0.0, 0.2)), list(having)).sort_values(kind="stable")
    tried = list(dict.fromkeys([*alone.index[:TRIED_EACH_WAY], *alone.index[-TRIED_EACH_WAY:]]))
    # Long texts get fewer trials, but each word gets some.
    affordable = _budget(run.scorer.encoder, column) * len(rows) // (1 + len(tried) * rows[column].str.len().sum())
    each = int(np.clip(affordable, FEWEST_TEXTS, TEXTS_PER_WORD))
    pairs = sorted((row, word) for word in tried for row in having[word][:each])
    found = pd.DataFrame(pairs, columns=["row", "word"])
    whole = sorted(set(found["row"]))
    log_odds = yield from stage(trials.without(rows, [*((row, "") for row in whole), *pairs]), 0.2, 1.0)
    found["push"] = log_odds[np.searchsorted(whole, found["row"])] - log_odds[len(whole) :]
    found["agree"] = found["push"] * found.groupby("word")["push"].transform("mean") > 0
    words = found.groupby("word").agg(push=("push", "mean"), texts=("push", "size"), agree=("agree", "sum"))
    words = words.sort_values("push", ascending=False, kind="stable")
    yes, no = words[words["push"] >= LEAST_PUSH], words[words["push"] <= -LEAST_PUSH]
    shown = pd.concat([yes.head(SHOWN_EACH_WAY), no.tail(SHOWN_EACH_WAY)])
    return WordRanking(column, shown, len(rows), run.dataset.class_names)


def _rows_by_word(texts: pd.Series) -> dict[str, list[int]]:
    """For the commonest words."""
    having = defaultdict(list)
    for row, text in enumerate(texts):
        for word in distinct_words(text):
            having[word].append(row)
    commonest = sorted(having.items(), key=lambda item: -len(item[1]))[:MOST_ALONE]
    return {word: rows for word, rows in commonest if len(rows) >= FEWEST_TEXTS}


def _budget(encoder: Encoder, column: str) -> int:
    return PRETRAINED_BUDGET if encoder[column].pretrained else BUDGET
