import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.monitoring import loans
from bqr_core.cli import main

FIT = "--target lost --model logistic --max-error 0.15 --split-by day"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A year of loans, then a year in which the large ones are lost; a model of the first, and one of both."""
    folder, table = tmp_path_factory.mktemp("check"), loans(2400, np.random.default_rng(0))
    table = table.assign(day=pd.date_range("2020-01-01", periods=2400, freq="7h").normalize())
    table.insert(0, "loan_id", [f"L{number}" for number in range(2400)])
    table.loc[(table.index >= 1200) & (table["size"] > 1500), "lost"] = 1
    for name, rows in (("old", table[:1200]), ("new", table[1200:]), ("both", table)):
        rows.to_csv(folder / f"{name}.csv", index=False)
    for name in ("old", "both"):
        assert main(["fit", str(folder / f"{name}.csv"), *FIT.split(), "--out", str(folder / f"{name}.bqr")]) == 0
    return folder


@pytest.fixture
def bqr(folder, monkeypatch, capsys):
    def bqr(line, status=0):
        capsys.readouterr()
        assert main([*line.split(), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status == 2 else json.loads(printed.out)

    monkeypatch.chdir(folder)
    return bqr


def test_a_broken_promise_exits_with_3_from_a_raw_a_scored_and_a_joined_file(bqr):
    raw = bqr("check old.bqr new.csv", 3)
    new = pd.read_csv("new.csv")
    new.drop(columns="lost").to_csv("bare.csv", index=False)
    new[["lost", "loan_id"]].sample(frac=1, random_state=0).to_excel("outcomes.xlsx", index=False)
    bqr("predict old.bqr bare.csv --out scored.csv --no-reasons --audit 0.1")
    scored = pd.read_csv("scored.csv")
    automatic = scored["bqr_decision"] == "auto"
    assert (raw["status"], raw["rows"], raw["decided"]) == ("broken", 1200, automatic.sum())
    assert raw["wrong"] == (scored["bqr_prediction"] != new["lost"])[automatic].sum()
    assert new["day"].min() <= raw["since"] <= raw["shown_by"] <= new["day"].max()
    joined = bqr("check old.bqr scored.csv --outcomes outcomes.xlsx --key loan_id", 3)
    assert joined | {"keys": None} == raw
    assert bqr("check old.bqr scored.csv")["status"] == "too_early"


def test_two_models_are_compared_on_the_rows_that_neither_trained_on(bqr):
    found = bqr("check both.bqr both.csv --against old.bqr --out changed.csv --report check.html")
    table, answers = pd.read_csv("both.csv"), {}
    latest = table[-found["against"]["rows"] :]
    assert len(latest) == pytest.approx(600, abs=3)
    assert (found["status"], found["seen"]) == ("too_early", 2400)
    latest.to_csv("latest.csv", index=False)
    for name, key in (("both", "model"), ("old", "against")):
        bqr(f"predict {name}.bqr latest.csv --out scored.csv --no-reasons")
        scored, differences = pd.read_csv("scored.csv"), found["against"]["differences"]
        assert differences["auc"][key] == pytest.approx(roc_auc_score(scored["lost"], scored["bqr_probability"]))
        assert differences["log_loss"][key] == pytest.approx(log_loss(scored["lost"], scored["bqr_probability"]))
        answers[name] = scored["bqr_prediction"].where(scored["bqr_decision"] == "auto", -1)
    assert differences["log_loss"]["interval"][1] < 0
    assert (
        pd.read_csv("changed.csv")["loan_id"].tolist() == scored["loan_id"][answers["old"] != answers["both"]].tolist()
    )
    assert "Against old.bqr" in Path("check.html").read_text(encoding="utf-8")
    assert bqr("check old.bqr old.csv --against both.bqr")["against"]["rows"] == 0


def test_models_of_different_outcomes_are_not_compared(bqr):
    bqr("fit old.csv --target lost --positive 0 --model logistic --out flipped.bqr")
    assert bqr("check flipped.bqr new.csv")["status"] == "no_promise"
    assert "different questions" in bqr("check old.bqr new.csv --against flipped.bqr", 2)


def test_a_version_1_model_is_checked_and_says_what_it_lacks(bqr):
    first = Path(__file__).parents[1] / "models" / "version_1"
    rows = pd.read_csv(first / "rows.csv", dtype=str, sep=";")
    rows.assign(damaged="yes").to_csv("parcels.csv", index=False, sep=";")
    expected, found = pd.read_csv(first / "expected.csv"), bqr(f"check {first / 'model.bqr'} parcels.csv")
    automatic = expected[expected["bqr_decision"] == "auto"]
    assert (found["decided"], found["wrong"]) == (len(automatic), (automatic["bqr_prediction"] == "no").sum())
    assert any("no baseline" in note for note in found["notes"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--key loan_id", "go together"),
        ("--out a.csv", "--against"),
        ("--report new.csv", "input"),
        ("--by dya", "day"),
    ],
)
def test_bad_flags_are_refused(bqr, flags, cause):
    assert cause in bqr(f"check old.bqr new.csv {flags}", 2)


def test_the_text_leads_with_the_verdict(bqr, capsys):
    assert main(["check", "old.bqr", "new.csv", "--against", "both.bqr", "--by", "region"]) == 3
    assert capsys.readouterr().out.startswith("The promise is broken")


def test_monthly_files_are_checked_together(bqr):
    new = pd.read_csv("new.csv")
    new[:500].to_csv("first.csv", index=False)
    new[500:].to_parquet("second.parquet")
    several, one = bqr("check old.bqr first.csv second.parquet", 3), bqr("check old.bqr new.csv", 3)
    assert several | {"notes": None} == one | {"notes": None}


def test_a_corrected_table_and_its_model_can_be_followed_by_plain_ones(bqr):
    old = pd.read_csv("old.csv")
    old.assign(lost=old["lost"].mask(old.index < 30, 0), bqr_recorded_lost=old["lost"]).to_csv(
        "mended.csv", index=False
    )
    mended = bqr("fit mended.csv --like old.bqr --out mended.bqr")
    both = bqr("fit mended.csv new.csv --like mended.bqr")
    assert mended["positives"] == old["lost"].sum()
    assert both["positives"] == mended["positives"] + bqr("fit new.csv --like mended.bqr")["positives"]
    assert not [note for note in mended["notes"] if "did not use" in note]
