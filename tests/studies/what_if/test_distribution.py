import numpy as np
import pytest
from scipy.stats import norm

from bqr_core.figures.what_if.distribution import distribution_curve
from bqr_core.records import DECILES
from bqr_core.stats.heads import Prediction
from bqr_core.studies.what_if.distribution import row_distribution


def test_the_distribution_of_a_normal_row():
    prediction = Prediction.from_heads([np.zeros(9), norm.ppf(DECILES, 1, 2)], DECILES)
    result = row_distribution(prediction, ("no", "yes"), row=1)
    assert (result.mean, result.sd**2) == pytest.approx((1, 4 * 0.60), abs=0.02)
    assert result.probability == pytest.approx(norm.sf(0, 1, 2), abs=0.01)
    assert result.heads[0] < result.interval[0] < result.heads[1]
    assert sum(result.interval) == pytest.approx(2)

    curve, heads, interval, _ = distribution_curve(result).data
    assert np.interp(0, curve.x, curve.y) == pytest.approx(1 - result.probability, abs=0.02)
    assert (heads.x.tolist(), tuple(interval.x)) == (result.heads.tolist(), result.interval)


def test_the_marker_and_the_heads_agree_with_the_answer_where_the_mean_does_not():
    prediction = Prediction.from_heads([[-20, -9, -4, -1, 0.1, 0.5, 1, 2, 3]], DECILES)
    result = row_distribution(prediction, ("no", "yes"))
    assert result.mean < 0 < result.median == pytest.approx(0.1)
    _, heads, _, marker = distribution_curve(result).data
    assert marker.x == (result.median,)
    assert np.interp(0, heads.x, heads.y) == pytest.approx(1 - result.probability)
