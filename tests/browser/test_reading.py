"""Files that are not UTF-8 text, from the upload to the table in use."""

import io

import pandas as pd

from tests.browser.test_uploads import upload

ORDERS = pd.DataFrame({"load": [row * 7 % 40 + 0.5 for row in range(90)], "late": ["ano", "ne", "ne"] * 30})


def test_a_wrong_code_page_is_put_right_by_choosing_the_word_that_reads_well(app):
    upload(app.open("data"), "orders.csv", ORDERS.rename(columns={"late": "Zpět"}).to_csv(index=False).encode("cp1250"))
    assert '"Zpìt" is "ano" in 30 of 90 rows' in app.text
    app.page.get_by_role("button", name="Zpět (cp1250)").click()
    app.page.get_by_text("not Unicode").wait_for(state="detached")
    assert '"Zpět" is "ano" in 30 of 90 rows' in app.settle().text


def test_a_stata_file_is_read_with_its_labels_and_a_damaged_one_is_refused(app):
    ORDERS.astype({"late": "category"}).to_stata(file := io.BytesIO(), write_index=False)
    assert "Stata file is damaged" in upload(app.open("data"), "orders.dta", file.getvalue()[:600]).text
    assert '"late" is "ano" in 30 of 90 rows' in upload(app, "orders.dta", file.getvalue()).text
