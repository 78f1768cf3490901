import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core import certify
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.figures.decide.tradeoff import policy_zones, tradeoff_curve
from bqr_core.records import Recipe
from bqr_core.stats.heads import Prediction, optimal_heads
from bqr_core.stats.intervals import Rate
from bqr_core.stats.links import logit, sigmoid
from bqr_core.stats.policies.outcomes import Outcomes
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal, Policy
from bqr_core.studies.decide import sentences
from bqr_core.studies.decide.decision import choose_policy, decide, default_goal
from bqr_core.studies.decide.evidence import Evidence
from bqr_core.studies.decide.sentences import describe
from bqr_core.studies.decide.tradeoff import tradeoff, zones
from bqr_core.studies.training import train
from bqr_core.words import percent
from bqr_core.work import drain

COSTS = Goal(miss_cost=10, false_alarm_cost=5, review_cost=1)
GOALS = [
    Goal(),
    Goal(max_error=0.1),
    Goal(max_error=0.005),
    Goal(max_missed=0.1),
    Goal(max_false_alarms=0.05),
    Goal(max_missed=0.005, max_false_alarms=0.005),
    COSTS,
    Goal(miss_cost=0, false_alarm_cost=0, review_cost=0),
    Goal(capacity=0.0),
    Goal(capacity=0.2),
]


def trained(offset=0.0, split_by=None, rows=1600):
    """Labels follow x, except in the north, where they are a coin toss."""
    rng = np.random.default_rng(0)
    x, region = rng.normal(size=rows), rng.choice(["east", "north", "south"], rows, p=(0.45, 0.1, 0.45))
    frame = pd.DataFrame(
        {
            "x": x,
            "region": pd.Series(region).mask(rng.random(rows) < 0.05),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(200, size=rows), "D"),
            "shop": [f"shop {shop}" for shop in rng.integers(40, size=rows)],
            "result": np.where(rng.random(rows) < sigmoid(4 * x * (region != "north") + offset), "fail", "pass"),
        }
    )
    choice = Choice(target="result", positives=("fail",), drop=("day", "shop"), split_by=split_by)
    recipe = Recipe(hidden_layer_sizes=(16,), n_members=3, max_epochs=25, device="cpu")
    return drain(train(build_dataset(Source.of("parts", frame), choice), recipe, watch=False))


@pytest.fixture(scope="module")
def run():
    return trained()


def predicting(probability):
    return Prediction.from_heads(optimal_heads(logit(probability), [0.5]), [0.5])


def scoring(run, probability):
    return replace(run, held_out=run.held_out.scored(predicting(probability)))


def told(run, goal=None):
    return describe(run, decide(run, goal))


def evidence_of(probability, labels, unfamiliar=False):
    said, labels = predicting(probability), np.asarray(labels, dtype=bool)
    return Evidence.of(said, labels, np.broadcast_to(unfamiliar, labels.shape), said, labels)


def test_the_policy_is_the_one_that_certify_gives(run):
    held, pilot = ((rows.labels, rows.scores.positive, rows.scores.confidence) for rows in (run.held_out, run.training))
    certificate, decision = certify(*held, max_error=0.1, pilot=pilot), decide(run, Goal(max_error=0.1))
    assert 0.3 < certificate.retention < 1
    assert decision.policy.yes_above - 0.5 == pytest.approx(certificate.threshold, abs=1e-8)
    assert decision.outcomes.error == Rate(certificate.n_errors, certificate.n_kept)
    assert describe(run, decision).verdict.startswith(f"Decides {round(100 * certificate.retention)} of 100 cases")
    assert describe(run, decision).promise.startswith("Guaranteed with probability 90%")


@pytest.mark.parametrize("goal", GOALS)
def test_every_goal_has_true_counts_whole_sentences_and_pictures_of_them(run, goal):
    decision, labels, p = decide(run, goal), run.held_out.labels, run.held_out.scores.probability
    no, yes = p < decision.policy.no_below, p > decision.policy.yes_above
    counts = json.loads(json.dumps(decision.summary(), allow_nan=False))["held_out"]
    assert (counts["decided"], counts["missed"]) == ((no | yes).sum(), (no & labels).sum())
    assert counts["false_alarms"] == (yes & ~labels).sum()
    assert all(
        note.endswith(".") and "nan" not in note and "None" not in note for note in describe(run, decision).notes
    )
    for nudge in (-1e-13, 1e-13):
        assert (decision.policy.decide(p + nudge) == decision.policy.decide(p)).all()

    assert sum(sum(trace.customdata[:-1]) for trace in policy_zones(zones(decision)).data) == len(labels)
    result = tradeoff(decision)
    marks = [trace for trace in tradeoff_curve(result).data if trace.name == "This policy"]
    assert bool(marks) == (decision.policy.standing != "uncertified")
    for line in result.lines if marks else ():
        assert np.interp(line.chosen[0], *np.array([line.x, line.y])[:, np.argsort(line.x)]) == pytest.approx(
            line.chosen[1], abs=0.011
        )


