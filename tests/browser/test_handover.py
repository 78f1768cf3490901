"""From a raw file to a colleague's hands. The app, the command and the library must agree on every number."""

import html
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from bqr_core import load_model, read_table
from bqr_core.cli import main
from bqr_core.data.split import split_rows
from bqr_core.models.file.storage import read_model
from tests.cli.arguments import dataset_from

TABLES = {
    "telco_churn.csv": {"target": "Churn", "leaks": set(), "cap": "max_error", "edit": ("tenure", 60)},
    "ai4i2020_bom.csv": {
        "target": "Machine failure",
        "leaks": {"TWF", "HDF", "PWF", "OSF", "RNF"},
        "cap": "max_missed",
        "edit": ("Torque [Nm]", 68),
    },
}
NEW_ROWS = 200


def upload(app, path):
    chooser = app.page.locator("input[type=file]")
    before = chooser.element_handle()
    chooser.set_input_files(path)
    app.page.wait_for_function("chooser => !chooser.isConnected", arg=before)
    return app.settle()


def download(app, what, folder):
    with app.page.expect_download() as started:
        app.page.get_by_role("button", name=f"Download the {what}").click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def words(text):
    return "".join(text.split())  # a name that Markdown would act on is set apart as code


def unfold(app, *titles):
    for title in titles:
        app.page.locator("summary", has_text=title).click()
    return app.settle()


def leave_out(app, columns):
    box = app.page.get_by_test_id("stMultiSelect").filter(has_text="Columns to leave out")
    for column in sorted(columns):
        if column not in box.inner_text():
            app.choose(box.locator("input"), column)


def edit(app, column, value):
    """The chance that the page gives the case, once one of its values is changed."""
    field = app.page.get_by_test_id("stNumberInput").filter(has_text=column).locator("input")
    field.fill(str(value))
    field.press("Enter")
    app.page.get_by_text("Changed:").wait_for()
    return app.settle().chart("probability")["data"][-1]["x"][0]


@pytest.mark.parametrize("name", TABLES)
def test_an_analyst_hands_a_policy_to_a_colleague(name, new_visitor, data_dir, tmp_path, monkeypatch, capsys):
    table, source, new_rows = TABLES[name], data_dir / "messy" / name, tmp_path / "new.csv"
    new_rows.write_bytes(b"".join(source.read_bytes().splitlines(keepends=True)[: NEW_ROWS + 1]))

    analyst = upload(new_visitor().open("data"), source)
    assert f'"{table["target"]}" is' in analyst.text
    if table["leaks"]:
        assert "Possible leak" in analyst.go("Decide").text
        (tmp_path / "leaky").mkdir()
        assert "TWF" in read_model(download(analyst, "model", tmp_path / "leaky")).leaks
        analyst.go("Data").page.get_by_role("button", name="Leave them out").click()
        leave_out(analyst.settle(), table["leaks"])
    analyst.go("Decide").page.get_by_role("slider").press("ArrowLeft")
    analyst.page.wait_for_url(re.compile(f"{table['cap']}=0.095"))
    policy_text = unfold(analyst.settle(), "The rule", "every group", "Where does it fail", "rests on").text
    assert "Guaranteed with probability 90%" in policy_text
    assert "Possible leak" not in policy_text
    model, report = (download(analyst, what, tmp_path) for what in ("model", "report"))
    scored = download(upload(analyst.go("Score"), new_rows), "scored file", tmp_path)

    analyst.go("What if").choose("Start from", "A row I name")
    analyst.settle().page.get_by_role("textbox", name="Identifier or row").fill(str(read_table(new_rows).iloc[7, 0]))
    analyst.page.keyboard.press("Enter")
    edited = edit(analyst.settle(), *table["edit"])

    colleague = upload(new_visitor().open("what_if?what_if=saved&rows=200&epochs=1"), model)
    assert "Policy (guarantee, for at most 9.5%" in colleague.text
    colleague.page.get_by_role("link", name="Score a file").click()
    colleague.page.get_by_text("Rows to score").wait_for()
    (tmp_path / "colleague").mkdir()
    rescored = download(upload(colleague.settle(), new_rows), "scored file", tmp_path / "colleague")
    assert rescored.read_bytes() == scored.read_bytes()

    # The command, as the report gives it.
    report_text = report.read_text(encoding="utf-8")
    command = shlex.split(html.unescape(re.sub("<.*?>", "", re.search("<pre>(.*?)</pre>", report_text)[1])))[1:]
    monkeypatch.chdir(source.parent)
    again = {kind: str(tmp_path / f"again.{kind}") for kind in ("bqr", "html", "csv")}
    assert main([*command, "--out", again["bqr"], "--report", again["html"], "--json"]) == 0
    fitted = json.loads(capsys.readouterr().out)
    assert main(["predict", again["bqr"], str(new_rows), "--out", again["csv"]]) == 0
    assert not table["leaks"] & set(fitted["columns_used"])
    policy_notes = fitted["notes"][[note.startswith("Decides") for note in fitted["notes"]].index(True) :]
    assert [note for note in policy_notes if words(note) not in words(policy_text)] == []
    for made, downloaded in (("html", report), ("csv", scored), ("bqr", model)):
        assert (tmp_path / f"again.{made}").read_bytes() == downloaded.read_bytes(), made

    # The library, with the downloaded model.
    classifier, rows, answers = load_model(model), read_table(new_rows), pd.read_csv(scored)
    probability, policy = classifier.predict_proba(rows)[:, 1], fitted["policy"]
    np.testing.assert_allclose(answers["bqr_probability"], probability, atol=1e-6)
    np.testing.assert_allclose(answers["bqr_confidence"], classifier.predict_confidence(rows), atol=1e-6)
    automatic = (probability < policy["no_below"]) | (probability > policy["yes_above"])
    assert ((answers["bqr_decision"] == "auto") == (automatic & answers["bqr_warning"].isna())).all()
    case = rows.iloc[[7]].assign(**dict([table["edit"]]))
    assert edited == pytest.approx(classifier.predict_proba(case)[0, 1], abs=1e-9)

    dataset = dataset_from(command)
    held_out = split_rows(dataset, seed=0).held_out
    labels, probability = dataset.labels[held_out], classifier.predict_proba(dataset.features.iloc[held_out])[:, 1]
    assert np.mean((probability > 0.5) == labels) == fitted["held_out"]["accuracy"]
    no, yes, counts = probability < policy["no_below"], probability > policy["yes_above"], policy["held_out"]
    gaps = [np.sum(no | yes) - counts["decided"], np.sum(no & labels) - counts["missed"]]
    gaps.append(np.sum(yes & ~labels) - counts["false_alarms"])
    assert 0 <= min(gaps) <= max(gaps) <= counts["unfamiliar"]  # the library's arrays do not set those rows aside
