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
