"""The app with a keyboard alone, and on a phone."""

from playwright.sync_api import expect

QUICK = "data=business&rows=600&members=2&epochs=6"

# The words that a chart draws outside its own box.
CLIPPED = """charts => charts.flatMap(chart => {
    const box = chart.getBoundingClientRect();
    const outside = ({width, left, right, bottom}) =>
        width && (left < box.left - 2 || right > box.right + 2 || bottom > box.bottom + 2);
    const words = [...chart.querySelectorAll("svg.main-svg text")];
    return words.filter(word => outside(word.getBoundingClientRect())).map(word => word.textContent);
})"""


def press_on(app, control, key):
    """Tab until the control has the focus, and press a key there."""
    for _ in range(60):
        app.page.keyboard.press("Tab")
        if control.evaluate("element => element === document.activeElement"):
            app.page.keyboard.press(key)
            return app.settle()
    raise AssertionError(f"The Tab key never reaches {control}")


def test_a_visitor_with_only_a_keyboard_sets_a_cap_and_takes_the_model_away(app):
    role = app.open(f"?{QUICK}").page.get_by_role
    press_on(app, app.page.get_by_test_id("stSidebar").get_by_role("link", name="Decide"), "Enter")
    expect(role("heading", name="Which cases need a person?")).to_be_visible()
    press_on(app.settle(), role("slider"), "ArrowRight")
    app.page.wait_for_url("**max_error=0.105**")
    with app.page.expect_download() as download:
        press_on(app.settle(), role("button", name="Download the model"), "Enter")
    assert download.value.suggested_filename.endswith(".bqr")


def test_on_a_phone_nothing_is_clipped_covered_or_off_to_the_side(new_visitor):
    app = new_visitor(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True, color_scheme="dark")
    for page in ("data", "explain", "decide", "score"):
        assert app.open(f"{page}?{QUICK}").charts
        assert app.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth"), page
        assert app.page.locator(".js-plotly-plot").evaluate_all(CLIPPED) == [], page
        assert not app.page.locator(".modebar-btn").count(), page
        assert not app.page.get_by_test_id("stElementToolbar").filter(visible=True).count(), page
