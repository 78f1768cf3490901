import numpy as np
import pytest
from scipy.stats import laplace
from sklearn.tree import DecisionTreeRegressor

from bqr_core.models.boosting.rounds import boost, boost_validated, pseudo_inverse_link
from bqr_core.models.boosting.trees import Bins


def problem(rows, signal):
    random = np.random.default_rng(0)
    codes = random.integers(8, size=(4, rows)).astype(np.uint8)
    posterior = 0.5 + signal * np.where(codes[0] > 3, 1, -1)
    return Bins(codes, np.ones(4, dtype=bool)), random.random(rows) < posterior, posterior


@pytest.mark.parametrize(
    ("alpha", "values"), [(1.1, [0.196537, 0.683831]), (2, [0.274292, 0.615179]), (4, [0.350947, 0.562728])]
)
def test_the_link_has_the_known_values_and_reaches_its_ends(alpha, values):
    end = alpha / (alpha - 1)
    np.testing.assert_allclose(pseudo_inverse_link(np.array([-1, 0.5]), alpha), values, atol=1e-6)
    np.testing.assert_allclose(pseudo_inverse_link(np.array([-99, -end, 0, end]), alpha), [0, 0, 0.5, 1], atol=1e-5)


@pytest.mark.parametrize("alpha", [1, 1.00001])
def test_the_link_tends_to_the_laplace_cdf(alpha):
    margins = np.linspace(-6, 6, 25)
    np.testing.assert_allclose(pseudo_inverse_link(margins, alpha), laplace.cdf(margins), atol=1e-4)


def test_it_follows_the_published_algorithm():
    bins, labels, _ = problem(500, 0.2)
    signs, margin = 2.0 * labels - 1, np.zeros(500)
    for _ in range(40):
        weights = pseudo_inverse_link(-signs * margin, 2)
        tree = DecisionTreeRegressor(max_depth=2).fit(bins.codes.T, signs, sample_weight=weights).predict(bins.codes.T)
        margin += 8 * np.mean(weights * signs * tree) * tree
    np.testing.assert_allclose(boost(bins, labels, alpha=2, step=8, rounds=40, depth=2).margin(bins), margin, atol=1e-6)


def test_it_stops_once_every_weight_is_zero():
    bins, labels, _ = problem(200, 0.5)
    assert len(boost(bins, labels, alpha=2, step=8, rounds=500, depth=3).rounds) == 1


@pytest.mark.parametrize("rows", [3000, 25_000])
def test_validation_finds_the_posterior_of_the_labels(rows):
    bins, labels, posterior = problem(rows, 0.25)
    boosted = boost_validated(bins, labels, np.random.default_rng(0), alpha=2, rounds=60, depth=2)
    assert np.abs(pseudo_inverse_link(boosted.margin(bins), 2) - posterior).mean() < 0.04  # its tilt is 0.15 away
