"""Painting by mouse, touch and keyboard."""

import pandas as pd
from playwright.sync_api import expect

from bqr_core.data.drawings.drawing import MOST_POINTS, Drawing


def tool(app, name):
    return app.page.locator(".bqr-tools").get_by_role("button", name=name, exact=True)


def on_pad(app, x, y):
    """The pixel of a place from −1 to 1."""
    box = app.page.locator(".bqr-pad").bounding_box()
    return box["x"] + box["width"] * (1 + x) / 2, box["y"] + box["height"] * (1 - y) / 2


def drag(app, start, end):
    app.page.mouse.move(*on_pad(app, *start))
    app.page.mouse.down()
    app.page.mouse.move(*on_pad(app, *end), steps=3)
    app.page.mouse.up()


def linked(app):
    """The link's drawing, once it is the one on the canvas."""
    app.page.wait_for_function(
        "new URLSearchParams(location.search).get('drawing') === document.querySelector('.bqr-board')?.board.code"
    )
    return Drawing.read(app.settle().link["drawing"])


def test_two_clouds_are_painted_flipped_and_untwisted_and_then_open_elsewhere(app, new_visitor):
    tool(app.open("playground"), "Clear").click()
    for name, x in (("Yes", -0.5), ("No", 0.5)):  # with no wait for the server in between
        tool(app, name).click()
        drag(app, (x, -0.6), (x, 0.6))
    clouds = linked(app)
    places, labels = clouds.rows()
    assert len(labels) > 60 and (labels == (places[:, 0] < 0)).all() and list(labels) == sorted(labels, reverse=True)

    tool(app, "Ask").click()
    app.page.mouse.click(*on_pad(app, -0.5, 0))
    expect(app.page.locator(".bqr-spot")).to_contain_text("so yes.")
    tool(app, "Flip").click()
    drag(app, (-0.5, -0.6), (-0.5, 0.6))
    flipped = linked(app)
    assert flipped.flipped.any() and (flipped.rows()[1] ^ flipped.flipped == labels).all()
    app.page.get_by_role("slider", name="Untwist").press("ArrowRight")
    expect(app.page.locator("h5")).to_contain_text("α = 1.1")

    app.settle().page.go_back()
    app.page.wait_for_url(lambda url: "tilt" not in url)
    app.settle().page.go_back()
    app.page.wait_for_url(lambda url: clouds.code in url)
    assert linked(app) == clouds
    app.page.reload()
    tool(app.settle(), "Undo").click()
    assert linked(app) == flipped
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download as CSV").first.click()
    assert download.value.suggested_filename == "drawing_rows.csv"
    assert (pd.read_csv(download.value.path())["label"] == "yes").tolist() == flipped.rows()[1].tolist()

    app.settle().go("Confidence")
    other = new_visitor().open(app.page.url.removeprefix(app.url))
    expect(other.page.get_by_test_id("stSidebar")).to_contain_text(f"{len(labels)} rows")
    assert other.page.locator("h5").inner_text() == app.page.locator("h5").inner_text()


def test_a_finger_and_a_keyboard_paint_up_to_the_limit_and_draw_a_curve(new_visitor):
    app = new_visitor(viewport={"width": 390, "height": 760}, has_touch=True, is_mobile=True)
    nearly_full = Drawing("points", tuple((k % 250, k // 250, k % 2) for k in range(MOST_POINTS - 2)))
    pad = app.open(f"playground?drawing={nearly_full.code}").page.get_by_role("application")
    app.page.touchscreen.tap(*on_pad(app, 0.5, 0.5))
    for key in ("n", "ArrowLeft", "ArrowLeft", "Space", "ArrowUp", "Shift+ArrowUp"):
        pad.press(key)
    expect(pad).to_contain_text("at most 1,000 points")
    places, labels = linked(app).rows()
    assert len(labels) == MOST_POINTS and labels[-2] and abs(places[-2] - 0.5).max() < 0.02
    assert app.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    alpha = app.page.get_by_test_id("stSlider").last.bounding_box()
    assert alpha["y"] + alpha["height"] - pad.bounding_box()["y"] < 760 - 60  # on one screen, below the header

    tool(app, "Curve").tap()
    finger = app.page.context.new_cdp_session(app.page)
    for kind, place in (("touchStart", (-0.9, -0.6)), ("touchMove", (0, 0)), ("touchMove", (0.9, 0.6))):
        touch = dict(zip("xy", on_pad(app, *place), strict=True))
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [touch]})
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    x, height = linked(app).places[4:-4].T
    assert abs(height - x * 2 / 3).max() < 0.03
    expect(app.page.locator("h5")).to_contain_text("finds your curve")


def test_on_a_projector_the_picture_is_large_and_an_eraser_takes_what_it_passes(new_visitor):
    grid = Drawing("points", tuple((x, y, x < 128) for x in range(8, 256, 40) for y in (32, 128, 224)))
    app = new_visitor(viewport={"width": 1280, "height": 720}).open(f"playground?present=1&drawing={grid.code}")
    pad = app.page.get_by_role("application")
    expect(pad).to_be_in_viewport(ratio=0.99)
    assert pad.bounding_box()["width"] * pad.bounding_box()["height"] > 0.55 * 1280 * 720
    assert app.smallest_text >= 18
    tool(app, "Erase").click()
    drag(app, (-0.98, 0), (0.98, 0))
    assert linked(app).points == tuple(point for point in grid.points if point[1] != 128)
