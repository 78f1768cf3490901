import math

import numpy as np
import pytest
from scipy import stats

from bqr_core.stats.intervals import Rate, mean_estimate, wilson


@pytest.mark.parametrize(("count", "total"), [(0, 10), (1, 3), (7, 20), (20, 20), (1320, 1761)])
def test_wilson_matches_scipy(count, total):
    assert Rate(count, total).interval == pytest.approx(stats.binomtest(count, total).proportion_ci(method="wilson"))


def test_no_rows_is_unknown_rather_than_zero():
    assert math.isnan(Rate.of([]).value)
    low, high = wilson([0, 5], [0, 5])
    assert (low[0], high[0], high[1]) == (0, 1, 1)


def test_mean_estimate_matches_the_normal_interval():
    values = np.random.default_rng(0).exponential(size=300)
    assert mean_estimate(values).interval == pytest.approx(stats.norm.interval(0.95, values.mean(), stats.sem(values)))
    assert mean_estimate([0, 0, 9], floor=0).interval[0] == 0
