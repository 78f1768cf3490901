import numpy as np
import pytest
from sklearn.metrics import mean_pinball_loss

from bqr_core.records import DECILES
from bqr_core.stats.bands.coverage import (
    Coverage,
    Scale,
    coverage,
    in_latent_units,
    pinball_loss,
    quantile_distance,
    recording_step,
    untied,
)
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


@pytest.mark.parametrize(
    ("values", "step"),
    [([1, 2, 2, 3, 5], 1), ([0, 0, 0, 100, 100.5, 101, 400], 0.5), ([0.3, 0.1 + 0.2, 1, 1, 2, 3, 4], 0.7),
     ([1, 2.5, 7], 0), ([4, 4], 0)],
    ids=["grades", "a heap of zeros", "float noise", "no ties", "a constant"],
)  # fmt: skip
def test_the_step_that_a_number_is_written_in(values, step):
    assert recording_step(np.array(values, dtype=float)) == pytest.approx(step)


def test_shared_values_are_spread_evenly_over_one_step():
    spread = untied(np.repeat([1.0, 3.0], 2000), 2)
    np.testing.assert_allclose(np.quantile(spread, [0, 0.25, 0.5, 0.75, 1]), [0, 1, 2, 3, 4], atol=0.08)


@pytest.mark.parametrize(
    ("inside", "rows", "misses"), [(17, 50, True), (36, 50, False), (7800, 10_000, False), (900, 1000, True)]
)
def test_a_miss_is_beyond_chance_and_large_enough_to_matter(inside, rows, misses):
    assert Coverage(np.array([0.1, 0.9]), np.array([3, 3 + inside]), rows).misses == misses


def test_the_pinball_loss_is_scikit_learns(logistic_world):
    _, latent, quantiles = logistic_world
    losses = [mean_pinball_loss(latent, one, alpha=level) for one, level in zip(quantiles.T, LEVELS, strict=True)]
    assert pinball_loss(quantiles, latent, LEVELS) == pytest.approx(np.mean(losses) / latent.std())


def test_a_place_within_a_grade_does_not_follow_a_column_drawn_from_the_usual_seed():
    column = np.random.default_rng(0).uniform(size=2000)
    grades = np.arange(2000.0) % 4
    assert abs(np.corrcoef(untied(grades, 1) - grades, column)[0, 1]) < 0.1
