"""``bqr fit --like``: the choices of a saved model, made again."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bqr_core import BQRClassifier, save_model
from bqr_core.cli import main
from bqr_core.models.baseline import unpacked
from bqr_core.models.file.description import to_json
from bqr_core.models.file.storage import read_model, sealed
from bqr_core.models.file.tensors import tensors_of
from bqr_core.report.command import repeat_command
from bqr_core.scoring.sentences import policy_in_brief
from bqr_core.stats.policies.policy import Goal
from tests.cli.arguments import analysis_from, dataset_from

RNG = np.random.default_rng(0)
LOAD = RNG.uniform(10, 90, 300).round(1)
DELAY = (LOAD / 10 + RNG.normal(0, 0.7, 300)).round(2)
TABLE = pd.DataFrame(
    {
        "day": pd.date_range("2024-01-13", periods=300),
        "load": LOAD,
        "stops": RNG.choice([1, 2, 3, 4, 999], 300),
        "depot": RNG.choice(["north", "south", "west", "NA"], 300),
        "driver": RNG.choice(["staff", "agency"], 300),
        "value": RNG.uniform(5, 500, 300).round(2),
        "trips": RNG.integers(1, 4, 300),
        "delay": DELAY,
        "state": np.select([DELAY > 7, DELAY > 5], ["lost", "late"], "fine"),
    }
)
STATE = "--target state --positive late --positive lost --drop delay"
QUESTIONS = [STATE, "--target DELAY --threshold 4.5 --drop state --drop stops"]
READINGS = ["", "--kind trips=categorical --not-missing NA", "--missing 999 --header-row 1 --separator comma"]
SPLITS = ["", "--split-by day", "--split-by depot"]
ROLES_AND_GOALS = [
    "",
    "--max-error 0.3 --current-score value",
    "--max-missed 0.4 --protect driver --in-each-group",
    "--amount value --costs 3 1 0.5 --cost-shares 0.2 0 --capacity 0.3",
    "--amount value --max-missed-amount 0.5 --missing-in depot=west",
    "--weight value --max-false-alarms 0.4",
]
RECIPES = ["--model logistic --seed 3", "--layers 4 --members 2 --epochs 2 --alpha 2 --levels 0.2,0.5,0.8 --rate 0.01"]


@pytest.fixture
def fit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("secret-name.csv", index=False)

    def fit(flags, table=None, **options):
        """The JSON, or the refusal."""
        if table is not None:
            table.to_csv("new.csv", index=False, **options)
        status = main(["fit", "secret-name.csv" if table is None else "new.csv", *shlex.split(flags), "--json"])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return fit


@settings(derandomize=True, max_examples=10, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.tuples(*map(st.sampled_from, (QUESTIONS, READINGS, SPLITS, ROLES_AND_GOALS, RECIPES))))
def test_the_same_table_gives_the_same_file_and_results(fit, tmp_path, flags):
    first, again = fit(f"{' '.join(flags)} --out first.bqr"), fit("--like first.bqr --out again.bqr")
    assert again == first
    assert (tmp_path / "again.bqr").read_bytes() == (content := (tmp_path / "first.bqr").read_bytes())
    assert b"secret" not in content


def test_other_flags_override_and_the_rest_stays(fit):
    fit(f"{STATE} --model logistic --seed 3 --split-by day --protect driver --costs 4 2 1 --capacity 0.5 --out a.bqr")
    fit("--like a.bqr --seed 0 --split-by '' --capacity 0.2 --out b.bqr")
    old, new = read_model("a.bqr").analysis, read_model("b.bqr").analysis
    assert (new.choice, new.recipe) == (replace(old.choice, split_by=None), replace(old.recipe, seed=0))
    assert new.goal == replace(old.goal, capacity=0.2)
    fit("--like a.bqr --max-error 0.3 --positive lost --out b.bqr")
    assert (read_model("b.bqr").analysis.goal, read_model("b.bqr").class_names[1]) == (Goal(max_error=0.3), "lost")
    assert "state" not in fit("--like a.bqr --target delay --threshold 5")["columns_used"]
    assert "Did you mean" in fit("--like a.bqr --drop lode")
    assert "a.bqr" in fit("--like a.bqr --out a.bqr")


def test_next_months_file_may_be_saved_another_way_and_have_more_columns(fit):
    first = fit(f"{STATE} --model logistic --separator comma --kind trips=categorical --out a.bqr")
    table = TABLE.assign(bqr_probability=RNG.random(300)).rename(columns=str.title)
    again = fit("--like a.bqr", table, sep=";", decimal=",", date_format="%d.%m.%Y")
    assert (again["held_out"], again["columns_used"]) == (first["held_out"], [*map(str.title, first["columns_used"])])


def test_a_column_keeps_its_kind_and_dates_their_order(fit):
    table = TABLE.assign(stops=np.resize(["1", "2", "3+"], 300))
    fit(f"{STATE} --model logistic --out a.bqr", table, date_format="%d/%m/%Y")
    march = table.assign(stops=np.resize([1, 2], 300), day=np.resize(pd.date_range("2025-03-02", periods=9), 300))
    fit("--like a.bqr --out b.bqr", march, date_format="%d/%m/%Y")
    columns = {column.name: column for column in read_model("b.bqr").encoder.columns}
    assert (columns["stops"].kind, columns["day"].date_order) == ("categorical", "dmy")
    assert '"load" is numeric in the saved model' in fit("--like a.bqr", table.assign(load=table["depot"]))


def test_a_column_that_has_gone_is_named_with_its_part(fit):
    fit(f"{STATE} --model logistic --protect driver --out a.bqr")
    assert '"load" (an input), "driver" (protected)' in fit("--like a.bqr", TABLE.drop(columns=["load", "driver"]))
    assert '"state" (the target)' in fit("--like a.bqr", TABLE.drop(columns="state"))
    assert "load" not in fit("--like a.bqr --drop load", TABLE.drop(columns=["load", "delay"]))["columns_used"]


@pytest.mark.parametrize("question", [*QUESTIONS, "--target depot --positive north --not-missing NA"])
def test_a_file_of_format_1_restores_what_it_holds_and_says_what_it_does_not(fit, tmp_path, question):
    first = fit(f"{question} {RECIPES[1]} --split-by day --max-error 0.4 --out a.bqr")
    saved = to_json(model := read_model("a.bqr")) | {"format_version": 1}
    del saved["choices"]
    (tmp_path / "old.bqr").write_bytes(sealed(tensors_of(model.scorer), json.dumps(saved)))
    again = fit("--like old.bqr" + " --not-missing NA" * ("NA" in question))
    assert "does not record" in again["notes"][0]
    assert again | {"notes": None} == first | {"notes": None}


def test_a_model_from_python_lends_its_columns_and_settings_once_the_target_is_named(fit):
    estimator = BQRClassifier(hidden_layer_sizes=(4,), n_members=2, max_epochs=1, random_state=0)
    save_model(estimator.fit(TABLE[["load", "value"]], TABLE["driver"]), "a.bqr")
    assert "--target" in fit("--like a.bqr")
    again = fit("--like a.bqr --target driver")
    assert (again["columns_used"], again["classes"]) == (["load", "value"], ["agency", "staff"])


def test_stacked_files_are_fitted_as_one_and_the_reports_command_names_them_all(fit):
    whole = fit(f"{STATE} --model logistic --out a.bqr")
    TABLE[100:].to_csv("later.csv", index=False, sep=";", decimal=",")
    assert fit("later.csv --like a.bqr", TABLE[:100])["held_out"] == whole["held_out"]
    flags = ["fit", "new.csv", "later.csv", *STATE.split()]
    assert shlex.split(repeat_command(analysis_from(flags)))[1:] == flags
    assert len(dataset_from(flags)) == 300


@pytest.mark.parametrize("recipe", [RECIPES[0], f"{RECIPES[1]} --model mix"])
def test_a_refit_learns_from_the_latest_rows_and_keeps_the_thresholds_as_an_estimate(fit, recipe):
    table = TABLE.assign(driver=np.where(TABLE.index >= 280, "robot", TABLE["driver"]))
    first = fit(f"{STATE} {recipe} --split-by day --max-error 0.7 --out a.bqr", table)
    again = fit("--like a.bqr --refit --out b.bqr", table)
    tested, whole = read_model("a.bqr"), read_model("b.bqr")
    assert (again["held_out"], tested.policy.standing) == (first["held_out"], "back-test")
    assert "refitted on all 300 rows" in again["notes"][0]
    assert whole.policy == replace(tested.policy, standing="estimate", basis="refit")
    assert "not guaranteed" in policy_in_brief(whole)
    levels = [model.encoder.codes[model.encoder.names.index("driver")].levels for model in (tested, whole)]
    assert ["robot" in each for each in levels] == [False, True]
    assert (len(unpacked(whole.baseline.trained)), whole.baseline.tested) == (300, b"")
    assert "--out" in fit("--like a.bqr --refit")
