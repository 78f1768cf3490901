import numpy as np
import pytest
from scipy import integrate, stats

from bqr_core.records import DECILES
from bqr_core.stats.smoothing import mean_weights, smoothed_mean, smoothed_quantiles, smoothed_variance

UNEVEN = (0.05, 0.3, 0.5, 0.55, 0.9)


def test_mean_weights_of_the_deciles():
    expected = [0.1418, 0.1059, 0.1019, 0.1003, 0.1001, 0.1003, 0.1019, 0.1059, 0.1418]
    np.testing.assert_allclose(mean_weights(DECILES), expected, atol=6e-5)


@pytest.mark.parametrize("levels", [DECILES, UNEVEN, (0.5,)])
def test_no_mass_is_lost(levels):
    constant = np.full((2, len(levels)), 7.0)
    np.testing.assert_allclose(smoothed_quantiles(constant, levels, [0, 0.01, 0.5, 1]), 7)
    np.testing.assert_allclose(smoothed_mean(constant, levels), 7)
    np.testing.assert_allclose(smoothed_variance(constant, levels), 0, atol=1e-20)


@pytest.mark.parametrize("t", [0.02, 0.4, 0.77])
def test_a_quantile_is_the_kernel_average_of_the_nearest_head(t):
    heads, u = np.array([-3.0, -1, 0.5, 0.6, 4]), (np.arange(100_000) + 0.5) / 100_000
    nearest = np.abs(u[:, None] - UNEVEN).argmin(axis=1)
    expected = np.average(heads[nearest], weights=stats.norm.pdf(u, t, 0.1))
    assert smoothed_quantiles(heads, UNEVEN, t) == pytest.approx(expected, abs=1e-6)


def test_moments_are_integrals_of_the_quantile_function():
    heads = np.array([-3.0, -1, 0.5, 0.6, 4])
    mean = integrate.quad(lambda t: smoothed_quantiles(heads, UNEVEN, t), 0, 1)[0]
    variance = integrate.quad(lambda t: (smoothed_quantiles(heads, UNEVEN, t) - mean) ** 2, 0, 1)[0]
    assert smoothed_mean(heads, UNEVEN) == pytest.approx(mean, abs=1e-4)
    assert smoothed_variance(heads, UNEVEN) == pytest.approx(variance, abs=1e-4)


def test_variance_misses_the_tails_and_ignores_a_shift():
    normal = stats.norm.ppf(DECILES)
    np.testing.assert_allclose(smoothed_variance([normal, normal + 1e6], DECILES), 0.60, atol=0.005)


def test_smoothed_quantiles_never_cross():
    heads = np.sort(np.random.default_rng(0).standard_cauchy((50, 9)), axis=1)
    assert (np.diff(smoothed_quantiles(heads, DECILES, np.linspace(0, 1, 101))) >= -1e-12).all()
