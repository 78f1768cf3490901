"""Intervals for weighted rows and long tails, against populations whose true figures are known."""

import numpy as np
import pytest
from scipy.special import ndtr

from bqr_core.stats.calibration import best_sharpness
from bqr_core.stats.heads import optimal_heads
from bqr_core.stats.intervals import Rate, mean_estimate, skewed_mean_estimate
from bqr_core.stats.scores import auc_estimate

SAMPLES = 400


def coverage(estimate, truth):
    rng = np.random.default_rng(0)
    return np.mean([low <= truth <= high for low, high in (estimate(rng).interval for _ in range(SAMPLES))])


def strata(rng, rows=400):
    """A fifth of the rows weigh 16, and so are four fifths of the population."""
    heavy = rng.random(rows) < 0.2
    return heavy, np.where(heavy, 16.0, 1.0)


def test_a_weighted_rate_has_an_honest_interval():
    def rate(rng):
        heavy, weights = strata(rng)
        return Rate.of(rng.random(len(heavy)) < np.where(heavy, 0.2, 0.02), weights)

    assert 0.93 <= coverage(rate, 0.8 * 0.2 + 0.2 * 0.02) <= 0.99


def test_equal_weights_give_wilsons_interval():
    flags = np.arange(50) < 7
    assert Rate.of(flags, np.full(50, 3.0)).interval == pytest.approx(Rate.of(flags).interval)


def test_a_weighted_auc_has_an_honest_interval():
    def area(rng):
        (heavy, weights), labels = strata(rng), rng.random(400) < 0.4
        return auc_estimate(labels, rng.normal(size=400) + labels * np.where(heavy, 1, 3), weights)

    assert 0.93 <= coverage(area, 0.8 * ndtr(1 / 2**0.5) + 0.2 * ndtr(3 / 2**0.5)) <= 0.99


def test_a_long_tailed_mean_is_covered_where_the_normal_interval_falls_short():
    def losses(rng):
        return rng.lognormal(0, 1.3, 300) * (rng.random(300) < 0.1)

    truth = 0.1 * np.exp(1.3**2 / 2)
    assert coverage(lambda rng: skewed_mean_estimate(losses(rng)), truth) >= 0.92
    assert coverage(lambda rng: mean_estimate(losses(rng)), truth) < 0.9


def test_calibration_follows_the_heavy_rows():
    rng, levels = np.random.default_rng(0), np.array([0.25, 0.5, 0.75])
    log_odds, careless = rng.normal(0, 2, 3000), np.arange(3000) % 2 == 0
    labels = rng.logistic(size=3000) < np.where(careless, 0.5, 1) * log_odds
    heads = optimal_heads(log_odds, levels)
    assert best_sharpness(heads, labels, levels, np.where(careless, 1, 1e-6)) < 0.65
    assert best_sharpness(heads, labels, levels, np.where(careless, 1e-6, 1)) > 0.9


def test_a_mean_that_is_all_one_rows_could_be_any_value_seen():
    assert skewed_mean_estimate(np.array([1.0, 2.0, 7.0]), np.array([1, 1e9, 1])).interval == (1, 7)
