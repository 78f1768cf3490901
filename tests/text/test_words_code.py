"""Text with no download."""

import base64
import json
import zlib

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.text import datasets, figures, gibberish
from bqr_core.data.codes import WeightedWordsCode
from bqr_core.data.codes.text import terms
from bqr_core.data.codes.text.terms import distinct_words, without_each
from bqr_core.data.columns import Column
from bqr_core.models.file.description import to_json
from bqr_core.models.file.storage import model_bytes, parse_model
from bqr_core.scoring.answers import answer_rows
from bqr_core.scoring.drift import drifted_columns
from tests.texts import FILLER, FOREIGN, note_run, notes, rows_of, run_of


def code_of(texts):
    return WeightedWordsCode.fit(Column("note", "text"), pd.Series(texts, dtype="str"), 0)


def documented_terms(text):
    """From docs/model-file.md alone."""
    marked = [f"<{word}>" for word in text.split()]
    whole = [zlib.crc32(word.encode()) for word in marked]
    pieces = [zlib.crc32(f"#{word[at : at + 4]}".encode()) for word in marked for at in range(len(word) - 3)]
    return [*whole, *pieces, *((a * 0x9E3779B1 + b) % 2**32 for a, b in zip(whole, whole[1:], strict=False))]  # noqa: RUF007


def test_the_cells_are_scikit_learns_tf_idf_of_the_documented_terms(monkeypatch):
    monkeypatch.setattr(terms, "CHARACTERS_AT_ONCE", 500)
    texts, new = notes(300)["note"], notes(40, seed=1)["note"]
    code = code_of(texts)
    kept = np.frombuffer(code.terms, "<u4").tolist()
    peer = TfidfVectorizer(analyzer=documented_terms, lowercase=False, sublinear_tf=True, vocabulary=kept).fit(texts)
    np.testing.assert_allclose(code.encode_sparse(new).toarray(), peer.transform(new).toarray(), atol=1e-3)


def test_a_word_at_the_end_of_a_long_text_counts():
    table, rng = notes(), np.random.default_rng(0)
    table["note"] = [
        " ".join(f"w{n}" for n in rng.choice(150, 100, replace=False)) + f" {own}" for own in table["note"]
    ]
    held_out = run_of(table).held_out
    assert np.mean(held_out.scores.positive == held_out.labels) > 0.85


def test_a_text_of_nothing_but_telling_words_does_not_fold_back_to_the_other_side():
    low, high = note_run().model.predict(rows_of("awful rude broken", "superb lovely friendly")).probability
    assert low < 0.25 < 0.75 < high


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t, DON'T! Ｇood", ["don't", "!", "good"]),
        ("café cafe\u0301", ["café"]),
        ("खाना अच्छा", ["खाना", "अच्छा"]),
        ("好看 ok👍", ["好", "看", "ok", "👍"]),
        ("... --", []),
    ],
)
def test_words_are_found_in_any_script(text, words):
    assert distinct_words(text) == words


def test_a_word_is_taken_out_wherever_it_stands_and_its_neighbours_stay_apart():
    assert without_each("Good, goodness good!bad", ["good", "!", "absent"]) == [
        ", goodness !bad",
        "Good, goodness good bad",
        "Good, goodness good!bad",
    ]


def test_strange_texts_go_to_review_and_ordinary_ones_do_not():
    model, strange = note_run().model, ["zxqv wrtp lkjh gfds", "...", None, *gibberish(50), *FOREIGN]
    table = answer_rows(model, rows_of(*strange)).as_columns()
    assert set(table["bqr_decision"]) == {"review"}
    assert table["bqr_warning"][0] == 'note is "zxqv wrtp lkjh gfds", worded unlike the training texts'
    ordinary = [f"{text} Szymborska" for text in notes(200, seed=1)["note"]]
    assert not answer_rows(model, rows_of(*ordinary)).unfamiliar.mask.any()
    assert [drift.column for drift in drifted_columns(model, rows_of(*gibberish(200)))][:1] == ["note"]
    assert "note" not in [drift.column for drift in drifted_columns(model, rows_of(*ordinary))]


def test_about_one_ordinary_text_in_a_hundred_is_unfamiliar_where_rare_words_are_common():
    rng, words = np.random.default_rng(0), " ".join(gibberish(4000)).split()
    texts = [" ".join(words[rank % len(words)] for rank in rng.zipf(1.2, rng.integers(1, 9))) for _ in range(5000)]
    assert 0 < code_of(texts[:1000]).unfamiliar(pd.Series(texts[1000:])).mean() < 0.02


def test_the_file_gives_the_same_answers_and_tells_of_no_rare_word_phrase_or_number():
    table = notes()
    table.loc[0, "note"] += " Szymborska"
    table.loc[:3, "note"] += " owes money"
    table.loc[:19, "note"] += " 4155550123"
    run = run_of(table, max_epochs=2)
    content, rows = model_bytes(run.model), rows_of("a lovely room", "zxqv wrtp", None)
    before, after = (answer_rows(model, rows).as_columns() for model in (run.model, parse_model(content)))
    pd.testing.assert_frame_equal(before, after)

    saved = to_json(run.model)["columns"][1]
    hashes = set(np.frombuffer(base64.b64decode(saved["terms"]) + base64.b64decode(saved["known"]), "<u4").tolist())
    assert documented_terms("owes")[0] in hashes  # so a guessed word can be checked, as the manual says
    assert not hashes & {*documented_terms("szymborska"), *documented_terms("4155550123")}
    assert documented_terms("owes money")[-1] not in hashes
    assert not [word for word in FILLER.split() if len(word) > 5 and word in json.dumps(saved)]


def test_texts_with_no_word_in_common_still_fit():
    code = code_of(["one", "zwei", None])
    assert code.encode_sparse(pd.Series(["one", None], dtype="str")).shape == (2, 0)


def test_the_reviews_are_learnt_as_well_as_by_tf_idf_with_logistic_regression(data_dir):
    (auc, _, ordinary, strange, _), *peers = figures(next(datasets(data_dir))[1], "words", seed=0).values()
    assert auc > max(peer[0] for peer in peers) - 0.01
    assert ordinary < 0.02
    assert strange > 0.95
