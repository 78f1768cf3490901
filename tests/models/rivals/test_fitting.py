"""Each rival against a peer or the truth, and on the tables that break learners."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit

from bqr_core.data.columns import judge
from bqr_core.models.fitting import fit_encoder
from bqr_core.models.rivals import logistic, tree_fitting
from bqr_core.models.rivals.inputs import Folds, plain_inputs
from bqr_core.models.rivals.logistic import INVERSE_PENALTIES, fit_logistic
from bqr_core.models.rivals.mix import best_weights
from bqr_core.models.rivals.tree_fitting import fit_trees
from bqr_core.stats.links import log_loss, sigmoid
from bqr_core.stats.scores import auc
from bqr_core.work import Call, Needs, drain
from tests.parcels import parcels
from tests.rivals import dataset_of, loan_field, loans, run_of, true_log_odds

FITS = pytest.mark.parametrize("fit", [fit_logistic, fit_trees])


def fitted(fit, frame, labels, weights=None):
    encoder, encoded = drain(fit_encoder(frame, judge(frame)))
    return drain(fit(encoder, encoded, Folds.deal(np.asarray(labels), weights, 0)))


def dense(run, frame):
    return plain_inputs(run.scorer.encoder.encode(frame)).toarray()


def test_the_regression_is_scikit_learns_with_a_cross_validated_penalty():
    table = parcels(400).drop(columns=["note", "parcel_id"])
    labels = (table.pop("damaged") == "yes").to_numpy()
    model, _ = fitted(fit_logistic, table, labels)
    inputs = plain_inputs(model.encoder.encode(table)).toarray()
    peer = LogisticRegressionCV(
        Cs=INVERSE_PENALTIES, cv=PredefinedSplit(Folds.deal(labels, None, 0).places), scoring="neg_log_loss",
        l1_ratios=(0,), use_legacy_attributes=False,
    ).fit(inputs, labels)  # fmt: skip
    np.testing.assert_allclose(model.predict(table).probability, peer.predict_proba(inputs)[:, 1], atol=0.005)


def test_the_trees_are_about_as_good_as_scikit_learns_at_a_rule_that_needs_two_columns():
    new, ratios = loans(3000, seed=9), []
    for seed in range(3):
        run = run_of(dataset_of(loans(seed=seed), current_score="points"), "trees")
        peer = HistGradientBoostingClassifier(early_stopping=True, random_state=0)
        peer.fit(dense(run, run.training.features), run.training.labels)
        both = run.scorer.predict(new).log_odds, peer.decision_function(dense(run, new))
        ratios.append(np.divide(*log_loss(both, sigmoid(true_log_odds(new))).mean(axis=1)))
    assert np.mean(ratios) < 1.1


@FITS
def test_out_of_fold_scores_know_nothing_of_their_own_labels(fit):
    rng = np.random.default_rng(0)
    frame, labels = pd.DataFrame(rng.normal(size=(600, 30))).add_prefix("x"), rng.random(600) < 0.5
    _, out_of_fold = fitted(fit, frame, labels)
    assert auc(labels, out_of_fold) == pytest.approx(0.5, abs=0.07)
    assert log_loss(out_of_fold, labels).mean() == pytest.approx(np.log(2), abs=0.01)


@FITS
def test_weights_undo_a_sample_that_kept_few_negatives(fit):
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    labels = rng.random(4000) < sigmoid(x - 1)
    kept = labels | (rng.random(4000) < 0.25)
    model, _ = fitted(fit, pd.DataFrame({"x": x[kept]}), labels[kept], np.where(labels[kept], 1.0, 4.0))
    assert model.predict(pd.DataFrame({"x": x})).probability.mean() == pytest.approx(labels.mean(), abs=0.03)


@FITS
@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ([0.5, 1.5, 2.5], [False, False, True]),
        ([0.1, 0.2, 0.3, 0.4, 1.1, 1.2, 1.3, 1.4], [False] * 4 + [True] * 4),
        ([1e300, -1e300, np.nan, 0.5] * 5, [False, True] * 10),
        (["a", "b"] * 10, [True] + [False] * 19),
    ],
    ids=["three rows", "separable", "extremes", "one positive"],
)
def test_awkward_tables_give_finite_scores(fit, cells, labels):
    frame = pd.DataFrame({"x": cells})
    model, out_of_fold = fitted(fit, frame, labels)
    assert np.isfinite([*out_of_fold, *model.predict(frame).log_odds, *model.effects(frame).ravel()]).all()
    assert model.predict(frame[:0]).log_odds.shape == (0,)
    assert model.effects(frame[:0]).shape == (0, 1)


@FITS
def test_words_are_learnt_from(fit):
    table = parcels(300)[["note"]]
    labels = table["note"].str.contains("noon").to_numpy()
    assert auc(labels, fitted(fit, table, labels)[1]) > 0.99


@FITS
def test_a_large_table_is_sampled_and_every_row_still_gets_a_score(fit, monkeypatch):
    monkeypatch.setattr(logistic, "MOST_VALUES", 300)
    monkeypatch.setattr(tree_fitting, "MOST_VALUES", 10_000)
    x = np.random.default_rng(0).normal(size=5000)
    encoder, encoded = drain(fit_encoder(pd.DataFrame({"x": x}), judge(pd.DataFrame({"x": x}))))
    work = fit(encoder, encoded, Folds.deal(x > 1, None, 0))
    needs = next(work)
    assert isinstance(needs, Needs)
    assert needs.memory < 2**23
    assert auc(x > 1, drain(work)[1]) > 0.99


def test_fitting_is_handed_off_the_shared_worker():
    run = loan_field().runs["trees"]
    encoded, folds = run.scorer.encoder.encode(run.training.features), Folds.deal(run.training.labels, None, 0)
    work = fit_trees(run.scorer.encoder, encoded, folds)
    assert [type(next(work)) for _ in range(2)] == [Needs, Call]


@pytest.mark.parametrize("name", ["logistic", "trees", "mix"])
def test_a_row_is_scored_alike_alone_and_a_seed_repeats(name):
    run = loan_field().runs[name]
    rows, scores = run.held_out.features, run.held_out.scores.log_odds
    np.testing.assert_allclose([run.scorer.predict(rows[n : n + 1]).log_odds[0] for n in range(5)], scores[:5])
    np.testing.assert_array_equal(run_of(run.dataset, name).held_out.scores.log_odds, scores)
    np.testing.assert_array_equal(run.split.held_out, loan_field().runs["bqr"].split.held_out)


def test_the_mix_finds_the_true_weights():
    rng = np.random.default_rng(0)
    one, other = rng.normal(0, 2, (2, 20_000))
    labels = rng.random(20_000) < sigmoid(0.33 * one + 0.77 * other)
    assert best_weights(one, other, labels, None) == pytest.approx((0.33, 0.77), abs=0.04)
