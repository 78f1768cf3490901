import numpy as np
import pytest
from scipy.stats import norm

from bqr_core.records import DECILES
from bqr_core.stats.bands.calibrated import Calibration, Correction
from bqr_core.stats.bands.coverage import recording_step, untied

LEVELS = np.array(DECILES)
SHAPES = {
    "plain": lambda z: z,
    "falling": lambda z: 1e9 - 1e6 * z,
    "a long tail": lambda z: np.exp(2 * z),
    "mostly zeros": lambda z: np.where(z > 1, np.round(100 + 50 * np.exp(z), 2), 0),
    "four grades": lambda z: np.digitize(z, [-3, -1, 3]).astype(float),
}


def draw(shape, seen, seed, fresh=4000):
    """Bands fitted to some rows, with the scores, quantiles and truth of fresh ones."""
    x, noise, error = np.random.default_rng(seed).normal(size=(3, seen + fresh))
    values, scores = SHAPES[shape](2 * x + noise), 3 * x + error
    truth = untied(values, recording_step(values[:seen]))
    return scores[seen:], Calibration.fit(scores[:seen], truth[:seen], LEVELS).quantiles(scores[seen:]), truth[seen:]


def inside(quantiles, truth):
    return (quantiles[:, 0] <= truth) & (truth < quantiles[:, -1])


def test_the_true_quantiles_are_found_where_the_noise_grows_with_the_score():
    rng = np.random.default_rng(0)
    scores, places = rng.uniform(-3, 3, 20_000), np.linspace(-2.5, 2.5, 11)
    calibration = Calibration.fit(scores, 50 + 10 * scores + (8 + 2 * scores) * rng.normal(size=20_000), LEVELS)
    true = 50 + 10 * places[:, None] + (8 + 2 * places[:, None]) * norm.ppf(LEVELS)
    assert np.abs(calibration.quantiles(places) - true).mean() < 0.5


@pytest.mark.parametrize("shape", SHAPES)
def test_the_band_holds_at_low_and_high_scores_alike(shape):
    scores, quantiles, truth = draw(shape, 3000, seed=0)
    quarters = np.array_split(inside(quantiles, truth)[np.argsort(scores)], 4)
    np.testing.assert_allclose([quarter.mean() for quarter in quarters], 0.8, atol=0.06)
    assert (np.diff(quantiles) >= 0).all()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seen", [20, 60])
def test_few_rows_give_bands_that_still_hold(shape, seen):
    assert 0.76 < np.mean([inside(*draw(shape, seen, seed, 300)[1:]).mean() for seed in range(60)]) < 0.85


def test_the_band_holds_among_the_few_rows_that_a_rare_class_is_sought_in():
    scores, quantiles, truth = draw("a long tail", 3000, seed=0, fresh=40_000)
    assert inside(quantiles, truth)[scores > np.quantile(scores, 0.98)].mean() == pytest.approx(0.8, abs=0.08)


def test_a_score_that_says_nothing_gives_the_numbers_own_quantiles():
    values = np.random.default_rng(0).exponential(size=5000)
    quantiles = Calibration.fit(np.zeros(5000), values, LEVELS).quantiles(np.array([0.0, 9.0]))
    np.testing.assert_allclose(quantiles, [np.quantile(values, LEVELS)] * 2, atol=0.005)


@pytest.mark.parametrize("values", [[1, 2, 3, 4], [5, 5, 5, 5]])
def test_no_score_takes_a_band_beyond_the_values_seen(values):
    quantiles = Calibration.fit(np.arange(4.0), np.array(values, float), LEVELS).quantiles(np.array([-1e9, 1.5, 1e9]))
    assert min(values) <= quantiles.min() <= quantiles.max() <= max(values)


def test_a_correction_keeps_a_spread_that_only_the_outer_heads_know():
    rng = np.random.default_rng(0)
    sd = rng.uniform(1, 4, 20_000)
    flared = 5 * sd[:, None] * norm.ppf(LEVELS)
    corrected = Correction.fit(flared, sd * rng.normal(size=len(sd)), LEVELS).quantiles(flared)
    assert np.abs(corrected - flared / 5).mean() < 0.08
