"""Each claim about a word is checked by taking the word out here, and asking the model again."""

import re

import numpy as np
import pytest

from bqr_core.scoring import word_pushes
from bqr_core.scoring.answers import answer_rows
from bqr_core.scoring.word_pushes import LEAST_PUSH, WordTrials
from bqr_core.work import drain
from tests.texts import BLAME, PRAISE, note_run, notes, rows_of

MODELS = pytest.mark.parametrize("name", ["bqr", "logistic", "trees", "mix"])


def fall_without(model, text, word):
    rest = " ".join(other for other in text.split() if other.lower() != word)
    before, after = model.predict(rows_of(text, rest)).log_odds
    return before - after


@MODELS
def test_taking_a_word_out_moves_the_score_by_its_push(name):
    model, text = note_run(name).model, "Room and a lovely room with the rude driver on monday"
    (pushes,) = drain(WordTrials(model.scorer, "note").pushes(rows_of(text), 100))
    assert set(pushes.words) == set(text.lower().split())
    np.testing.assert_allclose(pushes.sizes, [fall_without(model, text, word) for word in pushes.words], atol=1e-5)
    assert (next(iter(pushes.towards(True))), next(iter(pushes.towards(False)))) == ("lovely", "rude")


@MODELS
def test_a_reason_names_the_telling_word_and_only_words_that_push_as_it_says(name):
    model, texts = note_run(name).model, notes(15, seed=1, length=25)["note"]
    for text, reason in zip(texts, answer_rows(model, rows_of(*texts)).reasons[:, 0], strict=True):
        claims = re.findall(r'"(\w+)"(?: and "(\w+)")? for "(glad|cross)"', reason)
        assert claims[0][0] in PRAISE + BLAME
        for *words, side in claims:
            for word in filter(None, words):
                assert fall_without(model, text, word) * (1 if side == "glad" else -1) >= LEAST_PUSH


def test_a_rows_reasons_do_not_depend_on_the_others(monkeypatch):
    model, rows = note_run().model, rows_of(*notes(8, seed=2)["note"], None, "awful", "?")
    together = answer_rows(model, rows).reasons
    monkeypatch.setattr(word_pushes, "CHARACTERS_AT_ONCE", 100)
    assert (answer_rows(model, rows).reasons == together).all()
    assert [answer_rows(model, rows[at : at + 1]).reasons[0].tolist() for at in range(len(rows))] == together.tolist()
    assert 'note is "awful" ("awful" for "cross"), which points to "cross"' in together[-2]
