import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score

from bqr_core import load_model, make_dataset, read_table
from bqr_core.cli import build_parser, main
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.split import split_rows
from bqr_core.scoring.answers import OUTPUT_COLUMNS

QUICK = ("--members", "2", "--epochs", "8", "--layers", "16")


@pytest.fixture
def table(tmp_path):
    features, cancelled = make_dataset("business", n_rows=800, random_state=0)
    frame = features.assign(Joined=pd.date_range("2020-01-01", periods=800), Left=np.where(cancelled, "Yes", "No"))
    frame.to_csv(tmp_path / "customers.csv", index=False)
    return tmp_path / "customers.csv"


@pytest.fixture
def fit(capsys):
    def fit(*arguments):
        assert main(["fit", *map(str, arguments), *QUICK, "--json"]) == 0
        printed = capsys.readouterr()
        assert not printed.err
        return json.loads(printed.out)

    return fit


def test_the_figures_are_scikit_learns_for_the_saved_model_on_the_held_out_rows(fit, table, tmp_path):
    result = fit(table, "--target", "Left", "--seed", 3, "--out", tmp_path / "model")
    frame = read_table(table)
    held = frame.iloc[split_rows(build_dataset(Source.of("", frame), Choice(target="Left")), seed=3).held_out]
    p, y = load_model(tmp_path / "model").predict_proba(held)[:, 1], held["Left"] == "Yes"
    expected = {
        "rows": 200,
        "accuracy": accuracy_score(y, p > 0.5),
        "auc": roc_auc_score(y, p),
        "log_loss": log_loss(y, p),
    }
    assert {key: result["held_out"][key] for key in expected} == pytest.approx(expected, rel=1e-5)
    assert (result["rows_used"], result["positives"]) == (800, (frame["Left"] == "Yes").sum())
    assert "Customer ID" not in result["columns_used"]
    assert result["policy"] is None
    assert result == fit(table, "--target", "Left", "--seed", 3)


def test_groups_are_counted_as_the_saved_model_scores_the_held_out_rows(fit, table, tmp_path, capsys):
    question = [table, "--target", "Left", "--protect", "region", "--protect", "Plan", "--capacity", 0.3]
    result, frame = fit(*question, "--out", tmp_path / "model"), read_table(table)
    assert main(["predict", str(tmp_path / "model"), str(table), "--out", str(tmp_path / "scored.csv")]) == 0
    split = split_rows(build_dataset(Source.of("", frame), Choice(target="Left")), seed=0)
    held = pd.read_csv(tmp_path / "scored.csv").iloc[split.held_out]
    review, positive = held["bqr_decision"] == "review", held["Left"] == "Yes"
    yes, no = (~review & (held["bqr_prediction"] == answer) for answer in ("Yes", "No"))
    flags = pd.DataFrame({"rows": 1, "yes": yes, "no": no, "review": review, "positives": positive})
    flags = flags.assign(missed=no & positive, false_alarms=yes & ~positive)
    assert list(result["groups"]) == ["Region", "Plan"]
    for column, groups in result["groups"].items():
        expected = flags.groupby(held[column].fillna("(missing)")).sum().to_dict("index")
        assert {group["group"]: {key: group[key] for key in flags} for group in groups} == expected

    assert main(["fit", *map(str, question), *QUICK]) == 0
    printed, first = " ".join(capsys.readouterr().out.split()), result["groups"]["Plan"][0]
    assert '"{group}" {rows} {positives} {yes} {no} {review} {missed} {false_alarms}'.format(**first) in printed


def test_missing_values_are_matched_by_value_in_the_target_too(fit, tmp_path):
    lines = [f"{row % 7 / 2},{'-1.0' if row % 10 == 0 else row % 2}" for row in range(100)]
    (tmp_path / "coded.csv").write_text("\n".join(["x,y", *lines]))
    result = fit(tmp_path / "coded.csv", "--target", "y", "--missing=-1")
    assert (result["rows_used"], result["positives"]) == (90, 50)
    assert any(note.startswith("10 unlabelled rows") for note in result["notes"])


def test_a_double_dash_can_be_a_value():
    assert build_parser().parse_args(["fit", "table.csv", "--missing=--"]).missing == ["--"]


def test_several_positives_a_threshold_and_dropped_columns(fit, table):
    frame = pd.read_csv(table)
    plans = fit(table, "--target", "Plan", "--positive", "plus", "--positive", "Premium", "--drop", "Monthly bill")
    assert plans["positives"] == (frame["Plan"] != "Basic").sum()
    assert "Monthly bill" not in plans["columns_used"]
    ages = fit(table, "--target", "Age", "--threshold", "40")
    assert (ages["rows_used"], ages["positives"]) == (frame["Age"].count(), (frame["Age"] > 40).sum())
    # Nothing predicts age, so it is chance whether the model lands a row above the majority. The note must say which.
    rows, positives, accuracy = (ages["held_out"][key] for key in ("rows", "positives", "accuracy"))
    ahead = round(accuracy * rows) > max(positives, rows - positives)
    finding = "leads the majority class by no more than luck" if ahead else "no better than the majority"
    assert any(finding in note for note in ages["notes"])


def test_time_order_is_pointed_out_and_a_date_split_is_a_back_test(fit, table):
    assert any('time order by "Joined"' in note for note in fit(table, "--target", "Left")["notes"])
    result = fit(table, "--target", "Left", "--split-by", "Joined", "--max-error", "40%")
    assert any('held out: the latest by "Joined"' in note for note in result["notes"])
    assert (result["policy"]["standing"], result["policy"]["goal"]["max_error"]) == ("back-test", 0.4)


