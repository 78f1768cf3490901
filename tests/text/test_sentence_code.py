"""Text through a pretrained encoder: a tiny random one for the plumbing, and the real English one for the answers."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.text import datasets, figures
from bqr_core import BQRClassifier, InputError, load_model, save_model, score_rows
from bqr_core.cli import main
from bqr_core.data.codes.text.sentences import LONGEST_READ
from bqr_core.data.reading import ReadOptions
from bqr_core.models.file.storage import model_bytes, parse_model
from bqr_core.pretrained import digest_of, files, find, networks
from bqr_core.scoring.answers import answer_rows
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.studies.suspects import find_suspects
from bqr_core.work import Call
from tests.texts import notes, rows_of, run_of
from tests.tiny_encoders import english_encoder, tiny_text_encoder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_text_encoder(tmp_path_factory.mktemp("host") / "tiny")


@pytest.fixture
def tiny(folder, monkeypatch):
    monkeypatch.setenv("BQR_TEXT_ENCODERS", str(folder))


def quick_run(**settings):
    return run_of(notes(120), text="pretrained", max_epochs=2, **settings)


@pytest.mark.parametrize("name", ["bqr", "logistic", "mix"])
def test_the_file_records_the_encoder_and_gives_the_same_answers(tiny, folder, name):
    model, rows = quick_run(model=name).model, rows_of("a lovely room", "zxqv wrtp", None)
    content = model_bytes(model)
    assert digest_of(find("text", "tiny")).encode() in content
    assert not [word for word in (b"lovely", b"kitchen", bytes(folder.parent)) if word in content]
    before, after = (answer_rows(one, rows).as_columns() for one in (model, parse_model(content)))
    pd.testing.assert_frame_equal(before, after)
    assert after["bqr_decision"].tolist() == ["auto", "review", "review"]


def test_a_file_opens_without_its_encoder_but_answers_only_with_that_one(tiny, tmp_path, monkeypatch):
    content = model_bytes(quick_run().model)
    other = tiny_text_encoder(tmp_path / "tiny", seed=1)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    for setting, why in [(other, "another version"), ("none", "not allowed"), ("someone/tiny", "not been downloaded")]:
        monkeypatch.setenv("BQR_TEXT_ENCODERS", str(setting))
        model = parse_model(content)
        with pytest.raises(InputError, match=why):
            answer_rows(model, rows_of("a lovely room"))


def test_a_text_too_long_to_be_read_whole_goes_to_review(tiny):
    found = answer_rows(quick_run().model, rows_of("the room " * (LONGEST_READ // 8)), with_reasons=False).unfamiliar
    assert "longer than the 20,000 characters" in found.warnings[0]


def test_no_step_of_scoring_or_of_checking_labels_encodes_much_at_once(tiny, monkeypatch):
    run, calls, read = quick_run(), [], networks.Frozen.__call__
    monkeypatch.setattr(networks.Frozen, "__call__", lambda *given: calls.append(1) or read(*given))
    content, other = notes(60, seed=5).to_csv().encode(), run_of(notes(120, seed=6), max_epochs=1).dataset

    def watched(work):
        reply = None
        while True:
            before = len(calls)
            try:
                step = work.send(reply)
            except StopIteration:
                return
            reply = step.function() if isinstance(step, Call) else None
            yield len(calls) - before

    for work in (score_in_memory(run.model, content, ReadOptions()), find_suspects(other, run.recipe)):
        assert max(watched(work)) == 1


def test_the_command_takes_text_and_like_repeats_it(tiny, tmp_path, capsys):
    table, first, second = (str(tmp_path / name) for name in ("notes.csv", "first.bqr", "second.bqr"))
    notes(120).to_csv(table, index=False)
    assert main(["fit", table, "--target", "mood", "--text", "pretrained", "--epochs", "2", "--out", first]) == 0
    assert main(["fit", table, "--like", first, "--out", second]) == 0
    assert load_model(second).text == "pretrained"
    capsys.readouterr()
    assert main(["predict", second, table, "--out", str(tmp_path / "scored.csv"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 120
    assert main(["fit", table, "--target", "mood", "--text", "word"]) == 2
    assert '"words" needs none' in capsys.readouterr().err


def test_a_download_is_told_with_its_size_and_happens_only_for_text(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(files._Transfer, "fetch", lambda *_: None)
    table, model = notes(60), BQRClassifier(text="pretrained", max_epochs=1)
    model.fit(table[["shop"]], table["mood"])
    assert not capsys.readouterr().err
    with pytest.raises(InputError, match="not been downloaded"):
        model.fit(table[["note"]], table["mood"])
    assert "all-MiniLM-L6-v2 from huggingface.co (91 MB)" in capsys.readouterr().err


def test_the_english_encoder_knows_words_that_training_never_had(tmp_path):
    english_encoder()
    table = notes(240, length=3)
    model = BQRClassifier(text="pretrained", random_state=0).fit(table[["shop", "note"]], table["mood"])
    save_model(model, tmp_path / "model.bqr")
    rows = rows_of("the coffee was wonderful", "the coffee was horrible")
    scored = score_rows(load_model(tmp_path / "model.bqr"), rows)
    assert scored["bqr_prediction"].tolist() == ["glad", "cross"]
    assert '("horrible"' in scored["bqr_reason_1"][1]
    np.testing.assert_allclose(scored["bqr_probability"], model.predict_proba(rows)[:, 1], atol=1e-6)


def test_the_english_encoder_gets_89_percent_of_the_reviews_right(data_dir):
    english_encoder()
    reviews = next(datasets(data_dir))[1]
    assert np.mean([figures(reviews, "pretrained", seed)["BQR, pretrained"][1] for seed in range(5)]) >= 0.89
