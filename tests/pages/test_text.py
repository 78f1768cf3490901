"""The choice of an encoder, and its download."""

import pytest

from bqr_core.pretrained import files
from bqr_ui.recipe import SETTINGS, EncoderSetting
from tests.texts import notes
from tests.tiny_encoders import tiny_text_encoder

LINK = {"data": "notes", "text": "pretrained", "epochs": 2}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    notes(120).to_csv(folder / "notes.csv", index=False)
    return folder


@pytest.fixture(autouse=True)
def fetched(folder, tmp_path, monkeypatch):
    """No encoder is here, and the hub cannot be reached."""
    attempts = []

    def fail(name, *_, **__):
        attempts.append(name)
        raise ConnectionError

    monkeypatch.setenv("BQR_SAMPLES_DIR", str(folder))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", fail)
    return attempts


def button(page, label):
    return next(one for one in page.button if one.label == label)


@pytest.mark.parametrize("path", ["train", "noise", "explain"])
def test_a_link_downloads_nothing_and_the_page_shows_the_size(open_page, fetched, path):
    assert button(open_page(path, **LINK), "Download it (91 MB)")
    assert not fetched


def test_offline_the_page_says_what_to_do_and_words_still_work(open_page, fetched):
    page = button(open_page("confidence", **LINK), "Download it (91 MB)").click().run()
    assert fetched == ["sentence-transformers/all-MiniLM-L6-v2"]
    assert "Try again when online" in page.error[0].value
    button(page, "Do without the encoder").click().run()
    assert not page.error
    assert "text" not in page.query_params
    assert page.slider


def test_without_the_extra_the_page_says_how_to_get_it(open_page, monkeypatch):
    monkeypatch.setattr(files, "find_spec", lambda _: None)
    assert "make run" in open_page("train", **LINK).error[0].value
    assert not open_page("data", **LINK).error
    assert not open_page("confidence", data="d1", rows=200, text="pretrained", epochs=2).error


def test_a_link_can_name_only_the_hosts_encoders_and_pages_work_with_one(open_page, tmp_path, monkeypatch, charts):
    monkeypatch.setenv("BQR_TEXT_ENCODERS", str(tiny_text_encoder(tmp_path / "tiny")))
    monkeypatch.setitem(SETTINGS, "text", EncoderSetting.of("Read text as", "text", "text", "words"))
    assert "must be one of words, pretrained." in open_page("data", **LINK | {"text": "evil/model"}).warning[0].value
    for path, chart in [("what_if", "probability"), ("explain", "waterfall")]:
        page = open_page(path, **LINK | {"text": "tiny"})
        assert "Pretrained, tiny" in page.sidebar.caption[-1].value
        assert chart in charts(page)
        assert page.get("html")
        assert not page.error
