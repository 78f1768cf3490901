from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from bqr_core.data.rows import Rows
from bqr_core.figures.confidence.retention import (
    calibration,
    error_curve,
    precision_recall_curves,
    retention_curve,
    roc_curves,
)
from bqr_core.records import DECILES
from bqr_core.stats.heads import Prediction, optimal_heads
from bqr_core.stats.links import logit
from bqr_core.studies.confidence.retention import confidence, separation

NAMES = ("stays", "leaves")


def rows_with(probability, labels):
    """Held-out rows, and a model that gives them these probabilities."""
    dataset = SimpleNamespace(labels=np.asarray(labels, dtype=bool), class_names=NAMES)
    return Rows(
        dataset, np.arange(len(labels)), Prediction.from_heads(optimal_heads(logit(probability), DECILES), DECILES)
    )


@pytest.fixture(scope="module")
def calibrated():
    rng = np.random.default_rng(0)
    p = rng.uniform(0.001, 0.999, 4000)
    return rows_with(p, rng.random(len(p)) < p)


def test_counts_match_a_plain_filter_and_the_curves(calibrated):
    result, labels = confidence(calibrated, min_confidence=0.27), calibrated.dataset.labels
    kept, wrong = calibrated.scores.confidence >= 0.27, calibrated.scores.positive != labels
    groups, curves = (result.chosen, *result.chosen_by_class), (result.curve, *result.class_curves)
    for group, curve, rows in zip(groups, curves, (labels | True, ~labels, labels), strict=True):
        expected = ((kept & rows).sum(), rows.sum(), (kept & rows & wrong).sum())
        assert (group.kept.count, group.kept.total, group.wrong.count) == expected
        at = curve.cutoffs.tolist().index(0.27)
        assert (curve.kept[at], curve.rows, curve.wrong[at]) == expected
    assert f"answers {kept.sum():,} of 4,000" in result.verdict


def test_a_calibrated_model_errs_at_one_half_less_delta(calibrated):
    result = confidence(calibrated, min_confidence=0)
    np.testing.assert_allclose(
        [group.expected_error for group in result.bins], [0.45, 0.35, 0.25, 0.15, 0.05], atol=0.01
    )
    np.testing.assert_allclose(result.expected_error[:-1], (0.5 - result.curve.cutoffs[:-1]) / 2, atol=0.01)
    assert sum(group.kept.count for group in result.bins) == 4000
    assert "about as often as it expects" in result.calibration_verdict
    assert result.class_warning is None


def test_overconfidence_is_named():
    result = confidence(rows_with([0.98] * 100, [True] * 80 + [False] * 20), min_confidence=0)
    assert "more often than it expects at δ 0.4–0.5 (20.0% of 100 rows, against 2.0%)" in result.calibration_verdict


def test_a_class_that_is_set_aside_or_missed_is_named():
    labels = [False] * 90 + [True] * 10
    set_aside = confidence(rows_with([0.02] * 90 + [0.6] * 8 + [0.97] * 2, labels), min_confidence=0.3)
    assert 'keeps 20% of the rows that are really "leaves"' in set_aside.class_warning
    missed = confidence(rows_with([0.05] * 100, labels), min_confidence=0.3)
    assert "wrong on 10 of the 10 rows" in missed.class_warning


def test_an_empty_bin_is_missing_and_one_class_has_no_curve():
    held_out = rows_with([0.55, 0.45, 0.97, 0.96], [False, True, True, True])
    result, groups = (
        confidence(held_out, min_confidence=0.5),
        separation(held_out, min_confidence=0.5, cumulative=False),
    )
    np.testing.assert_array_equal(calibration(result).data[0].y, [1, np.nan, np.nan, np.nan, 0])
    assert "would answer nothing" in result.verdict
    assert [group.curve and group.curve.auc for group in groups] == [0, None, None, None, None]
    assert [group.chosen for group in groups] == [False] * 4 + [True]
    assert [trace.name for trace in roc_curves(groups, NAMES).data] == ["δ 0–0.1"]


def test_auc_is_of_the_rows_in_each_range(calibrated):
    labels, p, delta = calibrated.dataset.labels, calibrated.scores.probability, calibrated.scores.confidence
    for cumulative, rows in ((True, delta >= 0.25), (False, (delta > 0.2) & (delta <= 0.3))):
        [chosen] = (
            group for group in separation(calibrated, min_confidence=0.25, cumulative=cumulative) if group.chosen
        )
        assert chosen.curve.auc == pytest.approx(roc_auc_score(labels[rows], p[rows]))


def test_the_pictures_equal_the_numbers(calibrated):
    result, groups = (
        confidence(calibrated, min_confidence=0.2),
        separation(calibrated, min_confidence=0.2, cumulative=True),
    )
    kept, errors = retention_curve(result).data, error_curve(result).data
    assert [trace.name for trace in kept] == ["All rows", "Really stays", "Really leaves"]
    np.testing.assert_array_equal(kept[2].y, result.class_curves[1].retention)
    np.testing.assert_array_equal([errors[0].y, errors[3].y], [result.curve.error, result.expected_error])
    drawn = zip(groups, roc_curves(groups, NAMES).data, precision_recall_curves(groups, NAMES).data, strict=True)
    for group, roc, precision in drawn:
        assert np.diff(roc.x) @ (roc.y[1:] + roc.y[:-1]) / 2 == pytest.approx(group.curve.auc, abs=0.002)
        assert np.diff(precision.x) @ precision.y[1:] == pytest.approx(group.curve.average_precision, abs=0.005)
