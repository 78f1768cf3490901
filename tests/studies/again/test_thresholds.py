"""New thresholds, judged by a world whose true probabilities are known."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.cli import main
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.data.roles import Roles
from bqr_core.models.file.storage import model_bytes, parse_model, read_model
from bqr_core.records import Recipe
from bqr_core.scoring.answers import decide_rows
from bqr_core.stats.links import sigmoid
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal
from bqr_core.studies.again.thresholds import new_thresholds
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.monitor.cases import Layout, read_cases
from bqr_core.studies.monitor.check import check
from bqr_core.studies.monitor.handover import model_to_save
from bqr_core.studies.training import train
from bqr_core.work import drain
from tests.parcels import as_csv

CAP, BEFORE, AFTER = 0.1, 6.0, 1.8  # the slope of the true log-odds
CAPPED = Goal(max_error=CAP)


def world(slopes, seed):
    rng, rows = np.random.default_rng(seed), len(slopes)
    signal, others = rng.uniform(-2, 2, rows), {"value": rng.uniform(1, 99, rows), "side": rng.choice(["a", "b"], rows)}
    late = np.where(rng.random(rows) < sigmoid(slopes * signal), "yes", "no")
    return pd.DataFrame({"signal": signal, **others, "late": late}).round(5)


@cache
def first_run():
    choice = Choice(target="late", roles=Roles(protect=("side",), amount="value"))
    source = Source.read("old.csv", as_csv(world(np.full(2000, BEFORE), 0)), ReadOptions())
    return drain(train(build_dataset(source, choice), Recipe(model="logistic")))


@cache
def saved(goal=CAPPED):
    return parse_model(model_bytes(model_to_save(first_run(), decide(first_run(), goal))))


def later(seed, good=0, bad=1200):
    table = world(np.repeat([BEFORE, AFTER], [good, bad]), seed)
    return table.assign(day=pd.Timestamp("2025-01-13") + pd.to_timedelta(np.arange(len(table)) // 20, "D"))


def cases_of(table, model=None):
    return read_cases(model or saved(), as_csv(table), None, Layout())


def true_error(model):
    """Among its automatic answers, in the world as it has become."""
    rows = pd.DataFrame({"signal": np.linspace(-2, 2, 2001), "value": 50.0})
    decisions, p = decide_rows(model, rows).decisions, sigmoid(AFTER * rows["signal"].to_numpy())
    return np.where(decisions == YES, 1 - p, p)[decisions != REVIEW].mean()


def simulate(runs, good):
    """As a user goes: only who sees the promise broken asks. How many did, and each passed policy's true error."""
    batches = (cases_of(later(seed, good)) for seed in range(1, runs + 1))
    results = [new_thresholds(cases).model for cases in batches if check(cases).status == "broken"]
    return len(results), np.array([true_error(model) for model in results if model.policy.standing != "uncertified"])


@pytest.mark.parametrize("good", [0, 4000])
def test_after_a_broken_promise_the_new_thresholds_keep_the_cap_however_long_the_good_past(good):
    assert true_error(saved()) > 1.5 * CAP
    asked, errors = simulate(8, good)
    assert len(errors) >= 0.7 * asked >= 5
    assert (errors > CAP).sum() <= 2  # three or more of eight has a chance of 4% at the stated 10%


def test_only_the_policy_changes_and_the_file_says_what_it_is_worth():
    table = later(1)
    model = parse_model(model_bytes(new_thresholds(cases_of(table)).model))
    assert (model.policy.standing, model.policy.basis) == ("estimate", "later cases")
    np.testing.assert_array_equal(model.predict(table).log_odds, saved().predict(table).log_odds)
    assert not cases_of(table, model).fresh.any()
    assert new_thresholds(cases_of(table[::-1])).model.policy == model.policy
    assert new_thresholds(cases_of(later(1, good=800, bad=0))).model.policy.standing == "back-test"


def test_rows_that_made_the_model_do_not_count_and_one_sided_outcomes_are_refused():
    old, new = world(np.full(2000, BEFORE), 0), later(1).drop(columns="day")
    with pytest.raises(InputError, match="that the model has not seen"):
        new_thresholds(cases_of(old))
    assert new_thresholds(cases_of(pd.concat([old, new]))).model.policy == new_thresholds(cases_of(new)).model.policy
    granted = new.assign(late=new["late"].where(cases_of(new).decisions == NO))
    with pytest.raises(InputError, match="no outcomes at all"):
        new_thresholds(cases_of(granted))


@pytest.mark.parametrize(
    "goal",
    [
        Goal(max_missed=0.1, in_each_group=True),
        Goal(max_missed_amount=0.1),
        Goal(miss_cost=10, false_alarm_cost=10, review_cost=1),
    ],
)
def test_every_kind_of_goal_is_met_on_the_next_cases(goal):
    model = parse_model(model_bytes(new_thresholds(cases_of(later(1, bad=2400), saved(goal))).model))
    old, new = (check(cases_of(later(2), each)) for each in (saved(goal), model))
    if goal.caps:
        assert (old.status, new.status == "broken") == ("broken", False)
        assert len(new.watched) == len(old.watched)
    else:
        assert new.cost.real.value < 0.8 * old.cost.real.value


def test_the_command_sets_them_from_one_file_or_several(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.bqr").write_bytes(model_bytes(saved()))
    table, flags = later(1), ["--like", "a.bqr", "--thresholds-only", "--json"]
    table[:600].to_csv("one.csv", index=False)
    table[600:].to_csv("two.csv", index=False, sep=";", decimal=",")
    assert main(["fit", "one.csv", "two.csv", *flags, "--max-error", "0.12", "--out", "b.bqr"]) == 0
    expected = new_thresholds(cases_of(table), replace(CAPPED, max_error=0.12))
    assert json.loads(capsys.readouterr().out)["policy"] == expected.decision.summary()
    assert read_model("b.bqr").policy == expected.model.policy
    assert main(["fit", "one.csv", *flags[:-1]]) == 0
    assert [main(["fit", "one.csv", *more]) for more in ([*flags, "--epochs", "3"], flags[2:])] == [2, 2]
