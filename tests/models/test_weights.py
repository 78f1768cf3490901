"""Rows that stand for different numbers of cases, from the estimator to the held-out figures."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics

from bqr_core import BQRClassifier, InputError
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.roles import Roles
from bqr_core.nn.trainer import Member
from bqr_core.records import Recipe
from bqr_core.studies.train.evaluation import evaluate
from bqr_core.studies.training import train
from bqr_core.work import drain


def chance(x):
    return expit(2 * x - 3)


def case_control(rows=12000, seed=0):
    """Every positive, and one negative in eight."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    y = rng.random(rows) < chance(x)
    kept = y | (rng.random(rows) < 1 / 8)
    return x[kept, None], y[kept], np.where(y[kept], 1.0, 8.0)


def fitted(X, y, weights=None, **settings):
    return BQRClassifier(random_state=0, device="cpu", hidden_layer_sizes=(16,), **settings).fit(X, y, weights)


@pytest.mark.parametrize("alpha", [1.0, "auto"])
def test_weights_undo_the_sampling(alpha):
    X, y, weights = case_control()
    x = np.random.default_rng(1).normal(size=(2000, 1))
    weighted, plain = (
        np.abs(fitted(X, y, each, alpha=alpha).predict_proba(x)[:, 1] - chance(x[:, 0])).mean()
        for each in (weights, None)
    )
    assert weighted < 0.015
    assert plain > 0.2


def test_equal_weights_are_no_weights_and_a_zero_leaves_its_row_out():
    X, y, _ = case_control(1000)
    kept = np.arange(len(y)) % 3 > 0
    np.testing.assert_array_equal(
        fitted(X, y, 7.0 * kept, max_epochs=2).predict_proba(X), fitted(X[kept], y[kept], max_epochs=2).predict_proba(X)
    )


def test_an_epoch_holds_each_row_as_often_as_it_weighs():
    weights = np.random.default_rng(0).lognormal(size=500)
    weights /= weights.mean()
    epoch = Member(np.arange(500), np.zeros(500), row_weights=weights).epoch(np.random.default_rng(1))
    assert np.abs(np.bincount(epoch, minlength=500) - weights).max() < 1


@pytest.mark.parametrize(
    ("weights", "cause"),
    [([1, 1, -1, 1], "negative in 1 row"), ([1, np.nan, 1, 1], "NaN"), ([1, 1], "shape"), ([1, 0, 1, 0], "a class")],
)
def test_bad_weights_are_named(weights, cause):
    with pytest.raises(InputError, match=cause):
        fitted(np.arange(4.0)[:, None], [0, 1, 0, 1], weights)


def test_a_weight_column_reaches_the_model_and_the_held_out_figures():
    X, y, weights = case_control()
    source = Source.of("survey", pd.DataFrame({"x": X[:, 0], "w": weights + X[:, 0] % 0.01, "y": y}))
    dataset = build_dataset(source, Choice(target="y", roles=Roles(weight="w")))
    run = drain(train(dataset, Recipe(hidden_layer_sizes=(16,), device="cpu"), watch=False))
    held, scores = run.held_out, evaluate(run)
    p, by = held.scores.probability, {"sample_weight": held.weights}
    library = fitted(run.training.features, run.training.labels, run.training.weights)
    np.testing.assert_array_equal(library.predict_proba(held.features)[:, 1], p)
    assert scores.accuracy.value == pytest.approx(metrics.accuracy_score(held.labels, p > 0.5, **by))
    assert scores.auc.value == pytest.approx(metrics.roc_auc_score(held.labels, p, **by))
    assert scores.log_loss.value == pytest.approx(metrics.log_loss(held.labels, p, **by))
    assert scores.majority.value == pytest.approx(np.average(~held.labels, weights=held.weights))


def test_a_weight_column_that_leaves_a_class_nothing_is_refused():
    y = np.arange(100) % 2 == 0
    source = Source.of("survey", pd.DataFrame({"x": np.sin(np.arange(100)), "w": y * np.linspace(1, 2, 100), "y": y}))
    with pytest.raises(InputError, match="all rows of a class"):
        build_dataset(source, Choice(target="y", roles=Roles(weight="w")))
