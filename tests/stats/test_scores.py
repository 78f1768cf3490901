import math

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, roc_auc_score

from bqr_core.stats.scores import accuracy, auc, auc_estimate, clearly_better


def test_scores_match_scikit_learn_with_ties():
    rng = np.random.default_rng(0)
    labels = rng.random(500) < 0.3
    scores = np.round(rng.normal(labels), 1)
    assert auc(labels, scores) == pytest.approx(roc_auc_score(labels, scores))
    assert accuracy(labels, scores > 0.5).value == pytest.approx(accuracy_score(labels, scores > 0.5))


def test_one_class_has_no_auc():
    assert math.isnan(auc([True, True], [0.1, 0.2]))
    assert auc_estimate([True, True], [0.1, 0.2]).interval == (0, 1)


@pytest.mark.parametrize(("positives", "negatives", "gap"), [(8, 40, 2.5), (30, 300, 1.0), (150, 150, 1.5)])
def test_the_auc_interval_covers_the_truth_without_being_timid(positives, negatives, gap):
    rng, truth = np.random.default_rng(1), stats.norm.cdf(gap / math.sqrt(2))
    labels = np.arange(positives + negatives) < positives
    estimates = [auc_estimate(labels, rng.normal(gap * labels)) for _ in range(400)]
    low, high = np.array([estimate.interval for estimate in estimates]).T
    assert np.mean((low <= truth) & (truth <= high)) > 0.92
    assert np.mean(high - low) < 2 * 3.92 * np.std([estimate.value for estimate in estimates])


def test_a_perfect_ranking_of_few_rows_is_still_in_doubt():
    estimate = auc_estimate([0] * 10 + [1] * 4, range(14))
    assert estimate.value == estimate.interval[1] == 1
    assert estimate.interval[0] < 0.85


@pytest.mark.parametrize(("won", "lost", "clear"), [(60, 40, True), (59, 41, False), (40, 60, False), (0, 0, False)])
def test_only_the_rows_in_dispute_show_which_is_better(won, lost, clear):
    """Of 100 tosses, 60 heads is two sd above chance."""
    right, rival_right = np.repeat([[True, False], [False, True], [True, True]], [won, lost, 900], axis=0).T
    assert clearly_better(right, rival_right) is clear
