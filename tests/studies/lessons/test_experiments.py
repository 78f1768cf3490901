"""The claims of the lessons that bring their own experiment, on other samples and seeds than the page's."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from bqr_core.data.samples import load_sample
from bqr_core.data.twists import Twist
from bqr_core.records import Recipe
from bqr_core.stats.links import sigmoid
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.policy import Goal, Policy
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.lessons import calibration, findings, little_data, shift
from bqr_core.studies.lessons.flips import flips
from bqr_core.studies.lessons.new_cases import NewCases, new_cases
from bqr_core.studies.noise.untwisting import fit_noisy
from bqr_core.studies.training import train
from bqr_core.work import drain

SEEDS = (1, 2)


@cache
def business(seed):
    return drain(train(load_sample("business", seed=10 * seed), Recipe(seed=seed), watch=False))


def honest_cases(rows, boldness=1.0):
    """Labels that are drawn from the very chances that are stated, unless those are made bolder."""
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 2.5, rows)
    return NewCases(random.random(rows) < sigmoid(log_odds), Scores(boldness * log_odds), np.zeros(rows, dtype=bool))


def test_an_honest_models_chances_come_true_and_its_twins_as_theory_says():
    model, twin = calibration.twin_records(honest_cases(400_000))
    assert model.right == twin.right
    for stated in (30, 50, 70):
        odds = (stated / (100 - stated)) ** (1 / calibration.BOLDNESS)
        assert model.came_true[stated].value == pytest.approx(stated / 100, abs=0.01)
        assert twin.came_true[stated].value == pytest.approx(odds / (1 + odds), abs=0.02)
    assert findings.whose_chances_hold(model, model).outcome == "both"
    assert findings.whose_chances_hold(*calibration.twin_records(honest_cases(400_000, 4))).outcome == "neither"


@pytest.mark.parametrize("seed", SEEDS)
def test_only_the_trained_model_means_its_70_percent(seed):
    model, twin = calibration.twin_records(new_cases(business(seed), calibration.CASES))
    assert findings.whose_chances_hold(model, twin).outcome == "one"
    assert twin.came_true[70].value < 0.62 < model.came_true[70].value


def test_rows_close_the_fan_and_leave_the_noise():
    dataset = load_sample("d4", seed=1)
    few, many = (drain(little_data.refit(dataset, Recipe(seed=1), rows)) for rows in (30, 3000))
    assert findings.what_rows_cure(few, many).outcome == "spread"
    assert findings.what_rows_cure(few, few).outcome == "neither"
    fresh = dataset.curve.sample(100_000, 5)
    wrong = [(np.interp(fresh.x, little_data.GRID, one) > 0.5) != fresh.labels for one in few.chances]
    assert few.error == pytest.approx(np.mean(wrong), abs=0.01)
    assert many.least_error <= many.error < many.least_error + 0.02


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rival_breaks_a_certified_cap_unseen_by_the_model(seed):
    policy = decide(business(seed), Goal(max_error=0.1)).policy
    years = shift.two_years(new_cases(business(seed), shift.CASES), policy, shift.ASKED_LURED / 100)
    assert policy.standing == "guarantee"
    assert findings.after_the_change(years).outcome == "noticed"
    assert years.error(13, 24).value > years.error(1, 12).value + 0.02
    assert years.expected_error(13, 24) == pytest.approx(years.expected_error(1, 12), abs=0.005)


def test_the_alarm_follows_the_rival_and_the_finding_follows_the_numbers():
    cases, policy = honest_cases(shift.CASES), Policy(0.2, 0.8, Goal(max_error=0.1))
    quiet, lured = (shift.two_years(cases, policy, share) for share in (0.0, 0.2))
    assert quiet.error(1, 24).value == pytest.approx(quiet.expected_error(1, 24), abs=0.006)
    assert findings.after_the_change(quiet).outcome == "holds"
    assert [lured.watched(month).status for month in (12, 15)] == ["holding", "broken"]
    barely_over = replace(quiet, cap=quiet.error(13, 24).value - 1e-4)
    assert findings.after_the_change(barely_over).outcome == "unnoticed"
    cautious = replace(quiet, decided=quiet.decided & ((quiet.months <= 12) | (quiet.doubt < 0.1)))
    assert findings.after_the_change(cautious).outcome == "reviews"


def test_the_labels_that_are_shown_flipped_are_those_trained_on():
    dataset, recipe, twist = load_sample("d1", 400), Recipe(max_epochs=1), Twist(rate=0.25)
    shown = drain(flips(dataset, recipe, twist))
    assert np.array_equal(shown.labels, drain(fit_noisy(dataset, recipe, twist)).variant.targets)
    assert shown.flipped.mean() == pytest.approx(0.25, abs=0.01)