def test_cannot_certify_reviews_everything_and_offers_a_cap_that_works(run):
    decision = decide(run, Goal(max_error=0.005))
    assert describe(run, decision).verdict.startswith("Cannot certify at most 0.5% error")
    assert decision.outcomes.reviewed.value == 1
    assert f"a cap of {percent(decision.looser_caps['max_error'])}" in describe(run, decision).promise
    assert decide(run, Goal(**decision.looser_caps)).policy.standing == "guarantee"


def test_the_held_out_rows_can_refuse_the_offered_cap_but_never_choose_it(run):
    offer, labels = decide(run, Goal(max_error=0.005)).looser_caps, run.held_out.labels
    one_in_fifty_wrong = np.where(labels ^ (np.arange(len(labels)) % 50 == 0), 0.9, 0.1)
    assert decide(scoring(run, one_in_fifty_wrong), Goal(max_error=0.005)).looser_caps == offer
    assert decide(scoring(run, 1 - one_in_fifty_wrong), Goal(max_error=0.005)).looser_caps == {}


def test_a_class_cap_says_exactly_how_many_rows_of_the_class_it_takes(run):
    have = run.held_out.labels.sum()
    assert f'It takes 460 held-out "fail" cases and there are {have}' in told(run, Goal(max_missed=0.005)).promise
    both = decide(run, Goal(max_missed=0.005, max_false_alarms=0.005))
    assert decide(run, Goal(**both.looser_caps)).policy.standing == "guarantee"


def test_unfamiliar_rows_are_reviewed_and_do_not_help_to_certify(run):
    features = run.dataset.features.copy()
    features.loc[run.split.held_out[15:], "x"] = 1e6
    held_out = replace(run.held_out, dataset=replace(run.dataset, features=features))
    decision = decide(replace(run, held_out=held_out), Goal(max_error=0.1))
    assert decision.policy.standing == "uncertified"
    assert decision.summary()["held_out"]["unfamiliar"] == len(run.held_out) - 15
    assert decision.evidence.unfamiliar_in == (("x", len(run.held_out) - 15),)
    assert f'"x" ({len(run.held_out) - 15})' in describe(run, decision).unfamiliar


def test_an_unfamiliar_positive_is_not_missed():
    p, labels = np.r_[0.01, np.linspace(0.2, 0.9, 21), 0.05], np.r_[np.ones(22), 0]
    assert choose_policy(Goal(max_missed=0.1), evidence_of(p, labels)).no_below == pytest.approx(0.01, abs=1e-8)
    assert choose_policy(Goal(max_missed=0.1), evidence_of(p, labels, p == 0.01)).no_below == pytest.approx(0.2)


@pytest.mark.parametrize(("negative", "positive", "cut"), [(0.1, 0.9, 0.5), (0.1, 0.3, 0.3), (0.7, 0.9, 0.7)])
def test_thresholds_that_pass_each_other_become_one_cut_that_keeps_both_caps(negative, positive, cut):
    p, labels = np.repeat([negative, positive], 29), np.repeat([False, True], 29)
    policy = choose_policy(Goal(max_missed=0.1, max_false_alarms=0.1), evidence_of(p, labels))
    assert policy.no_below == policy.yes_above == pytest.approx(cut)
    assert policy.decide([negative, positive]).tolist() == [NO, YES]


def test_two_caps_share_the_failure_probability():
    evidence = evidence_of(np.repeat([0.1, 0.9], 28), np.repeat([False, True], 28))
    assert choose_policy(Goal(max_missed=0.1), evidence).standing == "guarantee"
    assert (
        choose_policy(Goal(max_missed=0.1, max_false_alarms=0.1), evidence).decide([0.1, 0.9]).tolist() == [REVIEW] * 2
    )


