from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.figures.bands.latent import bands_chart
from bqr_core.records import Recipe
from bqr_core.studies.bands.cut_points import cut_point_bands, fit_cut_points
from bqr_core.studies.bands.truth import named_grades, numeric_target, ordinal_target
from bqr_core.studies.training import train
from bqr_core.work import drain

X = np.random.default_rng(0).uniform(-1, 1, 2400)
NOISE = np.random.default_rng(1).normal(size=len(X))
GRADES = ["poor", "fair", "good", "great"]


def run_on(y, **choice):
    """Only the split and the encoder of the yes/no model are used, so it is barely trained."""
    dataset = build_dataset(Source.of("table", pd.DataFrame({"x": X, "y": y})), Choice(target="y", **choice))
    return replace(drain(train(dataset, Recipe(max_epochs=1), watch=False)), recipe=Recipe(max_epochs=40))


def test_bands_settle_into_the_targets_own_units():
    run = run_on(500 + 40 * X + 10 * NOISE, threshold=500)
    distances = {}
    for count in (1, 31):
        fit = drain(fit_cut_points(run, numeric_target(run.dataset), count))
        for corrected in (False, True):
            bands = cut_point_bands(run, fit, column="x", corrected=corrected)
            truth = 500 + 40 * bands.sweep.values.to_numpy()[:, None] + [-12.8, 0, 12.8]
            distances[count, corrected] = np.abs(bands.quantiles[:, [0, 4, 8]] - truth).mean()
            assert (len(bands.cuts), bands.check is not None) == (count, corrected)
    assert max(distances[31, False], distances[31, True]) < 1.5 < distances[1, True] < distances[1, False] / 10


def test_a_long_tailed_target_is_covered_too():
    run = run_on(np.exp(3 * X + 3 * NOISE), threshold=1)
    assert drain(fit_cut_points(run, numeric_target(run.dataset), 31)).check.coverage.error < 0.04


def test_grades_in_words_take_the_same_path():
    run = run_on(np.take(GRADES, np.digitize(2 * X + NOISE, [-1, 0, 1])), positives=("great",))
    assert numeric_target(run.dataset) is None
    assert named_grades(run.dataset) == sorted(GRADES)
    bands = cut_point_bands(run, drain(fit_cut_points(run, ordinal_target(run.dataset, GRADES), 31)), column="x")
    assert bands.check.coverage.error < 0.05
    assert bands.quantiles[[0, -1], 4].round().tolist() == [0, 3]
    assert list(bands_chart(bands).layout.yaxis.ticktext) == GRADES
    with pytest.raises(InputError, match="each value of the target once"):
        ordinal_target(run.dataset, GRADES[1:])


@pytest.mark.parametrize("y", [X + NOISE, np.digitize(X + NOISE, [-1, 0, 1]) - 1.0], ids=["no ties", "grades"])
def test_held_out_targets_do_not_reach_the_model(y):
    run = replace(run_on(y, threshold=0), recipe=Recipe(max_epochs=1))
    target = numeric_target(run.dataset)
    moved = replace(target, values=target.values + 100 * np.isin(np.arange(len(X)), run.split.held_out))
    fits = (drain(fit_cut_points(run, each, 15)) for each in (target, moved))
    first, second = (cut_point_bands(run, fit, column="x") for fit in fits)
    np.testing.assert_array_equal(first.quantiles, second.quantiles)
    assert not second.check.coverage.below.any()


def test_a_curve_has_a_target_and_a_plain_yes_or_no_has_none():
    curve, business = load_sample("d2", 200), load_sample("business", 200)
    np.testing.assert_allclose(numeric_target(curve).values, curve.curve.sample(200, 0).z)
    assert (numeric_target(business), named_grades(business)) == (None, [])


@pytest.mark.parametrize("count", [1, 31])
def test_concrete_gets_possible_strengths_that_hold(data_dir, count):
    source = Source.of("concrete", pd.read_csv(data_dir / "paper" / "concrete.csv"))
    dataset = build_dataset(source, Choice(target="compressive_strength_mpa", threshold=35))
    run = drain(train(dataset, Recipe(), watch=False))
    bands = cut_point_bands(run, drain(fit_cut_points(run, numeric_target(dataset), count)), column=None)
    assert 0 < bands.quantiles.min() < bands.quantiles.max() < 85
    assert 0.74 < bands.check.coverage.inside.value < 0.88
