"""From the front door to SHAP on a synthetic set, and links between visitors."""

from playwright.sync_api import expect


def test_a_newcomer_picks_a_set_and_sees_every_view_of_it(app):
    app.open("?rows=1000&epochs=20")
    app.go("Data")
    app.choose(app.page.get_by_role("combobox").first, "D2", exact=False)
    app.page.wait_for_url("**data=d2**")
    app.settle()

    app.go("Train")
    assert "of 250 held-out rows" in app.text
    assert app.charts == ["learning", "loss"]
    for title, words in [("Bands", "x"), ("Confidence", "δ"), ("Noise", "α"), ("Explain", "x")]:
        app.go(title)
        assert app.link.items() >= {"data": "d2", "rows": "1000", "epochs": "20"}.items()
        assert any(words in str(app.chart(name)["layout"]) for name in app.charts), title
        assert "D2" in app.page.get_by_test_id("stSidebar").inner_text()


def test_a_copied_link_gives_another_visitor_the_same_numbers(new_visitor):
    first = new_visitor(permissions=["clipboard-read", "clipboard-write"]).open("confidence?data=d4&rows=600&epochs=5")
    before = first.text
    first.page.get_by_test_id("stSlider").get_by_role("slider").first.press("ArrowRight")
    first.page.wait_for_url("**delta=**")
    after = first.settle().text
    assert after != before
    first.page.get_by_role("button", name="Copy link").click()
    expect(first.page.get_by_text("Copied.")).to_be_visible()

    second = new_visitor().open(first.page.evaluate("navigator.clipboard.readText()").removeprefix(first.url))
    assert second.text == after


def test_an_address_below_a_page_leads_to_that_page(app):
    for path in ("lessons/", "lessons/noise"):
        assert "When should a model not answer?" in app.open(f"{path}?lesson=confidence").text
