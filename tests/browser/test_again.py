"""After a restart: the model and next month's files, dropped on Data together."""

import shlex

from playwright.sync_api import expect

from bqr_core.cli import main
from tests.cli.test_like import STATE, TABLE


def test_a_model_and_two_files_dropped_together_give_the_same_model_again(app, tmp_path):
    whole, old, new, model = (tmp_path / name for name in ("all.csv", "old.csv", "new.xlsx", "a.bqr"))
    TABLE.to_csv(whole, index=False)
    TABLE[:200].to_csv(old, index=False, sep=";", decimal=",")
    TABLE[200:].to_excel(new, index=False)
    flags = shlex.split(f"{STATE} --model logistic --split-by day --max-error 0.3")
    assert main(["fit", str(whole), *flags, "--out", str(model)]) == 0

    assert "If you saved a model" in app.open("data?data=upload").text
    chooser = app.page.locator("input[type=file]")
    before = chooser.element_handle()
    chooser.set_input_files([old, new, model])
    app.page.wait_for_function("chooser => !chooser.isConnected", arg=before)  # all three have left the box
    expect(app.page.get_by_text("settings and goal are those of")).to_be_visible()
    assert "of 300 rows" in app.settle().text
    assert app.link == {"data": "upload", "use": "logistic", "goal": "error", "max_error": "0.3"}
