"""Goals that count in money, on weighted rows and in each group."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom

from bqr_core import InputError
from bqr_core.figures.decide.tradeoff import policy_zones, tradeoff_curve
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal
from bqr_core.studies.decide.decision import choose_policy, decide
from bqr_core.studies.decide.evidence import Evidence
from bqr_core.studies.decide.sentences import describe
from bqr_core.studies.decide.tradeoff import tradeoff, zones
from tests.loans import COSTS, trained

GOALS = [
    Goal(),
    COSTS,
    replace(COSTS, capacity=0.0),
    replace(COSTS, capacity=0.1),
    Goal(miss_cost=0, false_alarm_cost=0, review_cost=0, miss_share=1),
    Goal(miss_cost=10, false_alarm_cost=5, review_cost=1),
    Goal(capacity=0.2),
    Goal(max_error=0.15),
    Goal(max_error=0.005, in_each_group=True),
    Goal(max_error=0.15, in_each_group=True),
    Goal(max_missed_amount=0.005),
    Goal(max_missed_amount=0.15),
    Goal(max_missed=0.2, max_missed_amount=0.3, max_false_alarms=0.2, in_each_group=True),
]


def expected_costs(rows):
    """(no, review, yes; rows)"""
    p, size = rows.scores.probability, rows.amounts
    return np.array([p * (100 + 0.6 * size), np.full(len(p), 60), (1 - p) * (20 + 0.1 * size)])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("goal", GOALS)
def test_every_goal_reviews_rows_with_no_amount_and_has_whole_sentences_and_true_pictures(goal, weighted):
    run = trained(weighted=weighted)
    decision = decide(run, goal)
    assert set(decision.decisions[~(run.held_out.amounts >= 0)]) == {REVIEW}
    assert json.loads(json.dumps(decision.summary(), allow_nan=False))["held_out"]["rows"] == len(run.held_out)
    assert all(
        note.endswith(".") and "nan" not in note and "None" not in note for note in describe(run, decision).notes
    )
    assert policy_zones(zones(decision)).data
    result = tradeoff(decision)
    marked = any(trace.name == "This policy" for trace in tradeoff_curve(result).data)
    assert marked == (decision.policy.standing != "uncertified")
    if marked and decision.costs:
        assert result.lines[0].chosen == pytest.approx((decision.outcomes.reviewed.value, decision.costs.policy.value))
    if marked and goal.max_missed_amount:
        assert [line.chosen[1] for line in result.lines if line.of_amount] == [decision.missed_amount.share.value]
    if decision.looser_caps:
        assert decide(run, replace(goal, **decision.looser_caps)).policy.standing != "uncertified"


@pytest.mark.parametrize("weighted", [False, True])
def test_each_row_takes_its_cheapest_decision_and_the_results_are_in_money(weighted):
    run = trained(weighted=weighted)
    decision, rows = decide(run, COSTS), run.held_out
    familiar, size = ~decision.evidence.unfamiliar, np.nan_to_num(rows.amounts).clip(0)
    np.testing.assert_array_equal(decision.decisions[familiar], expected_costs(rows).argmin(axis=0)[familiar])
    assert set(decision.decisions) == {NO, REVIEW, YES}

    def mean_cost(answers):
        missed, alarm = rows.labels & (answers == NO), ~rows.labels & (answers == YES)
        each = missed * (100 + 0.6 * size) + alarm * (20 + 0.1 * size) + 60 * (answers == REVIEW)
        return np.average(each, weights=rows.weights)

    p, cost = rows.scores.probability, decision.summary()["cost"]
    assert cost["mean"] == pytest.approx(mean_cost(decision.decisions))
    assert cost["review_nothing"] == pytest.approx(
        mean_cost(YES * (p * (100 + 0.6 * size) > (1 - p) * (20 + 0.1 * size)))
    )
    assert cost["mean_interval"][0] < cost["mean"] < cost["review_everything"] == pytest.approx(60)
    lost = size * rows.labels * (rows.weights if weighted else 1)
    assert decision.missed_amount.share.value == pytest.approx(lost @ (decision.decisions == NO) / lost.sum())
    assert (decision.summary()["no_below"], decision.summary()["yes_above"]) == (None, None)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_capacity_goes_to_the_rows_where_a_review_saves_most(weighted):
    run, goal = trained(weighted=weighted), replace(COSTS, capacity=0.1)
    policy, rows = decide(run, goal).policy, run.training
    reviewed, known = policy.decide(rows.scores.probability, amounts=rows.amounts) == REVIEW, rows.amounts >= 0
    losses = expected_costs(rows)[[NO, YES]].min(axis=0)
    assert 0.098 < np.average(reviewed, weights=rows.weights) <= 0.1
    assert losses[reviewed & known].min() > losses[~reviewed].max() > 60
    opposite = run.held_out.scored(Scores(-run.held_out.scores.log_odds))
    assert decide(replace(run, held_out=opposite), goal).policy == policy


def test_no_row_above_the_ceiling_is_answered_no():
    run = trained()
    decision, rows = decide(run, Goal(max_missed_amount=0.15)), run.held_out
    large, low = rows.amounts > decision.policy.ceiling, rows.scores.probability < decision.policy.no_below
    assert decision.policy.standing == "guarantee"
    assert set(decision.decisions[large & low]) == {REVIEW}
    assert 0 < decision.missed_amount.share.value < 0.15


@pytest.mark.parametrize("goal", [COSTS, Goal(max_missed_amount=0.15)])
def test_the_zones_that_are_drawn_give_each_dot_its_decision(goal):
    decision = decide(trained(), goal)
    drawn = zones(decision)
    low, high = (np.interp(drawn.amounts, drawn.grid, edge) for edge in (drawn.no_below, drawn.yes_above))
    read_off = np.where(drawn.log_odds > high, YES, np.where(drawn.log_odds < low, NO, REVIEW))
    assert np.mean(read_off == decision.decisions[decision.evidence.amounts >= 0]) > 0.995


def test_weighted_rows_give_an_estimate_and_rates_by_weight():
    run = trained(weighted=True)
    decision, rows = decide(run, Goal(max_missed=0.15)), run.held_out
    assert decision.policy.standing == "estimate"
    missed = np.average(decision.decisions[rows.labels] == NO, weights=rows.weights[rows.labels])
    assert decision.outcomes.missed.value == pytest.approx(missed)
    assert 0.05 < missed < 0.15


def test_a_tiny_group_is_named_and_the_others_pass_their_part_of_the_level():
    run = trained()
    decision, rows = decide(run, Goal(max_missed=0.15, in_each_group=True)), run.held_out
    assert decision.policy.untested == ("region = isle",)
    assert '"region = isle"' in describe(run, decision).warnings[0]
    for region in ("north", "south"):
        answers = decision.decisions[rows.labels & (rows.column("region") == region).to_numpy()]
        assert 0 < binom.cdf((answers == NO).sum(), len(answers), 0.15) <= 0.1 / 3
    assert decision.policy.no_below < decide(run, Goal(max_missed=0.15)).policy.no_below


@pytest.mark.parametrize(("rows", "untested"), [(33, ()), (32, ("b",))])
def test_two_groups_and_the_whole_share_the_level(rows, untested):
    """0.9 to the 33rd is just under a third of 0.1."""
    said, labels = Scores(np.full(100 + rows, 2.0)), np.ones(100 + rows, dtype=bool)
    groups = {"groups": {"a": np.arange(100 + rows) < 100, "b": np.arange(100 + rows) >= 100}}
    evidence = Evidence.of(said, labels, ~labels, said, labels, groups, **groups)
    policy = choose_policy(Goal(max_missed=0.1, in_each_group=True), evidence)
    assert (policy.untested, policy.decide(expit(2.0))) == (untested, YES)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"miss_share": 0.5}, "--costs"),
        (vars(COSTS) | {"miss_share": 60}, "from 0 to 1"),
        (vars(COSTS) | {"in_each_group": True}, "needs a cap"),
        ({"max_error": 0.1, "max_missed_amount": 0.1}, "one goal"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Goal(**settings)
