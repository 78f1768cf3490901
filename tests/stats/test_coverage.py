import numpy as np
import pytest

from bqr_core.records import DECILES
from bqr_core.stats.coverage import Scale, coverage, in_latent_units, quantile_distance, untied
from bqr_core.stats.heads import Prediction, optimal_heads
from bqr_core.stats.links import logit

LEVELS = np.array(DECILES)


@pytest.fixture(scope="module")
def logistic_world():
    """A latent in units of its own, with the noise law that the pooled bands assume, and a perfect model of it."""
    rng = np.random.default_rng(0)
    log_odds = rng.uniform(-2, 3, 40_000)
    latent = 100 + 7 * (log_odds + rng.logistic(size=len(log_odds)))
    true_quantiles = 100 + 7 * (log_odds[:, None] + logit(LEVELS))
    return Prediction.from_heads(optimal_heads(log_odds, LEVELS), LEVELS), latent, true_quantiles


def test_pooled_bands_recover_the_true_quantiles_when_their_assumption_holds(logistic_world):
    prediction, latent, true_quantiles = logistic_world
    bands = in_latent_units(prediction, latent, pooled=True)
    assert coverage(bands, latent, LEVELS).error < 0.01
    assert quantile_distance(bands, true_quantiles, latent) < 0.03


def test_heads_are_standardised_by_their_median(logistic_world):
    prediction, latent, _ = logistic_world
    median = in_latent_units(prediction, latent, pooled=False)[:, 4]
    assert (median.mean(), median.std()) == pytest.approx((latent.mean(), latent.std()))


def test_coverage_counts_latents_below_each_quantile():
    result = coverage(np.tile([0.5, 2.5], (4, 1)), np.arange(4.0), np.array([0.2, 0.9]))
    assert result.below.tolist() == [1, 3]
    assert result.error == pytest.approx((0.05 + 0.15) / 2)


def test_a_constant_has_a_usable_scale():
    assert Scale.of(np.full(3, 5.0)).standardise([5, 6]).tolist() == [0, 1]


def test_shared_values_are_spread_over_their_own_stretch_and_others_stay():
    values = np.array([1.0] * 2000 + [2.0] * 2000 + [6.0, 7.5])
    spread = untied(values)
    np.testing.assert_allclose(np.quantile(spread[:2000], [0, 0.5, 1]), [0.5, 1, 1.5], atol=0.05)
    np.testing.assert_allclose(np.quantile(spread[2000:4000], [0, 0.5, 1]), [1.5, 2.75, 4], atol=0.1)
    assert spread[-2:].tolist() == [6, 7.5]


def test_a_place_within_a_grade_does_not_follow_a_column_drawn_from_the_usual_seed():
    column = np.random.default_rng(0).uniform(size=2000)
    grades = np.arange(2000.0) % 4
    assert abs(np.corrcoef(untied(grades) - grades, column)[0, 1]) < 0.1