def test_a_rare_class_gets_a_cap_on_misses_and_a_warning_under_a_cap_on_error(run):
    rare = trained(offset=-6.5, rows=2400)
    assert (default_goal(run.dataset), default_goal(rare.dataset)) == (Goal(max_error=0.1), Goal(max_missed=0.1))
    lazy = told(scoring(rare, np.full(len(rare.held_out), 0.05)), Goal(max_error=0.15))
    assert lazy.promise.startswith("Guaranteed")
    assert 'all but abandons "fail"' in lazy.warnings[0]
    assert 'always answering "pass"' in lazy.warnings[1]
    assert not told(run, Goal(max_error=0.1)).warnings


@pytest.mark.parametrize(("column", "standing"), [("day", "back-test"), ("shop", "estimate")])
def test_only_a_random_split_gives_a_guarantee(column, standing):
    run = trained(split_by=column)
    decision = decide(run, Goal(max_error=0.15))
    assert decision.policy.standing == standing
    assert f"{standing}, not a guarantee" in describe(run, decision).promise
    assert "Guaranteed" not in " ".join(describe(run, decision).notes)


@pytest.mark.parametrize("goal", [COSTS, Goal(capacity=0.2), Goal(max_missed=0.2), Goal(max_false_alarms=0.2)])
def test_after_a_split_by_date_every_goal_is_a_back_test(goal):
    run = trained(split_by="day")
    decision = decide(run, goal)
    assert decision.policy.standing == "back-test"
    assert describe(run, decision).promise.startswith("A back-test, not a guarantee")
    assert any("the next one can be worse" in line for line in describe(run, decision).assumptions)


def test_a_policy_that_costs_more_than_having_none_gets_a_warning(run):
    timid = scoring(run, np.where(run.held_out.labels, 0.55, 0.45))  # always right, and always reviewed
    costs = decide(timid, COSTS).costs
    assert (costs.policy.value, costs.likelier) == (COSTS.review_cost, 0)
    assert "costs more a case (1) than having no policy" in told(timid, COSTS).warnings[0]
    assert not told(run, COSTS).warnings


def test_a_random_split_of_dated_rows_says_so(run):
    assert any('dates in "day"' in line for line in told(run).assumptions)


def test_costs_are_chosen_without_the_held_out_rows_and_scored_on_them(run):
    decision = decide(run, COSTS)
    seen = decision.outcomes
    assert decision.policy.standing == "estimate"
    assert decide(scoring(run, 1 - run.held_out.scores.probability), COSTS).policy == decision.policy
    total = 10 * seen.missed.count + 5 * seen.false_alarms.count + seen.reviewed.count
    assert decision.costs.policy.value == pytest.approx(total / seen.rows)


def test_a_capacity_is_kept_on_the_rows_that_chose_it(run):
    policy = decide(run, Goal(capacity=0.2)).policy
    assert 0.15 < np.mean(policy.decide(run.training.scores.probability) == REVIEW) <= 0.2


def test_a_class_that_is_left_to_the_reviewers_is_named(run):
    timid = scoring(run, np.where(run.held_out.labels, 0.5, 0.001))
    [warning] = told(timid, COSTS).warnings
    assert warning.startswith('This policy all but abandons "fail" to the reviewers')


@pytest.mark.parametrize(
    ("counts", "warning"),
    [
        ([[2100, 99, 216], [3, 2, 80]], 'answers of "fail" are wrong: 216 of 296 (73%) are really "pass".'),
        ([[3, 3, 0], [0, 3, 1]], "only 4 held-out rows, so these rates are rough: the error among automatic answers"),
        ([[900, 80, 20], [30, 70, 400]], None),
    ],
)
def test_low_rates_do_not_hide_answers_that_are_mostly_wrong_or_very_few(counts, warning):
    found = sentences.warnings(Policy(), Outcomes(np.array(counts)), ("pass", "fail"))
    assert [warning in text for text in found] == [True] * bool(warning)


def test_the_cost_curve_goes_on_past_its_lowest_point_to_reviewing_everything(run):
    (line,) = tradeoff(decide(run, COSTS)).lines
    assert (line.x[-1], line.y[-1]) == (1, COSTS.review_cost)
    assert line.chosen[0] < 0.6
    assert tradeoff(decide(run, replace(COSTS, review_cost=1e9))).ceiling < 3 * COSTS.miss_cost
