"""The estimate on oracle predictions with a network's kind of wobble, so that no training is needed."""

import numpy as np
import pytest
from scipy.special import expit, logit

from bqr_core.data.synthetic import CURVES
from bqr_core.stats.noise_rate import estimate_noise
from bqr_core.stats.tilt import divergence


def observe(clean, rate, seed=0, wobble=0.1):
    """Predicted log-odds and noisy labels, for rows with these clean posteriors."""
    random = np.random.default_rng(seed)
    no_rate, yes_rate = np.broadcast_to(rate, 2)
    twisted = (no_rate + (1 - no_rate - yes_rate) * clean).clip(1e-4, 1 - 1e-4)
    return logit(twisted) + random.normal(0, wobble, len(clean)), random.random(len(clean)) < twisted


def choose_tilt(log_odds, labels):
    estimate = estimate_noise(log_odds, labels)
    assert estimate.one_sided is None
    return estimate.alpha, estimate.rate


def curve(name, rows=4000):
    return CURVES[name].probability(np.linspace(-1, 1, rows))


@pytest.mark.parametrize("name", ["d1", "d2", "d5", "d6"])
@pytest.mark.parametrize("rate", [0.1, 0.25, 0.35])
def test_it_finds_the_rate_and_a_tilt_that_repairs(name, rate):
    clean, before, after = curve(name), 0, 0
    for seed in range(5):
        log_odds, labels = observe(clean, rate, seed)
        alpha, found = choose_tilt(log_odds, labels)
        assert found == pytest.approx(rate, abs=0.035)
        before, after = before + divergence(clean, log_odds), after + divergence(clean, alpha * log_odds)
    assert after < before / 3


@pytest.mark.parametrize("name", ["d1", "d2", "d6"])
@pytest.mark.parametrize("rates", [(0.05, 0.3), (0.3, 0.05), (0, 0.3)])
def test_one_sided_flips_get_both_rates_and_a_boundary_where_the_clean_one_went(name, rates):
    clean, before, after = curve(name), 0, 0
    for seed in range(3):
        log_odds, labels = observe(clean, rates, seed)
        found = estimate_noise(log_odds, labels).one_sided
        assert found.flip_rates == pytest.approx(rates, abs=0.05)
        assert expit(found.boundary) == pytest.approx((1 + rates[0] - rates[1]) / 2, abs=0.06)
        np.testing.assert_allclose(found.twisted(found.untwisted(log_odds)), log_odds, atol=1e-12)
        before, after = before + divergence(clean, log_odds), after + divergence(clean, found.untwisted(log_odds))
    assert after < before / 4


@pytest.mark.parametrize("name", CURVES)
def test_clean_curves_are_left_alone(name):
    alpha, found = choose_tilt(*observe(curve(name), 0))
    assert alpha == 1
    assert found < (0.15 if name == "d4" else 0.01)


@pytest.mark.parametrize("rows", [200, 1000, 5000, 100_000])
@pytest.mark.parametrize("centre", [0, -0.7, -2])
@pytest.mark.parametrize("spread", [0, 0.4, 0.8, 2])
def test_hard_rows_are_not_taken_for_wrong_labels(rows, centre, spread):
    for seed in range(3):
        clean = expit(np.random.default_rng(seed + 10).normal(centre, spread, rows))
        estimate = estimate_noise(*observe(clean, 0, seed))
        assert (estimate.alpha, estimate.one_sided) == (1, None)
        assert estimate.doubt in estimate.verdict


def test_labels_that_are_never_contradicted_keep_their_interval():
    log_odds = np.linspace(-9, 9, 2500)
    verdict = estimate_noise(log_odds, log_odds > 0).verdict
    # Wilson's upper end for 0 of n is z² / (n + z²).
    assert verdict.startswith("None of the labels look flipped at random: 0 of the 500")
    assert f"0.0% to {1.96**2 / (500 + 1.96**2):.1%}" in verdict


def test_a_few_rows_are_too_little_evidence():
    estimate = estimate_noise(*observe(curve("d1", rows=120), 0.25))
    assert (estimate.alpha, estimate.doubt) == (1, "there are too few rows to tell wrong labels from chance")


@pytest.mark.parametrize("log_odds", [0.0, -1.0, 3.0])
def test_tied_predictions_on_sorted_labels_show_no_clean_end(log_odds):
    alpha, rate = choose_tilt(np.full(4000, log_odds), np.arange(4000) >= 2000)
    assert alpha == 1
    assert 0.45 < rate <= 0.5


def test_two_rows_do_not_break_it():
    assert choose_tilt([-1.0, 1.0], [False, True]) == (1, 0)
