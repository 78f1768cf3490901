"""From a saved model and a file's bytes to the status, on cases whose true rates are known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks.monitoring import CAP, SETTINGS, START, Setting, cases_to_alarm, false_alarm, later_cases, loans, saved
from bqr_core.errors import InputError
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal
from bqr_core.studies.monitor import sentences
from bqr_core.studies.monitor.cases import Layout, read_cases
from bqr_core.studies.monitor.check import check
from bqr_core.studies.monitor.summary import check_summary

ERROR, MISSED = Setting(), Setting(Goal(max_missed=CAP))
GROUPS = SETTINGS["Missed and false alarms, in each of 3 groups"]


def checked(model, table, **layout):
    result = check(read_cases(model, table.to_csv(index=False).encode(), None, Layout(**layout)))
    json.dumps(check_summary(result), allow_nan=False)  # every sentence can be said, too
    return result


def later(setting, rates, rows=3000):
    rates = np.broadcast_to(rates, rows)
    table = later_cases(setting, rates, np.random.default_rng(0)).reset_index(drop=True)
    return saved(setting.goal, setting.weighted)[0], table.assign(day=START + np.arange(rows) // 10)


def fresh(goal, rows=4000):
    """Cases like the model's own, with its decisions beside them."""
    model, pool = saved(goal, False)
    return model, pool[:rows].drop(columns="decision"), pool["decision"][:rows]


@pytest.mark.parametrize("name", [name for name, setting in SETTINGS.items() if setting.dated])
def test_every_kind_of_cap_is_watched(name):
    found = [
        checked(*later(SETTINGS[name], rate, rows)).status for rate, rows in ((0.3, 3000), (0.01, 6000), (0.1, 40))
    ]
    assert found == ["broken", "holding", "too_early"]


def test_false_alarms_are_rare_over_all_caps_groups_and_readings():
    assert sum(false_alarm(GROUPS, 50, seed) for seed in range(20)) <= 2


def test_a_turn_after_a_good_year_is_caught_soon():
    assert 0 < np.median([cases_to_alarm(1095, 3, seed) for seed in range(7)]) < 350


def test_a_breach_is_dated_whatever_the_order_of_the_file():
    model, table = later(ERROR, np.repeat([0.04, 0.3], [2500, 500]))
    result, turn = checked(model, table), START + 250
    breach = result.worst.breach
    assert result.error.value < CAP
    assert abs(np.datetime64(breach.since) - turn) <= 3
    assert turn <= np.datetime64(breach.alarm) <= turn + 20
    assert breach.rate.total == (table["day"] >= breach.since).sum()
    assert checked(model, table.sort_values(["lost", "risk"])).worst == result.worst


def test_a_file_sorted_by_mistakes_raises_no_alarm():
    model, table = later(ERROR, 0.05)
    worst_first = table.iloc[np.argsort((table["risk"] > 0.17) == table["lost"])].drop(columns="day")
    result = checked(model, worst_first)
    assert (result.status, result.periods) == ("holding", ())


def test_a_breach_that_has_ended_quotes_its_own_stretch():
    breach = checked(*later(ERROR, np.repeat([0.4, 0.02], [200, 2800]))).worst.breach
    assert breach.ended
    assert breach.rate.value > 0.25


def test_one_group_can_break_the_promise_alone():
    model, good = later(GROUPS, 0.02)
    bad = later(GROUPS, 0.22)[1]
    result = checked(
        model, pd.concat([good[good["region"] != "east"], bad[bad["region"] == "east"]]).replace("east", "EAST")
    )
    assert {(each.group, each.status) for each in result.watched if each.group} == {
        ("region = east", "broken"), ("region = north", "holding"), ("region = south", "holding"),
    }  # fmt: skip
    assert checked(model, good.drop(columns="region")).status == "too_early"


def test_figures_by_period_and_group_match_a_plain_count():
    model, table, decisions = fresh(ERROR.goal)
    table = table.assign(month=np.arange(len(table)) % 5)
    result, decided = checked(model, table, by="month"), table[decisions != REVIEW]
    wrong = (decisions[decided.index] == YES) != decided["lost"]
    assert (result.error.count, result.error.total) == (wrong.sum(), len(wrong))
    for (series,), column in ((result.periods, "month"), (result.groups, "region")):
        assert [each.value for each in series.observed] == pytest.approx(wrong.groupby(decided[column]).mean().tolist())
    assert result.changes.calibration.auc.value == pytest.approx(roc_auc_score(table["lost"], table["risk"]), abs=0.005)


def test_by_groups_a_column_that_describes_the_case_and_refuses_the_outcome():
    model, table, _ = fresh(ERROR.goal, 300)
    assert [series.column for series in checked(model, table, by="RISK").groups] == ["region", "risk"]
    with pytest.raises(InputError, match="is an outcome"):
        checked(model, table, by="lost")


