import numpy as np
import pytest
from sklearn import metrics

from bqr_core.stats.roc import rank_curve


@pytest.mark.parametrize("decimals", [0, 1, 9], ids=["few scores", "many ties", "no ties"])
def test_curves_match_scikit_learn(decimals):
    rng = np.random.default_rng(decimals)
    labels = rng.random(400) < 0.3
    scores = (labels + rng.normal(size=400)).round(decimals)
    curve = rank_curve(labels, scores)

    false_alarms, recall, _ = metrics.roc_curve(labels, scores, drop_intermediate=False)
    np.testing.assert_allclose([curve.false_alarm_rate, curve.recall], [false_alarms, recall])
    np.testing.assert_allclose(curve.precision[1:], metrics.precision_recall_curve(labels, scores)[0][-2::-1])
    assert curve.auc == pytest.approx(metrics.roc_auc_score(labels, scores))
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(labels, scores))


@pytest.mark.parametrize("labels", [[], [True], [False, False]])
def test_one_class_has_no_curve(labels):
    assert rank_curve(np.array(labels, dtype=bool), np.arange(len(labels), dtype=float)) is None
