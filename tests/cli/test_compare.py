"""``--model`` and ``--compare``: the JSON, the text, the report and the saved file tell one story."""

import html
import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest

from bqr_core.cli import main
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.compare.comparison import compare
from tests.rivals import loan_field, loans

FIT = "fit loans.csv --target default --current-score points --layers 8 --epochs 8 --device cpu --costs 10 5 1"


@pytest.fixture
def bqr(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    loans().to_csv("loans.csv", index=False)

    def bqr(line):
        assert main(shlex.split(line)) == 0
        return capsys.readouterr().out

    return bqr


def test_the_json_the_text_and_the_report_give_the_studys_numbers(bqr, tmp_path):
    text = bqr(f"{FIT} --compare --model mix --report report.html")
    report = re.sub(r"<script.*?</script>", "", (tmp_path / "report.html").read_text(encoding="utf-8"), flags=re.S)
    command = html.unescape(re.sub("<.*?>", "", re.search("<pre>(.*?)</pre>", report)[1]))
    result = json.loads(bqr(f"{command.removeprefix('bqr ')} --json"))
    entries = result["comparison"]
    assert entries == compare(loan_field(), Goal(miss_cost=10, false_alarm_cost=5, review_cost=1)).summary()
    assert (result["model"], result["held_out"]["auc"]) == ("mix", entries[3]["auc"])
    for entry in entries:
        figures = f"{entry['auc']:.3f}", f"{entry['log_loss']:.3f}"
        assert "   ".join(figures) in text
        assert "</td><td>".join(figures) in report


@pytest.mark.parametrize("name", ["logistic", "trees", "mix"])
def test_a_saved_rival_scores_the_held_out_rows_as_it_did_in_training(bqr, name):
    result = json.loads(bqr(f"{FIT} --model {name} --out model.bqr --report report.html --json"))
    assert (result["model"], result["comparison"]) == (name, None)
    bqr("predict model.bqr loans.csv --out scored.csv")
    held_out = loan_field().runs[name].held_out
    scored = pd.read_csv("scored.csv").iloc[held_out.positions]
    np.testing.assert_allclose(scored["bqr_probability"], held_out.scores.probability, atol=1e-6)
    assert (scored["bqr_decision"] == "review").sum() == result["policy"]["held_out"]["reviewed"]


def test_a_rival_on_a_numeric_target_says_which_settings_it_ignores(bqr):
    result = json.loads(bqr("fit --sample diabetes --model trees --alpha auto --json"))
    assert any("settings do not apply" in note for note in result["notes"])
    assert result["held_out"]["auc"] > 0.7
