"""An analyst's own file, from the upload to every page."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from bqr_core import make_dataset
from tests.browser.driver import App
from tests.odd_names import FILE, FLAG, LEVELS, NUMBER, YES, odd_table

QUICK = "members=2&epochs=6&layers=32"
PAGES = ("Train", "Bands", "Confidence", "Noise", "Explain", "Learning rates", "What if", "Decide", "Score")

# What the odd names would turn into, if they were rendered.
RENDERED = (
    "strong:text-is('a'), b:text-is('b'), a:text-is('c'), em:text-is('h'), i:text-is('i'), u:text-is('no'), "
    "strong:text-is('j'), code:text-is('l'), del, s, img[alt=yes], .katex, .stMarkdownColoredText:text-is('f'), "
    "tspan:text-is('b'), tspan:text-is('i'), tspan:text-is('no'), strong:text-is('m'), tspan:text-is('n')"
)


def customers():
    """Saved as the telecom table is: a key first, and a space where a total is missing."""
    features, left = make_dataset("business", n_rows=600, random_state=1)
    total = (features["Monthly bill"] * features["Months as customer"]).round(2).astype(str)
    return features.assign(TotalCharges=total.mask(features.index < 11, " "), Churn=np.where(left, "Yes", "No"))


def upload(app, name, content):
    buffer = content.to_csv(index=False).encode() if isinstance(content, pd.DataFrame) else content
    chooser = app.page.locator("input[type=file]")
    before = chooser.element_handle()
    chooser.set_input_files({"name": name, "mimeType": "text/csv", "buffer": buffer})
    app.page.wait_for_function(
        "chooser => !chooser.isConnected", arg=before
    )  # the server took it, and offers a new one
    return app.settle()


def in_use(app):
    return app.page.get_by_test_id("stSidebar").inner_text().partition("In use:")[2]


def test_an_upload_reaches_every_page_and_survives_a_refresh(app):
    table = customers()
    upload(app.open(f"data?{QUICK}"), "customers.csv", table)
    assert f'"Churn" is "Yes" in {(table["Churn"] == "Yes").sum()} of 600 rows' in app.text
    assert "11 blank cells in TotalCharges" in app.text
    assert sum(sum(bar["y"]) for bar in app.chart("classes")["data"]) > 500
    app.page.get_by_test_id("stDataFrame").first.hover()
    expect(app.page.get_by_role("button", name="Search").first).to_be_visible()
    expect(app.page.get_by_label("Download as CSV").first).to_be_hidden()  # it would not escape formulas
    for title in PAGES:
        app.go(title)
        assert app.charts, title
        assert "customers.csv" in in_use(app), title
    app.page.reload()
    assert "customers.csv" in in_use(app.settle())
    assert "of 600 rows" in app.open("data").text


def test_bad_files_lose_nothing_and_visitors_stay_apart(app, new_visitor):
    upload(app.open("data"), "private.csv", customers())
    for content, cause in ((b"", "empty"), (customers().assign(Churn="No"), "only one class")):
        upload(app, "bad.csv", content)
        assert cause in app.text
        assert "Still in use: private.csv" in " ".join(app.text.split())
    upload(app, "second.csv", customers()[:500])
    upload(app, "private.csv", customers())
    assert "of 600 rows" in app.text
    assert app.page.get_by_role("combobox", name="Table").input_value() == "Your file: private.csv"

    other = new_visitor()
    other.open(app.page.url.removeprefix(app.url))
    assert "the file is needed" in other.text
    assert not {"private.csv", "bad.csv", "Churn"} & set(other.page.inner_text("body").replace('"', " ").split())
    upload(other, "theirs.csv", customers()[:400])
    assert "of 400 rows" in other.text
    app.page.reload()
    assert "private.csv" in in_use(app.settle())


def test_names_stay_literal_on_every_page(app):
    upload(app.open(f"data?{QUICK}"), FILE, odd_table())
    shown = {}
    for title in ("Data", *PAGES):
        app.go(title)
        assert not app.page.locator(RENDERED).evaluate_all("all => all.map(one => one.parentNode.outerHTML)"), title
        assert FILE in in_use(app), title
        drawn = " ".join(app.page.locator(".js-plotly-plot text").all_text_contents())
        shown[title] = " ".join(f"{app.text} {drawn}".split())
        assert not [code for code in ("&lt;", "&#37;", "&amp;") if code in shown[title]], title
    for title in ("Data", "Train", "Bands", "Explain", "What if"):
        assert NUMBER in shown[title], title
    for name in (LEVELS, FLAG):
        assert name in shown["Explain"]
        assert name in shown["What if"]
    assert YES in shown["Data"]
    assert YES in shown["Decide"]


def test_a_tab_is_told_when_another_replaces_the_upload(app):
    upload(app.open("data"), "first.csv", customers())
    assert "Another tab" not in app.text
    second = App(app.page.context.new_page(), app.url)
    upload(second.open("data"), "second.csv", customers()[:500])
    assert "Another tab" not in second.text
    assert "Another tab has changed your data" in app.go("Train").text


def test_streamlit_keeps_no_copy_of_a_file_that_was_taken_or_refused(app):
    app.open("data")
    for name, content in (("first.csv", customers()), ("bad.csv", b"\0" * 50_000), ("second.csv", customers()[:500])):
        with (
            app.page.expect_response(lambda response: response.request.method == "PUT") as sent,
            app.page.expect_response(lambda response: response.request.method == "DELETE") as freed,
        ):
            upload(app, name, content)
        assert (freed.value.url, freed.value.status) == (sent.value.url, 204)
    assert "second.csv" in in_use(app)


# Holds back each of the server's messages a little longer than the last, while window.slowLine is set.
SLOW_LINE = """window.WebSocket = class extends WebSocket {
    addEventListener(type, listener) {
        let line = Promise.resolve();
        const pause = () => window.slowLine && new Promise(done => setTimeout(done, 25));
        const late = event => { line = line.then(pause).then(() => listener(event)); };
        super.addEventListener(type, type === "message" ? late : listener);
    }
}"""


def test_on_a_slow_line_the_last_tables_choices_do_not_reach_the_next(app):
    app.page.add_init_script(SLOW_LINE)
    upload(app.open(f"data?{QUICK}"), "customers.csv", customers()).choose("Columns to leave out", "TotalCharges")
    rows = np.arange(200)
    app.page.evaluate("window.slowLine = true")
    upload(app, "loads.csv", pd.DataFrame({"load": rows % 37 / 3, "stops": rows % 7, "late": rows % 2}))
    app.page.evaluate("window.slowLine = false")
    assert "loads.csv" in in_use(app.settle())
    assert "learns it from 2 columns" in app.text  # the first column is not taken for the last table's key
