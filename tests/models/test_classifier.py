import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from bqr_core import BQRClassifier, InputError, confidence_score, make_dataset

X, Y = make_dataset("business", n_rows=1500, random_state=0)


@pytest.fixture(scope="module")
def model():
    return BQRClassifier(random_state=0).fit(X, np.where(Y, "yes", "no"))


# It shuffles the weighted rows, and wants the fit on repeated rows to 1e-7. Folds and batches follow the rows' order.
UNMET = {"check_sample_weight_equivalence_on_dense_data": "training is stochastic, so it holds only on average"}


@parametrize_with_checks([BQRClassifier()], expected_failed_checks=lambda _: UNMET, xfail_strict=True)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_outputs_agree_with_each_other(model):
    p, quantiles = model.predict_proba(X)[:, 1], model.predict_quantiles(X)
    assert (np.diff(quantiles) >= 0).all()
    np.testing.assert_array_equal(model.predict(X), np.where(p > 0.5, "yes", "no"))
    np.testing.assert_array_equal(model.predict_confidence(X), np.abs(p - 0.5))
    np.testing.assert_array_equal(model.predict_confidence(X), confidence_score(quantiles, levels=model.levels_))
    np.testing.assert_allclose(model.predict_quantiles(X, pooled=True), logit(p)[:, None] + logit(model.levels_))
    weights = [0.1418, 0.1059, 0.1019, 0.1003, 0.1001, 0.1003, 0.1019, 0.1059, 0.1418]
    np.testing.assert_allclose(model.predict_latent_mean(X), quantiles @ weights, atol=0.02)


def test_intervals_nest_and_the_pooled_one_is_its_quantiles(model):
    narrow, wide = model.predict_interval(X, mass=0.5), model.predict_interval(X)
    assert (np.diff(np.column_stack([wide[:, 0], narrow, wide[:, 1]])) >= 0).all()
    np.testing.assert_allclose(model.predict_interval(X, pooled=True), model.predict_quantiles(X, pooled=True)[:, ::8])
    with pytest.raises(InputError, match="mass"):
        model.predict_interval(X, mass=80)


def test_columns_match_by_name_and_an_identifier_is_ignored(model):
    np.testing.assert_array_equal(model.predict_proba(X.iloc[:, ::-1].assign(extra=1)), model.predict_proba(X))
    keyed = BQRClassifier(random_state=0).fit(X.assign(key=[f"K-{n:05}" for n in range(len(X))]), Y)
    np.testing.assert_array_equal(keyed.predict_proba(X), model.predict_proba(X))


def test_a_seed_repeats_and_global_generators_are_left_alone():
    before = torch.get_rng_state(), np.random.get_state()[1].copy()
    first, again, other = (
        BQRClassifier(max_epochs=2, random_state=seed, device="cpu").fit(X, Y).predict_proba(X) for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert torch.equal(before[0], torch.get_rng_state()) and np.array_equal(before[1], np.random.get_state()[1])


def test_it_works_in_a_pipeline_and_a_grid_search():
    x, y = make_dataset("d1", n_rows=900, random_state=0)
    pipeline = make_pipeline(StandardScaler(), BQRClassifier(random_state=0))
    search = GridSearchCV(pipeline, {"bqrclassifier__max_epochs": [1, 30]}, cv=2, scoring="neg_log_loss").fit(x, y)
    assert search.best_params_ == {"bqrclassifier__max_epochs": 30}


def test_it_is_level_with_the_true_model_family_on_fresh_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6000, 6))
    y = x @ [1.5, -1, 0.5, 0, 0, 0] + rng.logistic(size=6000) > 0
    ours, peer = (
        log_loss(y[1000:], each.fit(x[:1000], y[:1000]).predict_proba(x[1000:]))
        for each in (BQRClassifier(random_state=0), LogisticRegression())
    )
    assert ours < 1.04 * peer


def test_dates_and_text_are_learnt():
    rng = np.random.default_rng(0)
    day = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(900, size=1200), unit="D")
    angry = rng.random(1200) < 0.3
    words = [f"w{n}" for n in range(200)]
    note = [" ".join([*rng.choice(words, 6), "Awful!" if each else "fine"]) for each in angry]
    frame, y = pd.DataFrame({"day": day.strftime("%d/%m/%Y"), "note": note}), angry | (day.day_of_week >= 5)
    assert BQRClassifier(random_state=0).fit(frame[:900], y[:900]).score(frame[900:], y[900:]) > 0.95


@pytest.mark.parametrize(
    "settings", [{"n_members": 1}, {"n_members": 7}, {"levels": [0.5]}, {"hidden_layer_sizes": 16}, {"alpha": np.inf}]
)
def test_unusual_settings_still_learn(settings):
    x, y = make_dataset("d2", n_rows=900, random_state=0)
    assert BQRClassifier(random_state=0, max_epochs=20, **settings).fit(x[:600], y[:600]).score(x[600:], y[600:]) > 0.9


def test_with_nothing_to_learn_from_it_gives_the_class_share():
    blank = pd.DataFrame({"same": [1] * 200})
    fitted = BQRClassifier(random_state=0).fit(blank, np.arange(200) < 50)
    assert fitted.predict_proba(blank)[:, 1] == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(
    "settings",
    [
        {"alpha": -1}, {"alpha": "big"}, {"levels": (0, 1)}, {"hidden_layer_sizes": ()}, {"n_members": 0},
        {"learning_rate": "fast"}, {"max_epochs": 1.5}, {"crossing_weight": -1}, {"device": "tpu"},
    ],
)  # fmt: skip
def test_a_bad_setting_is_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        BQRClassifier(**settings).fit(X, Y)


def test_divergence_is_an_error_and_not_a_model():
    with pytest.raises(InputError, match="diverged"):
        BQRClassifier(learning_rate=1e20, max_epochs=2).fit(X, Y)
