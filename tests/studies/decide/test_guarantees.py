"""Every promise, on a miscalibrated model whose true rates are known."""

import pytest
from scipy.stats import binom

from benchmarks import books
from benchmarks.certification import METHODS, OFFERS, PROMISES, World, try_goal, try_method, try_offer

SAMPLES = 400
# A method that fails in exactly 10% of samples stays under this 199 times in 200.
MOST_FAILURES = binom.ppf(0.995, SAMPLES, 0.1) / SAMPLES


def test_the_simulated_model_has_the_stated_ideal():
    assert World().ideal_retention() == pytest.approx(0.68, abs=0.005)


@pytest.mark.parametrize("method", ["certify, with a pilot", "certify, no pilot"])
def test_certify_keeps_its_promise_and_is_not_timid(method):
    kept, failed = try_method(METHODS[method], 250, SAMPLES)
    assert failed <= 0.1
    assert kept >= 0.42


def test_the_simulation_catches_a_method_with_no_guarantee():
    assert try_method(METHODS["read off the curve (no guarantee)"], 250, 100)[1] > 0.3


@pytest.mark.parametrize("promise", PROMISES)
def test_the_apps_policy_keeps_each_promise(promise):
    kept, failed = try_goal(*PROMISES[promise], 500, SAMPLES)
    assert failed <= MOST_FAILURES
    assert kept >= 0.35


def test_a_user_who_takes_the_offered_cap_keeps_the_promise():
    certified, broken, _ = try_offer(*OFFERS["5% of a weak model"], 250, SAMPLES)
    assert broken <= 0.1
    assert certified >= 0.8


@pytest.mark.parametrize("promise", books.PROMISES)
def test_promises_on_amounts_weights_and_groups_hold_where_a_plain_cap_does_not(promise):
    goal, book, wanted = books.PROMISES[promise]
    certified, kept, broken = books.try_goal(goal, book, 600, 60, wanted)
    assert broken > 0.5 if wanted else broken <= binom.ppf(0.995, 60, 0.1) / 60
    assert certified >= 0.3
    assert kept >= 0.25
