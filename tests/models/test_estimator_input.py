import io

import numpy as np
import pandas as pd
import pytest

from bqr_core import BQRClassifier, InputError, PILBoostClassifier, explain, load_model, save_model

RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"load": RANDOM.normal(size=40), "stops": RANDOM.integers(9, size=40)})
Y = X["load"] > 0


@pytest.fixture(params=["bqr", "pilboost"])
def model(request):
    if request.param == "bqr":
        return BQRClassifier(max_epochs=1, n_members=2, device="cpu")
    return PILBoostClassifier(n_estimators=2, learning_rate=1.0)


@pytest.mark.parametrize(
    ("y", "kind"), [(Y.astype("boolean"), "b"), (Y.astype("Int64"), "i"), (Y.astype(int).astype(object), "i")]
)
def test_predictions_are_of_the_labels_own_type(model, y, kind):
    assert model.fit(X, y).predict(X).dtype.kind == kind


@pytest.mark.parametrize(
    ("y", "fix"),
    [
        (X["load"], "y > threshold"),
        (Y.map({True: 1, False: "no"}), "astype"),
        *((y, "one label for each row") for y in (None, "late", Y[:5], np.c_[Y, Y])),
    ],
)
def test_mistaken_labels_are_told_their_fix(model, y, fix):
    with pytest.raises(InputError, match=fix):
        model.fit(X, y)


def test_mistaken_rows_are_told_their_fix(model):
    model.fit(X, Y)
    mistakes = [("new.csv", "read_table"), ({"load": 1}, "pd.DataFrame"), (X.to_dict("records"), "pd.DataFrame")]
    for rows, fix in [*mistakes, (X.iloc[0], "rows, columns"), (None, "rows, columns")]:
        with pytest.raises(InputError, match=fix):
            model.predict(rows)


def test_no_rows_get_no_answers(model):
    model.fit(X, Y)
    assert model.predict_proba(X[:0]).shape == model.predict_proba(np.empty((0, 2))).shape == (0, 2)


def test_a_generator_seeds_a_fit_and_text_does_not(model):
    fits = [model.set_params(random_state=np.random.default_rng(1)).fit(X, Y).predict_proba(X) for _ in range(2)]
    np.testing.assert_array_equal(*fits)
    with pytest.raises(InputError, match="whole number"):
        model.set_params(random_state="a").fit(X, Y)


def test_a_table_with_nothing_to_learn_from_is_warned_of(model):
    with pytest.warns(UserWarning, match="only identifiers and constants"):
        model.fit(pd.DataFrame({"id": range(40), "site": "Oslo"}), Y)


@pytest.mark.parametrize("extra", [{}, {"crate": ["wood", "foam"] * 20}])
def test_an_explanation_holds_gaps_as_nan_which_shap_can_plot(extra):
    rows = X.assign(**extra).convert_dtypes()
    rows.iloc[0] = pd.NA
    data = explain(BQRClassifier(max_epochs=1, n_members=2, device="cpu").fit(rows, Y), rows[:2]).data
    assert np.isnan(data[0].astype(float)).all()
    assert data[1].tolist() == rows.iloc[1].tolist()


def test_a_model_file_is_named_by_its_path():
    with pytest.raises(InputError, match="path of a file"):
        save_model(BQRClassifier(max_epochs=1, n_members=2, device="cpu").fit(X, Y), io.BytesIO())
    with pytest.raises(InputError, match="path of a file"):
        load_model(io.BytesIO())
