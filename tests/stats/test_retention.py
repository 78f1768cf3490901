from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from bqr_core import InputError, retention_curve
from bqr_core.stats.retention import confidence_bins, retain, risk_areas


def test_a_curve_worked_by_hand():
    curve = retention_curve(["a", "b", "a", "b"], ["a", "a", "b", "b"], [0.4, 0.1, 0.2, 0.2])
    assert curve.to_dict("list") == {
        "confidence": [0.1, 0.2, 0.4],
        "retention": [1, 0.75, 0.25],
        "error": [0.5, 1 / 3, 0],
        "kept": [4, 3, 1],
        "wrong": [2, 1, 0],
    }


def test_every_row_of_the_curve_matches_a_plain_filter():
    rng = np.random.default_rng(0)
    truth, predicted, confidence = rng.integers(2, size=300), rng.integers(2, size=300), rng.random(300).round(2)
    for row in retention_curve(truth, predicted.astype(bool), confidence).itertuples():
        kept = confidence >= row.confidence
        assert (row.retention, row.error) == (kept.mean(), (truth != predicted)[kept].mean())


def test_series_are_matched_by_position():
    truth = pd.Series(["no", "yes"], index=[9, 3], dtype="category")
    assert retention_curve(truth, pd.Series(["no", "yes"], index=[3, 9]), [0.1, 0.2]).wrong.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        (([0, 1], [0], [0.1, 0.2]), "one value a row"),
        (([0, 1], [0, 1], [[0.1, 0.9], [0.2, 0.8]]), "one value a row"),
        (([], [], []), "empty"),
        (([0, 1], [0, 1], [0.1, np.nan]), "missing"),
        (([0, None], [0, 1], [0.1, 0.2]), "missing"),
        (([0, 1], [0, 1], ["low", "high"]), "numbers"),
        ((["no", "yes"], [0, 1], [0.1, 0.2]), "no label in common"),
        (([0, 1], [0.3, 1.0], [0.1, 0.2]), "not probabilities"),
    ],
)
def test_bad_input_names_its_cause(arrays, cause):
    with pytest.raises(InputError, match=cause):
        retention_curve(*arrays)


def test_error_is_missing_where_nothing_is_kept():
    curve = retain(np.array([True, False]), np.array([0.1, 0.3]), [0, 0.3, 0.4])
    np.testing.assert_array_equal(curve.error, [0.5, 0, np.nan])


def test_risk_areas_average_over_the_orders_of_tied_rows():
    wrong, confidence = np.array([0, 1, 0, 1, 0], dtype=bool), np.array([0.5, 0.3, 0.3, 0.1, 0.3])
    orders = [order for order in permutations(range(5)) if (np.diff(confidence[list(order)]) <= 0).all()]
    errors = np.array([wrong[list(order)].cumsum() for order in orders])
    assert risk_areas(wrong, confidence) == pytest.approx(((errors / np.arange(1, 6)).mean(), errors.mean() / 5))


def test_bins_round_up():
    assert confidence_bins(np.array([0, 0.1, 0.1001, 0.8 - 0.5, 0.41, 0.5])).tolist() == [0, 0, 1, 2, 4, 4]
