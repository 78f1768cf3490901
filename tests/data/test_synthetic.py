import numpy as np
import pytest
from scipy import stats

from bqr_core import InputError, make_dataset
from bqr_core.data.synthetic import CURVES
from bqr_core.records import DECILES

# Mean of z, and the accuracy of the best possible classifier.
TRUTHS = {
    "d1": (0.0, 0.949),
    "d2": (2.667, 0.956),
    "d3": (0.632, 0.946),
    "d4": (0.649, 0.715),
    "d5": (-0.545, 0.922),
    "d6": (-0.045, 0.875),
}


@pytest.mark.parametrize("slug", CURVES)
def test_threshold_and_best_accuracy(slug):
    p = CURVES[slug].probability(np.linspace(-1, 1, 20_001))
    assert (CURVES[slug].threshold, np.maximum(p, 1 - p).mean()) == pytest.approx(TRUTHS[slug], abs=0.0015)


@pytest.mark.parametrize("slug", CURVES)
def test_draws_follow_the_stated_truth(slug):
    curve = CURVES[slug]
    x, z, labels = curve.sample(60_000, 1)
    assert (z[:, None] < curve.quantiles(x, DECILES)).mean(axis=0) == pytest.approx(DECILES, abs=0.008)
    assert (z - curve.mean(x)).mean() == pytest.approx(0, abs=0.015)
    p = curve.probability(x)
    for rows in (p < 0.3, p > 0.7):
        assert labels[rows].mean() == pytest.approx(p[rows].mean(), abs=0.012)


def test_d6_noise_is_chi_squared_over_four():
    curve = CURVES["d6"]
    noise = curve.quantiles([0.3], DECILES)[0] - CURVES["d5"].mean([0.3])
    assert noise == pytest.approx(stats.chi2(2).ppf(DECILES) / 4)


def test_d4_is_zero_at_zero():
    assert CURVES["d4"].mean([0.0]) == 0


def test_xd6_is_its_formula():
    bits, y = make_dataset("xd6", n_rows=2000, random_state=0)
    a, b, c, d, e, f, g, h, i = bits.T
    assert np.array_equal(y, a * b * c + d * e * f + g * h * i > 0)
    assert bits.mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("name", ["D1", "d6", "xd6", "business"])
def test_a_seed_repeats_and_another_differs(name):
    first, again, other = (make_dataset(name, n_rows=200, random_state=seed) for seed in (3, 3, 4))
    assert len(first[0]) == 200
    assert set(first[1]) == {0, 1}
    assert np.array_equal(first[1], again[1])
    assert not np.array_equal(first[1], other[1])


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("d7", {}, "d1, d2"),
        ("d1", {"n_rows": 0}, "n_rows"),
        ("d1", {"n_rows": 2.5}, "n_rows"),
        ("d1", {"random_state": -1}, "random_state"),
    ],
)
def test_bad_arguments_are_named(name, settings, words):
    with pytest.raises(InputError, match=words):
        make_dataset(name, **settings)
