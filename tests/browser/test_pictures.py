"""From a zip of two folders to new pictures scored by the saved model, and a digit drawn by hand."""

import pandas as pd
from playwright.sync_api import expect
from sklearn.metrics import roc_auc_score

from bqr_core.models.file.storage import read_model
from bqr_core.records import Recipe
from bqr_core.studies.training import train
from bqr_core.work import drain
from tests.browser.test_handover import download, upload
from tests.pictures import STROKES, picture_dataset, saved, tile_files, tiles, zip_of


def test_a_visitor_learns_from_two_folders_and_scores_new_pictures(new_visitor, tmp_path):
    files = tile_files(400, faintest=-20)  # so that some cannot be told
    (tmp_path / "tiles.zip").write_bytes(zip_of(files))
    app = new_visitor().open("data")
    upload(app, tmp_path / "tiles.zip")
    expect(app.page.locator(".bqr-gallery img")).to_have_count(16)

    expect(app.go("Train").page.get_by_text("of 100 held-out rows").first).to_be_visible()
    held_out = drain(train(picture_dataset(files), Recipe(), watch=False)).held_out
    least_sure = app.go("Confidence").page.locator(".bqr-gallery").first.locator("img")
    expect(least_sure).to_have_count(8)
    expect(least_sure.first).to_have_js_property("naturalWidth", 128)
    names = least_sure.evaluate_all("all => all.map(one => one.alt)")
    assert names == held_out.column("file").iloc[held_out.scores.confidence.argsort()[:8]].tolist()

    app.go("Decide").choose("Goal", "Fit the review capacity", until="Review at most")
    model_file = download(app, "model", tmp_path)
    policy = read_model(model_file).policy
    assert policy.goal.kind == "capacity"
    assert policy.no_below < policy.yes_above

    colleague = new_visitor().open("score?score=saved&rows=200&epochs=1")
    upload(colleague, model_file).page.get_by_role("radio", name="Score a file").click()
    colleague.page.get_by_text("Pictures to score").wait_for()
    (pixels, stained), loose = tiles(12, seed=1), []
    for name, picture in [*enumerate(pixels), ("blank", 0 * pixels[0])]:
        loose.append({"name": f"{name:0>2}.png", "mimeType": "image/png", "buffer": saved(picture)})
    colleague.settle().page.locator("input[type=file]").set_input_files(loose)
    colleague.page.get_by_text("Scored 13 rows").wait_for()
    expect(colleague.settle().page.locator(".bqr-gallery img[alt='blank.png']")).to_be_visible()
    scored = pd.read_csv(download(colleague, "scored file", tmp_path))
    assert scored["file"].tolist() == [file["name"] for file in loose]
    assert roc_auc_score(stained, scored["bqr_probability"][:12]) > 0.75
    between = scored["bqr_probability"].between(policy.no_below, policy.yes_above)
    assert (scored["bqr_decision"] == "review").tolist() == [*between[:12], True]


def test_a_three_becomes_an_eight_by_mouse_and_finger_and_keys_draw_too(new_visitor):
    app = new_visitor(has_touch=True).open("what_if?data=digits")
    page, finger = app.page, app.page.context.new_cdp_session(app.page)
    pad = page.get_by_role("application", name="A pad to draw a digit on")

    def on_pad(stroke):
        box = pad.bounding_box()
        return [{"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in stroke]

    for place, point in enumerate(on_pad(STROKES[0])):
        page.mouse.move(**point)
        if not place:
            page.mouse.down()
    page.mouse.up()
    page.get_by_text("Your drawing: 3, δ").wait_for()
    for stroke in STROKES[1:]:
        app.settle()
        for place, point in enumerate(on_pad(stroke)):
            kind = "touchMove" if place else "touchStart"
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.get_by_text("Now: 8").wait_for()
    assert "parts" in app.settle().charts

    page.get_by_role("button", name="Clear the pad").click()
    page.get_by_text("Now: 8").wait_for(state="detached")
    app.settle()
    pad.focus()
    page.keyboard.press("Shift+ArrowDown")
    page.get_by_text("Changed: picture").wait_for()
