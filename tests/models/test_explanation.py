from itertools import product
from math import factorial

import numpy as np
import pandas as pd
import pytest
import shap

from bqr_core import BQRClassifier, InputError, explain, make_dataset


def relative_error(values, truth):
    return np.abs(values - truth).sum() / np.abs(truth).sum()


def test_default_values_are_near_shaps_exact_explainer_at_eleven_columns():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 11))
    y = x[:, 0] * x[:, 1] + np.sin(2 * x[:, 2]) + x[:, 3:] @ np.linspace(1, 0, 8) + rng.logistic(size=1500) / 2 > 0
    model, background = BQRClassifier(random_state=0).fit(x, y), x[100:120]
    truth = shap.ExactExplainer(model.predict_latent_mean, background)(x[:5], silent=True)
    assert relative_error(explain(model, x[:5], background=background, random_state=0).values, truth.values) < 0.05
    exact = explain(model, x[:5], background=background, method="exact")
    assert relative_error(exact.values, truth.values) < 1e-4
    np.testing.assert_allclose(exact.base_values, truth.base_values, atol=1e-4)


def test_whole_categories_are_masked_as_the_definition_says():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"crate": rng.choice(["wood", "foam", "steel"], 400), "load": rng.normal(size=400)})
    frame["speed"] = np.where(rng.random(400) < 0.2, np.nan, rng.normal(size=400))
    model = BQRClassifier(random_state=0).fit(frame, (frame.crate == "wood") & (frame.load > -1))
    row, background, expected = frame.iloc[0], frame[10:20], np.zeros(3)
    for present in map(np.array, product([False, True], repeat=3)):
        worth, size = model.predict_latent_mean(background.assign(**row[present])).mean(), present.sum()
        for column in range(3):
            others = size - present[column]
            expected[column] += (1 if present[column] else -1) * worth * factorial(others) * factorial(2 - others) / 6
    np.testing.assert_allclose(explain(model, frame[:1], background=background).values[0], expected, atol=1e-4)


@pytest.mark.parametrize(("name", "method"), [("business", "auto"), ("d1", "auto"), ("d1", "permutation")])
def test_values_add_up_to_the_smoothed_mean_under_the_original_names(name, method):
    X, y = make_dataset(name, n_rows=600, random_state=0)
    X = pd.DataFrame(X).rename(columns=str)
    X.insert(0, "key", [f"K-{n:05}" for n in range(600)])
    model = BQRClassifier(random_state=0, max_epochs=10).fit(X, y)
    result = explain(model, X[:20], method=method, random_state=0)
    assert isinstance(result, shap.Explanation)
    assert result.feature_names == list(X.columns)
    assert not result.values[:, 0].any()
    np.testing.assert_allclose(result.values.sum(1) + result.base_values, model.predict_latent_mean(X[:20]), atol=1e-4)
    np.testing.assert_allclose(
        explain(model, X[7:8], method=method, random_state=0).values, result.values[7:8], atol=1e-4
    )


def test_bad_requests_are_refused():
    x = np.random.default_rng(0).normal(size=(60, 30))
    model = BQRClassifier(max_epochs=1, random_state=0).fit(x, x[:, 0] > 0)
    for options, cause in [({"method": "deep"}, "method must be"), ({"method": "exact"}, "too long")]:
        with pytest.raises(InputError, match=cause):
            explain(model, x, **options)
