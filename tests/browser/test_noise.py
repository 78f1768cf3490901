"""The noise lab, as a learner and as an analyst use it."""

import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.test_handover import download, upload
from tests.studies.noise.test_mending import parts


def test_a_learner_twists_the_labels_and_untwists_them(app):
    app.open("noise?data=d2&rows=2000&noise=20&tilt=1")
    twisted, untwisted, _ = app.chart("posteriors")["data"]
    assert untwisted["y"] == twisted["y"]

    app.page.get_by_role("slider").first.press("ArrowRight")
    expect(app.page.get_by_text("With 21% of the training labels flipped")).to_be_visible(timeout=120_000)
    app.settle().page.get_by_role("button", name="Choose α from the noisy labels alone").click()
    app.page.wait_for_url(lambda url: not re.search(r"tilt=1\b(?!\.)", url))
    twisted, untwisted, clean = (pd.Series(trace["y"]) for trace in app.settle().chart("posteriors")["data"])
    assert (untwisted - clean).abs().mean() < (twisted - clean).abs().mean() / 2

    app.page.get_by_role("radio", name="Why it works").click()
    app.page.wait_for_url("**lab=theory**")
    assert app.settle().charts == ["losses", "risk", "repair", "focal"]
    assert app.link["noise"] == "21"


def test_an_analyst_downloads_the_suspect_labels(app):
    app.open("noise?data=breast_cancer&lab=labels&planted=10")
    assert "upper bound" in app.text
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download the suspect labels").click()
    suspects = pd.read_csv(download.value.path())
    assert suspects["bqr_planted"][:20].mean() >= 0.9
    assert (suspects["bqr_label"] != suspects["bqr_prediction"]).all()


def test_check_my_labels_says_that_it_leaves_the_added_noise_out(app):
    app.open("noise?data=d2&rows=400&epochs=5&noise=30").page.get_by_role("radio", name="Check my labels").click()
    expect(app.page.get_by_text("labels as they are in the table")).to_be_visible(timeout=20_000)
    app.page.get_by_role("button", name="Flip 30% here too").click()
    expect(app.page.get_by_text("after we flipped 120")).to_be_visible()
    assert app.link["planted"] == "30"


def test_the_python_prints_the_pages_numbers_or_is_said_to_be_missing(app, capsys):
    app.open("noise?data=d1&rows=400&epochs=20&device=cpu").page.get_by_text("Show the Python").click()
    exec(app.page.get_by_test_id("stCode").inner_text(), {})
    verdict = app.page.get_by_role("heading", level=5).inner_text()
    printed = re.findall(r"\b\d+\.\d{3}\b", capsys.readouterr().out)
    assert len(printed) == 2 and all(number in verdict for number in printed)
    app.page.get_by_role("radio", name="Why it works").click()
    expect(app.page.get_by_text("no Python")).to_be_visible()


def test_flipped_labels_outlast_a_reload_and_reach_the_corrected_table(app, tmp_path):
    (tmp_path / "parts.csv").write_bytes(parts(400, 0.1)[0])
    page = upload(app.open("data"), tmp_path / "parts.csv").open("noise?data=upload&lab=labels").page
    page.get_by_role("button", name="Flip all").wait_for()
    app.settle().page.get_by_test_id("data-grid-canvas").focus()
    page.get_by_test_id("glide-cell-0-0").and_(page.locator("[aria-selected=true]")).wait_for(state="attached")
    page.keyboard.press("Space")
    page.get_by_text("You have flipped 1 label").wait_for()
    page.reload()
    page.get_by_text("You have flipped 1 label").wait_for()
    table = pd.read_csv(download(app.settle(), "corrected table", tmp_path))
    (changed,) = table.index[table["large"] != table["bqr_recorded_large"]]
    assert changed + 1 == pd.read_csv(download(app, "suspect labels", tmp_path))["bqr_row"][0]

    page.get_by_role("button", name="Flip all").click()
    page.get_by_text(re.compile(r"You have flipped \d+ labels")).wait_for()
    app.settle().page.get_by_role("button", name="Retrain with these flips").click()
    page.get_by_text("accuracy goes from").wait_for()
    app.settle().page.get_by_role("button", name="Use it on every page").click()
    page.get_by_text("parts_corrected.csv").first.wait_for()
    assert "labels as first recorded" in app.settle().go("Data").page.get_by_test_id("stMain").text_content()