def test_a_cost_policy_sets_the_real_cost_beside_the_expected():
    goal = Goal(miss_cost=100, false_alarm_cost=20, review_cost=30, miss_share=0.5)
    model, table, decisions = fresh(goal)
    missed, alarms = (decisions == NO) & (table["lost"] == 1), (decisions == YES) & (table["lost"] == 0)
    real = (missed * (100 + table["size"] / 2) + alarms * 20 + (decisions == REVIEW) * 30).mean()
    result = checked(model, table)
    assert (result.status, result.cost.real.value) == ("no_promise", pytest.approx(real))
    assert (result.cost.held_out, result.cost.foretold) == pytest.approx((real, real), rel=0.35)
    assert checked(model, table.assign(lost=1 - table["lost"])).cost.real.interval[0] > 5 * real


def test_before_outcomes_the_expected_error_is_near_the_real_one_and_blind_to_a_new_meaning():
    model, table, _ = fresh(ERROR.goal)
    waiting, flipped = checked(model, table.drop(columns="lost")), checked(model, table.assign(lost=1 - table["lost"]))
    assert (waiting.status, waiting.labelled) == ("too_early", 0)
    assert waiting.foretold["max_error"] == pytest.approx(checked(model, table).error.value, abs=0.02)
    assert flipped.foretold == waiting.foretold
    assert sentences.explanation(waiting) == sentences.BLIND_SPOT


def test_an_audit_stands_for_all_answers_and_complaints_do_not_count():
    model, table, decisions = fresh(MISSED.goal, 20_000)
    audited = (decisions != REVIEW) & (np.random.default_rng(0).random(len(table)) < 0.2)
    complaints = (decisions == NO) & (table["lost"] == 1)
    partly = table.assign(bqr_audit=audited, lost=table["lost"].where(audited | complaints | (decisions == REVIEW)))
    whole, result = checked(model, table).worst.rate, checked(model, partly).worst.rate
    assert result.value == pytest.approx(whole.value, abs=0.025)
    assert checked(model, table.assign(bqr_audit=audited)).worst.rate == whole


def test_outcomes_for_one_answer_alone_neither_break_nor_keep_a_sound_promise():
    model, table, decisions = fresh(MISSED.goal)
    granted = checked(model, table.assign(lost=table["lost"].where(decisions == NO)))
    assert (granted.status, granted.worst.blind, granted.changes.calibration) == ("too_early", True, None)
    assert any("only for some answers" in warning for warning in granted.warnings)
    assert checked(model, table.assign(lost=np.where(decisions == NO, 1, np.nan))).status == "broken"


def test_outcomes_that_are_rarer_for_one_answer_are_weighted():
    model, table, decisions = fresh(MISSED.goal, 20_000)
    kept = (decisions == NO) | (np.arange(len(table)) % 5 == 0)
    result = checked(model, table.assign(lost=table["lost"].where(kept)))
    assert result.worst.rate.value == pytest.approx(checked(model, table).worst.rate.value, abs=0.01)
    assert result.worst.rate.count / result.worst.rate.total > 2 * CAP


def test_what_changed_is_found_and_nothing_where_nothing_did():
    model, table, _ = fresh(ERROR.goal)
    quiet = checked(model, table).changes
    assert (quiet.drifts, quiet.spots) == ((), ())
    moved = table.assign(size=3 * table["size"])
    found = checked(model, moved.assign(lost=moved["lost"].mask(moved["size"] > 6000, 1))).changes
    assert [drift.column for drift in found.drifts] == ["size"]
    assert found.calibration.excess.interval[0] > 0
    assert '"size" is above' in found.spots[0].words


@pytest.mark.parametrize("with_baseline", [True, False])
def test_the_training_table_proves_nothing(with_baseline):
    model, new, _ = fresh(ERROR.goal, 500)
    model, table = model if with_baseline else replace(model, baseline=None), loans(8000, np.random.default_rng(0))
    result = checked(model, table.sample(frac=1, random_state=0))
    assert (result.status, result.seen, result.error.total) == ("too_early", 8000, 0)
    assert checked(model, new).seen == 0
    if with_baseline:
        assert checked(model, pd.concat([table[:7], new])).error == checked(model, new).error


def test_cases_that_are_listed_twice_are_no_new_evidence():
    model, table = later(ERROR, 0.16, 100)
    table = table.assign(loan_id=[f"L{number}" for number in table.index])
    assert checked(model, pd.concat([table.assign(lost=None), *[table] * 5])).worst == checked(model, table).worst
    assert checked(model, pd.concat([table] * 5).drop(columns="loan_id")).error.total == 500


def test_weights_of_zero_count_for_nothing():
    model, table = later(SETTINGS["Error, weighted rows"], np.repeat([0.02, 0.9], [500, 100]), 600)
    weightless = table.assign(**{"stands for": table["stands for"].where(table.index < 500, 0)})
    assert checked(model, weightless).error.value == pytest.approx(checked(model, table[:500]).error.value)
    with pytest.raises(InputError, match="0 in every row"):
        checked(model, weightless[500:])


def test_a_cap_on_error_needs_no_outcome_for_a_reviewed_case():
    model, table, decisions = fresh(ERROR.goal)
    result = checked(model, table.assign(lost=table["lost"].where(decisions != REVIEW)))
    assert result.worst == checked(model, table).worst