def test_unseen_groups_are_not_all_sent_to_review(fit, table):
    result = fit(table, "--target", "Left", "--split-by", "Region", "--max-missed", "0.3")
    assert any('groups in "Region"' in note for note in result["notes"])
    assert result["policy"]["held_out"]["unfamiliar"] < 10


@pytest.mark.parametrize(("column", "numeric"), [("Region", False), ("Months as customer", True)])
def test_a_split_by_group_says_that_its_column_is_no_input_and_its_numbers_no_order(fit, table, column, numeric):
    result = fit(table, "--target", "Left", "--split-by", column)
    (note,) = (note for note in result["notes"] if f'"{column}" is left out of the model' in note)
    assert ("split by a date column" in note) == numeric
    assert column not in result["columns_used"]


def test_cannot_certify_is_a_note(fit, table):
    result = fit(table, "--target", "Left", "--max-error", "0.001")
    assert any(note.startswith("Cannot certify") for note in result["notes"])
    assert result["policy"]["held_out"]["decided"] == 0


def test_alpha_auto_says_what_it_chose(fit):
    result = fit("--sample", "d2", "--rows", 600, "--alpha", "auto")
    assert result["rows_used"] == 600
    assert any(note.startswith("Automatic α") for note in result["notes"])


def test_people_get_the_same_figures_and_a_report(fit, table, tmp_path, capsys):
    held_out = fit(table, "--target", "Left")["held_out"]
    assert main(["fit", str(table), "--target", "Left", "--report", str(tmp_path / "report.html"), *QUICK]) == 0
    low, high = held_out["auc_interval"]
    assert f"AUC       {held_out['auc']:.3f}   {low:.3f} to {high:.3f}" in capsys.readouterr().out
    assert "customers.csv" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "required: command"),
        ("train", "invalid choice"),
        ("fit", "FILE"),
        ("fit FILE", 'such as --target "Left"'),
        ("fit absent.csv --target y", "absent.csv"),
        ("fit FILE --target Lfet", 'Did you mean "Left"'),
        ("fit FILE --target Left --drop regoin", 'Did you mean "Region"'),
        ("fit FILE --target Left --split-by joind", 'Did you mean "Joined"'),
        ("fit FILE --target Left --positive maybe", '"No" and "Yes"'),
        ("fit FILE --target Plan", "--positive"),
        ("fit FILE --target Age --threshold -1e3", "every row in one class"),
        ("fit FILE --target Age --threshold nan", "not a number"),
        ("fit FILE --target Age --threshold 3 --positive 4", "not both"),
        ("fit FILE --target Left --max-error 5", "--max-error must be a share"),
        ("fit FILE --target Left --max-error 0.1 --max-missed 0.1", "Choose one goal"),
        ("fit FILE --target Left --alpha 0", "--alpha"),
        ("fit FILE --target Left --seed -1", "--seed"),
        ("fit FILE --target Left --device abacus", "abacus"),
        ("fit FILE --target Left --levels 0.9,0.1", "levels must rise"),
        ("fit FILE --target Left --kind Age", "then ="),
        ("fit FILE --target Left --rows 500", "--sample"),
        ("fit FILE --target Left --out FILE", "overwritten"),
        ("fit FILE --target Left --out absent/model", "does not exist"),
        ("fit FILE --target Left --trget x", "unrecognized"),
        ("fit --sample diabetes --rows 500", "generated"),
        ("fit --sample d1 --decimal ,", "no flag on how to read"),
        ("fit --sample d9", "no sample called"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(table, capsys, arguments, words):
    assert main([str(table) if word == "FILE" else word for word in arguments.split()]) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert len(printed.err.splitlines()) == 1
    assert words in printed.err


def test_a_failed_report_leaves_the_old_model(table, tmp_path, monkeypatch):
    def fail(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("bqr_core.report.html.render_report", fail)
    (tmp_path / "model").write_text("old")
    outputs = ["--out", str(tmp_path / "model"), "--report", str(tmp_path / "report.html")]
    assert main(["fit", str(table), "--target", "Left", *outputs, *QUICK]) == 130
    assert (tmp_path / "model").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["customers.csv", "model"]


def test_only_a_terminal_sees_progress_and_only_on_stderr(table, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["fit", str(table), "--target", "Left", "--json", *QUICK]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out)["rows_used"] == 800
    assert "0% Reading" in printed.err
    assert not printed.err.rstrip("\r").rpartition("\r")[2].strip()


def test_a_mistyped_column_is_refused_without_loading_torch_on_any_console(table):
    script = "import sys; from bqr_core.cli import main; print(main(sys.argv[1:]), 'torch' in sys.modules)"
    command = [sys.executable, "-c", script, "fit", str(table), "--target", "δ"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.stdout.split() == ["2", "False"]
    assert done.stderr.startswith("bqr: There is no column")


def test_the_manual_names_every_flag_key_and_output_column(fit, table):
    manual = (Path(__file__).parents[2] / "docs/command.md").read_text(encoding="utf-8")
    commands = build_parser()._subparsers._group_actions[0].choices.values()
    flags = {flag for command in commands for flag in command._option_string_actions} - {"-h", "--help"}
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", manual)) == flags
    result = fit(table, "--target", "Left", "--max-error", "0.3")
    keys = [*result, *result["held_out"], *result["policy"], *result["policy"]["held_out"]]
    assert not [name for name in (*keys, *OUTPUT_COLUMNS) if f"`{name}`" not in manual]


def test_the_text_and_the_report_say_what_the_bands_hold(fit, capsys, tmp_path):
    holds = f"holds the truth in {fit('--sample', 'diabetes')['bands']['holds']:.0%} of 110 "
    assert main(["fit", "--sample", "diabetes", *QUICK, "--report", str(tmp_path / "report.html")]) == 0
    assert holds in capsys.readouterr().out
    assert holds in (tmp_path / "report.html").read_text()
