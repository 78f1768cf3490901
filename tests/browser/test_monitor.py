"""A colleague with only the model file finds the promise broken, trains again, and compares old with new."""

import json

import pandas as pd
from playwright.sync_api import expect

from bqr_core.cli import main
from tests.browser.test_handover import download

FIT = "--target Default --split-by approved --max-error 0.1 --model trees"


def upload(app, label, path):
    chooser = app.page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input[type=file]")
    before = chooser.element_handle()
    chooser.set_input_files(path)
    app.page.wait_for_function("chooser => !chooser.isConnected", arg=before)
    return app.settle()


def test_the_loop_closes_in_the_app_as_in_the_command(app, data_dir, tmp_path, capsys):
    def bqr(*words, status=0):
        assert main([*map(str, words), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    def shows(text):
        expect(app.page.get_by_text(text).first).to_be_visible()
        return app.settle()

    earlier, later = (data_dir / "decisions" / f"loans_{years}.csv" for years in ("to_2005", "2006_2007"))
    old, new = tmp_path / "old.bqr", tmp_path / "new.bqr"
    assert bqr("fit", earlier, *FIT.split(), "--out", old)["policy"]["standing"] == "back-test"
    checked = bqr("check", old, later, status=3)
    bqr("fit", later, earlier, "--like", old, "--out", new)
    compared = bqr("check", new, later, "--against", old)["against"]

    upload(upload(app.open("monitor?rows=200&epochs=1"), "Open a saved model", old), "Cases to check", later)
    assert checked["since"] in shows("The promise is broken since").text
    assert app.chart("period_0")["data"][0]["y"] == [period["value"] for period in checked["periods"]]

    app.page.get_by_role("button", name="Train again with the same choices").click()
    upload(shows("settings and goal are those of"), "upload your own", earlier)
    app.page.get_by_role("button", name="Stack it with").click()
    shows("of 1,965 rows").go("Monitor").page.get_by_role("link", name="Compare it with").click()
    shows(f"On {compared['rows']} cases that neither trained on")
    changed = pd.read_csv(download(app, "cases whose decision changes", tmp_path))
    assert (compared["rows"], len(changed)) == (491, compared["changed"])
    assert changed["approved"].min() >= pd.read_csv(later)["approved"].sort_values().iloc[-491]
    assert compared["differences"]["log_loss"]["interval"][1] < 0
