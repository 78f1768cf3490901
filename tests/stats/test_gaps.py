import numpy as np
import pytest
from scipy.stats import fisher_exact

from bqr_core.stats.gaps import chances_of_lead, holm, newcombe
from bqr_core.stats.intervals import Rate


def test_newcombes_interval_is_put_together_from_scipys_wilson_intervals():
    from scipy.stats import binomtest

    (a_low, a_high), (b_low, b_high) = (binomtest(*one).proportion_ci(method="wilson") for one in ((56, 70), (48, 80)))
    ends = 0.2 - np.hypot(0.8 - a_low, b_high - 0.6), 0.2 + np.hypot(a_high - 0.8, 0.6 - b_low)
    assert newcombe(Rate(56, 70), Rate(48, 80)).interval == pytest.approx(ends)


@pytest.mark.parametrize(("first", "second"), [((0.22, 600), (0.08, 450)), ((0.3, 40), (0.05, 900))])
def test_newcombes_interval_holds_the_true_gap_19_times_in_20(first, second):
    rng = np.random.default_rng(0)
    gaps = [newcombe(*(Rate(rng.binomial(n, p), n) for p, n in (first, second))) for _ in range(2000)]
    assert 0.935 < np.mean([gap.interval[0] <= first[0] - second[0] <= gap.interval[1] for gap in gaps]) < 0.97


def test_the_chance_of_a_lead_is_fishers():
    pairs = [(Rate(9, 10), Rate(3, 12)), (Rate(0, 5), Rate(7, 400)), (Rate(140, 600), Rate(40, 500))]
    tables = [[[rate.count, rate.total - rate.count] for rate in pair] for pair in pairs]
    assert chances_of_lead(pairs) == pytest.approx([fisher_exact(table, "greater").pvalue for table in tables])
    assert not len(holm(chances_of_lead([]), 0.05))


def test_holm_steps_down_and_stops_at_the_first_failure():
    assert list(holm(np.array([0.04, 0.012, 0.016, 0.03]), 0.05)) == [False, True, True, False]
    assert list(holm(np.array([np.nan, 0.01]), 0.05)) == [False, True]
