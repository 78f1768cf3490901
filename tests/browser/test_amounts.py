"""An analyst sets costs from a loan's size, and picks a model. Page, report, command and saved file must agree."""

import html
import json
import re
import shlex

import numpy as np
import pandas as pd

from bqr_core.cli import main
from bqr_core.data.split import split_rows
from bqr_core.records import MODELS
from bqr_core.words import money
from tests.browser.test_groups import unfold
from tests.browser.test_handover import download, upload, words
from tests.cli.arguments import dataset_from


def test_costs_from_the_amount_reach_a_colleague(new_visitor, data_dir, tmp_path, monkeypatch, capsys):
    source = data_dir / "decisions" / "loans_to_2005.csv"
    app = upload(new_visitor().open("data"), source)
    unfold(app, "Current score").choose("Amount at stake", "GrAppv", until="is the amount at stake")
    app.go("Decide").choose("Goal", "Lowest cost", until="Reviewing nothing costs")
    review = app.page.get_by_test_id("stNumberInput").filter(has_text="Of a review").locator("input")
    review.fill("1500")
    review.press("Enter")
    app.page.wait_for_url(re.compile("review_cost=1500"))
    rivals = app.settle().go("Compare").page.get_by_role("button", name=re.compile("^Use "))
    rivals.filter(has_text=MODELS["mix"]).click()
    app.page.wait_for_url(re.compile("use=mix"))
    page, bar = words(app.settle().go("Decide").text), app.chart("answers")["data"]
    model, report = download(app, "model", tmp_path), html.unescape(download(app, "report", tmp_path).read_text())

    monkeypatch.chdir(source.parent)
    command = shlex.split(re.sub("<.*?>", "", re.search("<pre>(.*?)</pre>", report)[1]))[1:]
    assert command[command.index("--model") + 1] == "mix"
    assert main([*command, "--json"]) == 0
    policy = json.loads(capsys.readouterr().out)["policy"]
    assert (policy["goal"]["review_cost"], policy["goal"]["miss_share"]) == (1500, 0.5)
    for name in ("mean", "review_nothing"):
        figures = map(money, (policy["cost"][name], *policy["cost"][f"{name}_interval"]))
        told = words("{} a case (95% interval {} to {})".format(*figures))
        assert told in page and told in words(report)

    dataset = dataset_from(command)
    assert main(["predict", str(model), str(source), "--out", str(tmp_path / "scored.csv")]) == 0
    rows = pd.read_csv(tmp_path / "scored.csv").iloc[split_rows(dataset, seed=0).held_out]
    auto, yes, lost = rows["bqr_decision"] == "auto", rows["bqr_prediction"] == 1, rows["Default"] == 1
    shares = [(auto & ~yes).mean(), (~auto).mean(), (auto & yes).mean()]
    np.testing.assert_allclose([part["x"][0] for part in bar], shares)
    mistakes = np.where(lost, 10 + 0.5 * rows["GrAppv"], 5 + 0.05 * rows["GrAppv"]) * (yes != lost)
    np.testing.assert_allclose(np.where(auto, mistakes, 1500).mean(), policy["cost"]["mean"])
    assert (rows["bqr_expected_loss"][auto] <= 1500).all()
