"""A learner takes a lesson, and then reads a page's Python."""

from playwright.sync_api import expect

from bqr_ui.panels.lessons.text import read_lessons


def test_a_learner_predicts_tries_and_is_answered(app):
    def click(name):
        app.page.get_by_role("button", name=name).click()
        return app.settle()

    app.open("lessons?lesson=confidence")
    app.page.get_by_text(read_lessons()["confidence"].options["some"]).click()
    app.settle()
    assert click("Lock in my prediction").charts == ["retention", "error"]
    assert "Your prediction held" in click("Show the answer").text
    before = app.text

    app.page.get_by_role("slider").press("PageUp")
    app.page.wait_for_url("**delta=**")
    assert app.settle().chart("retention")["layout"]["shapes"][0]["x0"] == float(app.link["delta"]) > 0
    assert app.text != before

    assert click("Next lesson").link["lesson"] == "noise"
    assert app.charts == ["classes"]


def test_the_python_unfolds_and_follows_a_slider(app):
    app.open("confidence?data=d4&rows=400&members=1&epochs=3&delta=0.1")
    app.page.get_by_text("Show the Python").click()
    code = app.page.get_by_test_id("stCode")
    expect(code).to_contain_text('make_dataset("d4", n_rows=400', timeout=120_000)
    app.settle().page.get_by_role("slider").press("ArrowRight")
    expect(code).to_contain_text("confidence >= 0.11", timeout=120_000)
