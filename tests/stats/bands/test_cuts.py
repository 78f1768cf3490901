import numpy as np
import pytest

from bqr_core.stats.bands.coverage import untied
from bqr_core.stats.bands.cuts import CutScale, place_cuts

HUNDRED = np.arange(100.0)
GRADES = np.repeat([1.0, 2, 3, 4], [10, 500, 400, 90])


def test_cuts_make_equal_groups():
    assert place_cuts(HUNDRED, HUNDRED, 3).tolist() == [24.5, 49.5, 74.5]


@pytest.mark.parametrize("count", [1, 2, 7, 31])
def test_one_cut_is_the_labels_own(count):
    cuts = place_cuts(HUNDRED, HUNDRED, count, threshold=90)
    assert len(cuts) == count
    assert 90.5 in cuts


def test_grades_are_told_apart_before_any_is_divided():
    spread = untied(GRADES, 1)
    assert place_cuts(GRADES, spread, 1, threshold=3).tolist() == [3.5]
    assert place_cuts(GRADES, spread, 3).tolist() == [1.5, 2.5, 3.5]
    many = place_cuts(GRADES, spread, 12)
    assert len(many) == 12
    assert {1.5, 2.5, 3.5} < set(many)


def test_the_scale_of_a_normal_target_is_its_z_score():
    values = np.random.default_rng(0).normal(50, 10, 100_000)
    for count in (1, 7):
        scale = CutScale.of(values, place_cuts(values, values, count))
        np.testing.assert_allclose(scale.restore(np.array([-2, -0.3, 0, 2.0])), [30, 47, 50, 70], atol=0.5)


def test_cuts_stay_apart_on_a_long_tail():
    values = np.random.default_rng(0).lognormal(0, 4, 5000)
    scale = CutScale.of(values, place_cuts(values, values, 31))
    assert np.diff(scale.scores).min() > 0.07
    np.testing.assert_allclose(scale.restore(scale.scores), scale.cuts)
