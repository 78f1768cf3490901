import numpy as np
import pytest

from app import MENU
from bqr_core.data.pictures.cells import pixels_of
from bqr_core.data.twists import Twist
from bqr_ui.frame import FAULT
from bqr_ui.navigation import page_file
from tests.pages.test_data import click, text, upload, uploaded_dataset
from tests.pictures import picture_dataset, saved, tile_files, tiles, zip_of
from tests.tiny_encoders import tiny_picture_encoder

QUICK = {"epochs": 20, "members": 2}
PAGES = [path for name in ("Build", "Understand", "Use") for path, _, _ in MENU[name]]


def go(page, path, **link):
    page.query_params.update(link)
    page.switch_page(str(page_file(path))).run()
    assert not page.exception
    assert FAULT not in [error.value for error in page.error]
    return page


def with_a_table(count, seed=0):
    """Tiles in one folder, with a table that gives their labels and one more input."""
    pixels, stained = tiles(count, seed)
    rows = [f"{n}.png,{n % 7 + 2 * stained[n]},{('clean', 'stained')[int(stained[n])]}" for n in range(count)]
    table = {"labels.csv": "\n".join(["file,age,label", *rows]).encode()}
    return zip_of({f"{n}.png": saved(one) for n, one in enumerate(pixels)} | table)


@pytest.mark.parametrize("content", [zip_of(tile_files(120)), with_a_table(120)], ids=["folders", "table"])
def test_every_page_works_on_pictures_and_spells_none_out(open_page, charts, content):
    page = upload(open_page("data", **QUICK), content, "tiles.zip")
    assert uploaded_dataset(page).picture == "picture"
    for path in PAGES:
        assert not go(page, path).error, path
        assert "base64" not in text(page) + str(charts(page) if path not in ("explain", "what_if") else "")
    assert "Scored 30 rows" in text(click(go(page, "score"), "Try it on the held-out rows"))
    go(page, "monitor").file_uploader[-1].upload("later.zip", with_a_table(60, seed=1)).run()
    assert not page.error
    assert "60" in text(page)


def test_a_case_can_take_the_visitors_own_picture(open_page):
    page = go(upload(open_page("data", **QUICK), zip_of(tile_files(120)), "tiles.zip"), "what_if")
    assert not page.warning
    assert "unlike the training pictures" in upload(page, saved(np.zeros((90, 60), np.uint8)), "a.png").warning[0].value
    assert "edits" not in page.query_params
    assert "cannot be read as a picture" in upload(page.run(), b"words", "b.png").error[0].value


def test_mended_labels_keep_their_pictures(open_page):
    files = tile_files(240, faintest=50)
    files = {name.replace("clean/000", "stained/wrong"): content for name, content in files.items()}
    page = go(upload(open_page("data"), zip_of(files), "tiles.zip"), "noise", lab="labels")
    before = uploaded_dataset(page)
    click(click(page, next(one.label for one in page.button if "Flip all" in one.label)), "Use it on every page")
    after = uploaded_dataset(page)
    assert after.features.equals(before.features)
    assert after.table["file"].iloc[after.corrected].str.contains("wrong").sum() >= 3  # of 5


def test_the_encoder_is_offered_for_large_pictures_and_fetched_only_when_asked(open_page, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: pytest.fail("nobody asked"))
    page = upload(open_page("data", **QUICK), zip_of(tile_files(40, side=96)), "tiles.zip")
    assert any("For photographs" in caption.value for caption in page.caption)
    next(box for box in page.selectbox if box.label == "Read pictures as").set_value("pretrained").run()
    assert "Download it (88 MB)" in [button.label for button in go(page, "confidence").button]


def test_pages_work_through_an_encoder(open_page, charts, tmp_path, monkeypatch):
    monkeypatch.setenv("BQR_PICTURE_ENCODERS", str(tiny_picture_encoder(tmp_path / "tiny")))
    page = upload(open_page("data", pictures="pretrained", **QUICK), with_a_table(60), "tiles.zip")
    for path, chart in [("explain", "parts-0"), ("what_if", "parts"), ("bands", "bands")]:
        assert chart in charts(go(page, path)), path
    assert "Pretrained" in page.sidebar.caption[-1].value


def test_an_insider_speckles_its_share_of_the_pictures():
    dataset = picture_dataset(tile_files(40))
    spoilt, _ = Twist("insider", 0.25).apply(dataset.features, dataset.labels, seed=0)
    before, after = (pixels_of(table["picture"], 32).astype(float) for table in (dataset.features, spoilt))
    noise = (after - before).std(axis=(1, 2, 3)) / before.std(axis=(1, 2, 3))
    assert np.sort(noise) == pytest.approx([0] * 30 + [2] * 10, abs=0.2)
