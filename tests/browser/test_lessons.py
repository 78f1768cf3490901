"""Lessons on a phone, on a projector and in a class, and a page's Python."""

import io

import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from bqr_ui.panels.lessons.text import read_lessons

LESSONS = read_lessons()
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}


def button(app, name):
    return app.page.get_by_role("button", name=name)


def predict(app, lesson, option):
    app.settle().page.get_by_text(LESSONS[lesson].options[option]).click()
    expect(button(app, "Lock in my prediction")).to_be_enabled()
    button(app.settle(), "Lock in my prediction").click()
    app.page.get_by_role("slider").first.wait_for()
    return app.settle()


def test_on_a_phone_a_learner_predicts_tries_and_is_answered(new_visitor):
    app = predict(new_visitor(**PHONE).open("lessons?lesson=confidence"), "confidence", "some")
    for part in (app.page.get_by_test_id("stSlider"), app.page.locator(".js-plotly-plot")):
        expect(part).to_be_in_viewport(ratio=0.99)
    app.page.get_by_role("slider").press("PageUp")
    app.page.wait_for_url("**delta=**")
    assert app.settle().chart("both")["data"][0]["x"][-1] == float(app.link["delta"]) > 0

    button(app, "Show the answer").click()
    expect(app.page.get_by_text("Your prediction held")).to_be_in_viewport()
    why, onwards = app.settle().page.get_by_text("Why.").bounding_box(), button(app, "Next lesson")
    assert why["y"] < onwards.bounding_box()["y"]
    onwards.click()
    expect(app.page.get_by_role("heading", name=LESSONS["noise"].title)).to_be_in_viewport()

    menu = app.settle().page.get_by_test_id("stSidebar")
    app.page.get_by_test_id("stExpandSidebarButton").tap()
    menu.get_by_role("link", name="Data").tap()
    app.page.wait_for_url("**/data**")
    expect(menu).to_have_attribute("data-collapsed", "true")


def test_a_class_over_plain_http_scans_votes_and_waits_for_its_teacher(new_visitor, server):
    address = server.url.replace("127.0.0.1", "classroom.test")
    teacher = new_visitor(address, viewport={"width": 1280, "height": 720}).open("lessons?lesson=calibration&present=1")
    button(teacher, "Open a class").click()
    code = teacher.page.get_by_role("img", name="QR code")
    expect(code).to_be_in_viewport(ratio=0.99)
    link = zxingcpp.read_barcode(Image.open(io.BytesIO(teacher.settle().page.screenshot()))).text
    assert link == f"{address}lessons?join={teacher.link['join']}"
    assert "cannot open this link" not in teacher.text

    pupil = predict(new_visitor(address, **PHONE).open(link.removeprefix(address)), "calibration", "one")
    expect(teacher.page.locator(".st-key-tally")).to_contain_text(f"1 · {LESSONS['calibration'].options['one']}")
    pupil.page.reload()
    expect(pupil.page.get_by_text("when your teacher shows it")).to_be_visible()
    assert not button(pupil, "Lock in").count() and not button(pupil, "Show the answer").count()

    button(teacher.settle(), "Try it").click()
    teacher.page.locator(".js-plotly-plot[data-chart=chances]").wait_for()
    chart = teacher.settle().page.locator(".js-plotly-plot svg").first.bounding_box()
    assert chart["width"] * chart["height"] > 0.55 * 1280 * 720
    assert teacher.smallest_text >= 18
    button(teacher, "Show the answer").click()
    expect(pupil.page.get_by_text("Your prediction held")).to_be_visible()
    button(teacher.settle(), "Next lesson").click()
    expect(pupil.page.get_by_role("heading", level=1)).to_have_text(LESSONS["little_data"].title)

    assert not pupil.settle().page.evaluate("isSecureContext")
    button(pupil, "Copy link").click()
    expect(pupil.page.get_by_text("Copied.")).to_be_visible()
    pupil.page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    pupil.page.keyboard.press("ControlOrMeta+V")
    expect(pupil.page.locator("textarea")).to_have_value(pupil.page.url)

    button(teacher.settle(), "End the class").click()
    expect(pupil.page.get_by_text("There is no class")).to_be_visible()


def test_the_python_unfolds_and_follows_a_slider(app):
    app.open("confidence?data=d4&rows=400&members=1&epochs=3&delta=0.1")
    app.page.get_by_text("Show the Python").click()
    code = app.page.get_by_test_id("stCode")
    expect(code).to_contain_text('make_dataset("d4", n_rows=400', timeout=120_000)
    app.settle().page.get_by_role("slider").press("ArrowRight")
    expect(code).to_contain_text("confidence >= 0.11", timeout=120_000)
