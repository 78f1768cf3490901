import io
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bqr_core import BQRClassifier, InputError, PILBoostClassifier, explain, load_model, read_table, save_model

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


def mixed_table():
    days = np.datetime64("2023-01-01") + RANDOM.integers(300, size=len(X)).astype("timedelta64[D]")
    return X.assign(**{"auto pay": Y.to_numpy(), "day": days, "crate": RANDOM.choice(["wood", "foam"], len(X))})


def arrow_table(frame):
    table = pa.Table.from_pandas(frame).replace_schema_metadata()
    return table.set_column(table.column_names.index("day"), "day", table["day"].cast(pa.date32()))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "other",
    [arrow_table, lambda frame: arrow_table(frame).to_batches()[0], lambda frame: pl.from_arrow(arrow_table(frame))],
)
def test_polars_and_pyarrow_tables_go_by_name(model, other):
    rows = mixed_table()
    swapped = rows[rows.columns[::-1]]
    expected = model.set_params(random_state=0).fit(rows, Y).predict_proba(rows)
    np.testing.assert_allclose(model.predict_proba(other(swapped)), expected)
    model.fit(other(rows), pl.Series(Y.to_numpy()))
    assert model.feature_names_in_.tolist() == list(rows)
    np.testing.assert_allclose(model.predict_proba(swapped), expected)
    with pytest.raises(InputError, match='needs "load"'):
        model.predict(other(rows.drop(columns="load")))


def test_a_lazy_table_is_told_its_fix(model):
    with pytest.raises(InputError, match="collect"):
        model.fit(pl.from_pandas(X).lazy(), Y)


@pytest.mark.parametrize("kind", [float, int, str])
def test_a_masked_cell_is_a_gap(model, kind):
    cells, mask = (X.to_numpy() * 10).astype(int), RANDOM.random(X.shape) < 0.2
    masked, gapped = np.ma.array(np.where(mask, -9999, cells).astype(kind), mask=mask), np.where(mask, np.nan, cells)
    expected = model.set_params(random_state=0).fit(gapped, Y).predict_proba(gapped)
    np.testing.assert_allclose(model.predict_proba(masked), expected)
    with pytest.raises(InputError, match="unlabelled"):
        model.fit(X, np.ma.array(Y, mask=mask[:, 0]))


@pytest.mark.filterwarnings("error")
def test_retyped_and_renamed_columns_get_the_same_answers(model):
    rows = mixed_table()
    retyped = rows.astype({"auto pay": int, "day": str}).rename(columns={"auto pay": "Auto_Pay"})
    np.testing.assert_array_equal(model.fit(rows, Y).predict_proba(retyped), model.predict_proba(rows))
    if isinstance(model, BQRClassifier):
        np.testing.assert_array_equal(explain(model, retyped[:3]).values, explain(model, rows[:3]).values)


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        ({"crate": "wicker"}, 'not seen in training: "wicker" in "crate"'),
        ({"day": "04/02/2023"}, "date order is a guess"),
        ({"load": "abc"}, '"abc" cannot be read as a number'),
    ],
)
def test_what_would_go_to_review_as_misread_or_unseen_is_warned_of(model, change, warning):
    rows = mixed_table()
    model.fit(rows, Y)
    calls = [model.predict, model.predict_proba, *[partial(explain, model)] * isinstance(model, BQRClassifier)]
    for call in calls:
        with pytest.warns(UserWarning, match=warning) as caught:
            call(rows[:2].assign(**change))
        assert [each.filename for each in caught] == [__file__]


@pytest.mark.filterwarnings("error")
def test_read_table_and_the_raw_file_agree_on_times_with_offsets(model, tmp_path):
    raw = X.assign(at=pd.date_range("2024-01-01", periods=len(X), freq="5h", tz="Asia/Tokyo").astype(str))
    raw.to_csv(tmp_path / "rows.csv", index=False)
    read = read_table(tmp_path / "rows.csv")
    for training in (raw, read):
        np.testing.assert_allclose(model.fit(training, Y).predict_proba(read[:9]), model.predict_proba(raw[:9]))
