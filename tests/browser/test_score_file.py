"""A file that is written another way than the training file raises a question, and the page can settle it."""

import pandas as pd

from benchmarks.serving import serve
from tests.parcels import as_csv, parcels


def test_doubtful_rows_leave_review_once_the_questions_are_answered(new_visitor, tmp_path, monkeypatch):
    table = parcels(200)[["load", "chill", "sent", "damaged"]]
    table.insert(0, "seen", pd.date_range("2024-01-01", periods=200, freq="7h"))
    (tmp_path / "parcels.csv").write_bytes(as_csv(table))
    new = table[:3].assign(sent="04/02/2024", seen="2024-01-09 10:00+09:00", chill=["abc", "-4", ""])
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    with serve() as server:
        app = new_visitor(server.url).open("what_if?data=parcels&epochs=2&what_if=score")
        page = app.page
        page.locator("input[type=file]").set_input_files(
            {"name": "new.csv", "mimeType": "text/csv", "buffer": as_csv(new)}
        )
        page.get_by_text("(3 as unfamiliar)").wait_for()
        assert all(cause in app.settle().text for cause in ("date order is a guess", "have an offset", '"abc"'))

        def control(label):
            if not page.get_by_test_id("stPopoverBody").is_visible():
                page.get_by_role("button", name="How it is read").click()
            return page.get_by_test_id("stPopoverBody").get_by_label(label).and_(page.locator("input"))

        app.choose(control("Date order"), "day first", exact=False)
        page.get_by_text("date order is a guess").wait_for(state="detached")
        app.settle()
        control("Time zone").fill("Asia/Tokyo")
        page.keyboard.press("Enter")
        page.get_by_text("(1 as unfamiliar)").wait_for()
        app.settle()
        app.choose(control("Values that mark a gap"), "abc", exact=False)
        page.get_by_text("as unfamiliar").wait_for(state="detached")
        assert "Scored 3 rows" in app.settle().text
        page.reload()
        assert "converted to Asia/Tokyo" in app.settle().text


def test_an_audited_file_has_the_same_draw_in_each_format(app):
    page = app.open("score?data=d2&rows=1000").page
    page.get_by_role("button", name="Try it on the held-out rows").click()
    page.get_by_text("Scored 250 rows").wait_for()
    app.settle().page.get_by_role("button", name="Audit").click()
    page.get_by_role("spinbutton", name="Automatic answers to check").fill("50")
    page.keyboard.press("Enter")
    page.get_by_text("a chance of 50%").wait_for()
    app.settle().page.keyboard.press("Escape")
    page.get_by_test_id("stPopoverBody").wait_for(state="hidden")

    def fetched(ending):
        with page.expect_download() as download:
            app.settle().page.get_by_role("button", name="Download the scored file").first.click()
        assert download.value.suggested_filename.endswith(ending)
        return download.value.path()

    plain = pd.read_csv(fetched(".csv"))
    app.choose("Format", "Excel")
    assert pd.read_excel(fetched(".xlsx"), engine="calamine")["bqr_audit"].equals(plain["bqr_audit"])
    assert 0 < plain["bqr_audit"].sum() < 250
