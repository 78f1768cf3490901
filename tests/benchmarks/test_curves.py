"""The goals of the curves benchmark, on its first seed."""

import numpy as np
import pytest

from benchmarks.curves import cut_point_error, fit_curve, score_curve
from bqr_core.data.synthetic import CURVES


@pytest.fixture(scope="module")
def runs():
    return {name: fit_curve(curve, seed=0) for name, curve in CURVES.items()}


def test_probability_and_pooled_bands_are_near_the_truth(runs):
    scores = [score_curve(CURVES[name], run) for name, run in runs.items()]
    assert np.mean([score.probability_error for score in scores]) <= 0.015
    assert np.mean([score.pooled_coverage_error for score in scores]) <= 0.03
    assert np.mean([score.pooled_distance for score in scores]) <= 0.16


@pytest.mark.parametrize("name", ["d1", "d4", "d6"])
def test_31_cut_points_cover_every_level(runs, name):
    assert cut_point_error(runs[name], 31) <= 0.03
