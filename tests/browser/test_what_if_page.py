"""A colleague is sent a model file and has no data: they open it, try cases on it and score a file."""

import pandas as pd
import pytest

from bqr_core.cli import main
from bqr_core.models.file.storage import model_bytes
from tests.parcels import as_csv, parcel, parcel_model, parcels


def upload(app, name, content):
    with app.page.expect_response(lambda response: "upload_file" in response.url):
        app.page.locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": content}
        )


def shows(app, words):
    app.page.get_by_text(words).first.wait_for()
    return app.settle()


def view(app, name, words):
    app.page.get_by_role("radio", name=name).click()
    return shows(app, words)


def enter(app, label, text):
    app.page.get_by_role("spinbutton", name=label).fill(text)
    app.page.keyboard.press("Enter")


def chance_now(app):
    return app.chart("probability")["data"][-1]["x"][0]


def test_a_new_visitor_opens_a_saved_model_tries_cases_and_scores_a_file(app, new_visitor, tmp_path):
    model, new, out = (tmp_path / name for name in ("parcels.bqr", "new.csv", "scored.csv"))
    model.write_bytes(model_bytes(parcel_model()))
    new.write_bytes(as_csv(parcels(40, seed=1).replace({"crate": {"steel": "![x](/x.png) <b>"}})))

    app.open("what_if?what_if=saved&rows=300&epochs=3")
    upload(app, "cut.bqr", model.read_bytes()[:-9])
    shows(app, "The model file is damaged")
    upload(app, model.name, model.read_bytes())
    shows(app, 'tells "yes" from "no" for "damaged"')

    assert "A made-up case" in app.go("What if").text
    assert 'is below 25%, and "yes" when it is above 75%' in app.text
    enter(app, "load", "85")
    shows(app, "With 1 change")
    assert chance_now(app) == pytest.approx(parcel_model().predict(parcel(load=85)).probability[0])
    assert 'load is 85 (high), which points to "yes"' in app.text
    enter(app, "load", "8500")
    shows(app, "far outside the training range")
    assert "edits" not in app.link

    app.page.reload()
    shows(app, "review (unfamiliar values)")
    view(app, "Smallest change", "takes this case out of review: load from 8500")
    app.page.get_by_role("button", name="Try it").first.click()
    shows(app, "Now: yes")
    assert view(app, "Map", "Over this map").charts == ["map"]

    app.page.get_by_role("link", name="Score a file").click()
    shows(app, "Upload new rows")
    upload(app, new.name, new.read_bytes())
    shows(app, "Scored 40 rows")
    assert "![x](/x.png) <b>" in app.text
    upload(app, "narrow.csv", b"load,crate\n1,wood\n")
    assert "The file lacks columns" in shows(app, "The file lacks columns").text  # also once the box is emptied
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download the scored file").click()
    assert main(["predict", str(model), str(new), "--out", str(out)]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), pd.read_csv(out), atol=1e-12, rtol=0)
    assert download.value.suggested_filename == "new_scored.csv"
    assert view(app.go("What if"), "All rows", "of 40 scored rows").charts == ["shift"]

    stranger = new_visitor().open("what_if?model=upload&rows=300&epochs=3")
    assert "its file is needed" in stranger.text
    assert "damaged" not in stranger.text
