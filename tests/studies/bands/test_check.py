from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.samples import load_sample
from bqr_core.records import Recipe
from bqr_core.stats.log_odds import Scores
from bqr_core.studies.bands.check import check_default, check_stretched, default_kind
from bqr_core.studies.training import train
from bqr_core.work import drain

X, NOISE = np.random.default_rng(0).normal(size=(2, 2000))
GRADES = np.digitize(2 * X + NOISE, [-2, -0.7, 0.7, 2]) + 1.0


def run_on(columns, recipe=None, **choice):
    dataset = build_dataset(Source.of("table", pd.DataFrame(columns)), Choice(target="y", **choice))
    return drain(train(dataset, recipe or Recipe(max_epochs=10), watch=False))


@pytest.mark.parametrize(("sample", "kind"), [("d1", "pooled"), ("business", "pooled"), ("diabetes", "calibrated")])
def test_only_a_table_with_a_numeric_target_opens_calibrated(sample, kind):
    assert default_kind(load_sample(sample, 200)) == kind


def test_a_target_of_zeros_and_ones_is_no_number():
    assert check_default(run_on({"x": X, "y": (X > 0) * 1.0}, Recipe(max_epochs=1), threshold=0.5)) is None


@pytest.mark.parametrize(
    ("choice", "threshold"),
    [({"threshold": 3}, 3.5), ({"positives": ("1", "2")}, 2.5), ({"positives": ("3",)}, None)],
    ids=["high grades", "low grades", "the middle grade"],
)
def test_grades_hold_whichever_are_positive(choice, threshold):
    check = check_default(run_on({"x": X, "y": GRADES}, **choice))
    assert (check.kind, check.truth.step, check.truth.threshold) == ("calibrated", 1, threshold)
    assert check.coverage.inside.value == pytest.approx(0.8, abs=0.06)


def test_a_rare_class_still_gives_bands_that_hold():
    y = np.exp(2 * X + NOISE)
    check = check_default(run_on({"x": X, "y": y}, threshold=np.quantile(y, 0.99)))
    assert check.coverage.inside.value == pytest.approx(0.8, abs=0.06)
    assert not check.why_it_misses


def test_the_smallest_table_owns_up_to_its_doubt():
    check = check_default(run_on({"x": X[:6], "y": np.arange(6.0) / 3}, Recipe(max_epochs=1), threshold=0.8))
    assert check.coverage.rows == 2
    assert "95% interval" in check.verdict


def test_a_lone_level_makes_no_band():
    check = check_default(run_on({"x": X, "y": X + NOISE}, Recipe(levels=(0.5,), max_epochs=3), threshold=0))
    assert check.summary() == {"holds": None, "coverage_error": pytest.approx(0, abs=0.06)}
    assert not check.why_it_misses


def test_a_model_with_no_heads_gets_the_same_calibrated_bands():
    run = run_on({"x": X, "y": X + NOISE}, Recipe(max_epochs=3), threshold=0)
    training, held_out = (rows.scored(Scores(rows.scores.log_odds)) for rows in (run.training, run.held_out))
    assert check_default(replace(run, training=training, held_out=held_out)).summary() == check_default(run).summary()


def test_a_number_that_turns_noisier_later_is_missed_and_called_a_back_test():
    days = pd.date_range("2020-01-01", periods=len(X))
    y = X + NOISE * np.where(np.arange(len(X)) < 1500, 0.5, 3)
    check = check_default(run_on({"x": X, "day": days, "y": y}, threshold=0, split_by="day"))
    assert check.coverage.inside.value < 0.6
    assert "split by date" in check.why_it_misses
    assert "back-test" in check.caveat


def test_new_groups_are_promised_nothing():
    shops = [f"shop {row % 20}" for row in range(len(X))]
    run = run_on({"x": X, "shop": shops, "y": X + NOISE}, Recipe(max_epochs=1), threshold=0, split_by="shop")
    assert "new group" in check_default(run).account[-1]


def test_pooled_bands_from_few_rows_miss_and_say_why():
    check = check_stretched(drain(train(load_sample("d1", 200), Recipe(), watch=False)), pooled=True)
    assert check.coverage.inside.value < 0.6
    assert "too few rows" in check.why_it_misses and "150 rows" in check.why_it_misses
