"""A learner takes a lesson, and then reads a page's Python."""

from playwright.sync_api import expect


def test_a_learner_predicts_tries_and_is_answered(app):
    def click(name):
        app.page.get_by_role("button", name=name).click()
        return app.settle()

    app.open("lessons?lesson=confidence")
    app.page.get_by_text("A quarter to a half").click()
    app.settle()
    assert click("Lock in my prediction").charts == ["retention", "error"]
    assert "Your prediction held" in click("Show the answer").text
    assert "answers all 1,250 held-out rows" in app.text

    app.page.get_by_role("slider").press("PageUp")
    expect(app.page.get_by_text("Answering all, it gets")).to_be_visible(timeout=120_000)
    assert float(app.settle().link["delta"]) > 0

    assert click("Next lesson").link["lesson"] == "noise"
    assert app.charts == ["classes"]


def test_the_python_unfolds_and_follows_a_slider(app):
    app.open("confidence?data=d4&rows=400&members=1&epochs=3&delta=0.1")
    app.page.get_by_text("Show the Python").click()
    code = app.page.get_by_test_id("stCode")
    expect(code).to_contain_text('make_dataset("d4", n_rows=400', timeout=120_000)
    app.settle().page.get_by_role("slider").press("ArrowRight")
    expect(code).to_contain_text("confidence >= 0.11", timeout=120_000)
