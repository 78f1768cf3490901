"""The three columns that move each row's score most, in plain words."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from bqr_core.data.cell_text import Texts, cell_texts
from bqr_core.data.codes import WatchfulCode
from bqr_core.models.model import Model
from bqr_core.records import Floats, Ints
from bqr_core.scoring.word_pushes import Pushes, WordTrials
from bqr_core.words import quoted
from bqr_core.work import Work, blocking, stage

N_REASONS = 3
WORDS_TRIED, WORDS_EACH_WAY = 6, 2
NEGLIGIBLE = 1e-4  # on the latent scale; float32 rounding stays below it


def reasons(model: Model, typed: pd.DataFrame, effects: Floats, words: Mapping[int, Texts] | None = None) -> Texts:
    """(rows, 3) sentences from each column's effect (rows, columns), strongest first; "" once columns run out.

    ``words`` come from ``telling_words``.
    """
    no, yes = map(quoted, model.class_names)
    endings = np.array([f", which points to {no}", ", which makes no difference", f", which points to {yes}"], object)
    strongest = _strongest(effects)
    sentences = np.full((len(typed), N_REASONS), "", dtype=object)
    for position in np.unique(strongest):
        code, (rows, ranks) = model.encoder.codes[position], np.nonzero(strongest == position)
        values, effect = typed[code.column.name].iloc[rows], effects[rows, position]
        direction = 1 + (effect > NEGLIGIBLE) - (effect < -NEGLIGIBLE)
        # Each distinct value is put in words once.
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        distinct = pd.Series(distinct)
        openings = f"{code.column.name} is " + cell_texts(distinct) + code.rank(distinct)
        if code.entry == "picture":
            openings[distinct.notna()] = "what the picture shows"
        if words and position in words:
            sentences[rows, ranks] = openings[codes] + words[position] + endings[direction]
        else:
            sentences[rows, ranks] = (openings[:, None] + endings)[codes, direction]
    return sentences


def telling_words(model: Model, typed: pd.DataFrame, effects: Floats, device: str) -> Work[dict[int, Texts]]:
    """By a text column's position, a phrase for each row that has it among its reasons.

    The first release's models keep the reasons that they gave.
    """
    codes, strongest, words = model.encoder.codes, _strongest(effects), {}
    texts = [position for position in np.unique(strongest).tolist() if isinstance(codes[position], WatchfulCode)]
    for done, position in enumerate(texts):
        rows = (strongest == position).any(axis=1)
        trying = WordTrials(model.scorer, codes[position].column.name, device).pushes(typed[rows], WORDS_TRIED)
        pushes = yield from stage(trying, done / len(texts), (done + 1) / len(texts))
        words[position] = yield from blocking(_phrases, pushes, effects[rows, position], model.class_names)
    return words


def _phrases(pushes: list[Pushes], effects: Floats, class_names: tuple[str, str]) -> Texts:
    """The side that the text points to comes first."""
    names = [quoted(name) for name in class_names]

    def phrase(own: Pushes, first: bool) -> str:
        sides = {names[yes]: list(own.towards(yes))[:WORDS_EACH_WAY] for yes in (first, not first)}
        said = "; ".join(f"{' and '.join(map(quoted, words))} for {name}" for name, words in sides.items() if words)
        return said and f" ({said})"

    return np.array(list(map(phrase, pushes, (effects > 0).tolist())), dtype=object)


def _strongest(effects: Floats) -> Ints:
    return np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :N_REASONS]
