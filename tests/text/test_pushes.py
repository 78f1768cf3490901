"""Each claim about a word is checked by taking the word out here, and asking the model again."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.scoring import word_pushes
from bqr_core.scoring.answers import answer_rows
from bqr_core.scoring.word_pushes import LEAST_PUSH, WordTrials
from bqr_core.studies.telling_words import mark_text, rank_words
from bqr_core.words import chance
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


def test_the_marks_spell_the_text_and_the_verdict_gives_the_chance_without_the_word():
    model, text = note_run().model, "The  room was\nAWFUL, we order coffee."
    result = drain(mark_text(model, rows_of(text), "note"))
    assert "".join(piece for piece, _ in result.pieces) == text
    assert min(result.pieces, key=lambda piece: piece[1])[0] == "AWFUL"
    before, after = model.predict(rows_of(text, text.replace("AWFUL", ""))).probability
    assert result.verdict.endswith(f'"awful", the chance of "glad" goes from {chance(before)} to {chance(after)}.')


def test_of_a_long_text_only_some_words_are_tried_and_shown_but_its_end_is_among_them():
    text = " ".join(f"w{number}" for number in range(400)) + " the room" * 3 + " was awful"
    result = drain(mark_text(note_run().model, rows_of(text), "note"))
    assert (result.pushes.words[0], result.pieces[-1][0]) == ("awful", "awful")
    assert "Of its 404 words, the 200" in result.method
    assert sum(len(piece) for piece, _ in result.pieces) < len(text)


def test_the_ranking_finds_the_planted_words_and_gives_their_mean_push():
    run = note_run()
    words = drain(rank_words(run, "note")).words
    assert (set(words.index[:3]), set(words.index[-3:])) == (set(PRAISE), set(BLAME))
    rows = run.held_out.features
    rows = rows[rows["note"].str.endswith("rude")][: words["texts"]["rude"]]
    rest = rows.assign(note=rows["note"].str.removesuffix(" rude"))
    falls = run.model.predict(rows).log_odds - run.model.predict(rest).log_odds
    assert (words["push"]["rude"], words["agree"]["rude"]) == (pytest.approx(falls.mean()), (falls < 0).sum())


@pytest.mark.parametrize("blank", [False, True])
def test_a_ranking_of_texts_that_share_no_word_says_so(blank):
    run = note_run()
    texts = pd.Series([None if blank else f"w{row}" for row in range(len(run.dataset))], dtype="str")
    dataset = replace(run.dataset, features=run.dataset.features.assign(note=texts))
    result = drain(rank_words(replace(run, held_out=replace(run.held_out, dataset=dataset)), "note"))
    assert "no word" in result.verdict
