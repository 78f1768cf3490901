import numpy as np
import pytest
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from bqr_core.stats.paired import auc_difference, cost_difference, mean_difference
from bqr_core.stats.reliability import Reliability


def test_a_mean_difference_is_the_paired_t_test():
    ours, theirs = np.random.default_rng(0).normal(size=(2, 25))
    assert mean_difference(ours, theirs).interval == pytest.approx(stats.ttest_rel(ours, theirs).confidence_interval())


def test_one_row_gives_no_interval_and_equal_models_no_difference():
    assert mean_difference(np.ones(1), np.zeros(1)).interval == (-np.inf, np.inf)
    scores = np.arange(10.0)
    assert auc_difference(scores > 5, scores, 2 * scores).interval == (0, 0)


def test_an_auc_difference_with_ties_and_weights_is_scikit_learns():
    rng = np.random.default_rng(0)
    labels, (ours, theirs), weights = rng.random(200) < 0.3, rng.integers(0, 6, (2, 200)), rng.exponential(size=200)
    expected = np.subtract(*(roc_auc_score(labels, each, sample_weight=weights) for each in (ours, theirs)))
    assert auc_difference(labels, ours, theirs, weights).value == pytest.approx(expected)


@pytest.mark.parametrize(("positives", "weighted"), [(8, False), (100, False), (100, True)])
def test_the_intervals_cover_the_true_difference_95_times_in_100(positives, weighted):
    rng, labels = np.random.default_rng(0), np.arange(300) < positives
    truths, covered = (np.diff(stats.norm.cdf(np.array([1.0, 1.3]) / 2**0.5))[0], 0.3 * labels.mean()), []
    for _ in range(1000):
        noise, weights = rng.normal(size=(3, 300)), rng.exponential(size=300) if weighted else None
        ours, theirs = (shift * labels + 0.8 * noise[0] + 0.6 * noise[own] for own, shift in ((1, 1.3), (2, 1.0)))
        found = auc_difference(labels, ours, theirs, weights), mean_difference(ours, theirs, weights)
        covered.append([one.interval[0] <= true <= one.interval[1] for one, true in zip(found, truths, strict=True)])
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.025)


def test_the_interval_of_a_cost_allows_for_a_long_tail():
    rng, truth = np.random.default_rng(0), 0.1 * np.exp(1.3**2 / 2)
    costs = rng.lognormal(0, 1.3, (1000, 300)) * (rng.random((1000, 300)) < 0.1)
    low, high = np.transpose([cost_difference(ours, np.zeros(300)).interval for ours in costs])
    assert np.mean((low <= truth) & (truth <= high)) == pytest.approx(0.95, abs=0.025)


def test_reliability_is_scikit_learns_calibration_curve():
    rng = np.random.default_rng(0)
    stated = rng.random(20_000)
    labels = rng.random(20_000) < stated**2
    found = Reliability.of(stated, labels)
    expected = calibration_curve(labels, stated, n_bins=10, strategy="quantile")
    np.testing.assert_allclose([found.observed, found.stated], expected)
    assert found.error == pytest.approx(1 / 6, abs=0.01)
