import json
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bqr_core import BQRClassifier, InputError, PILBoostClassifier, load_model, score_rows
from bqr_core.cli import main
from bqr_core.models.boosting.scorer import model_of_boosted
from bqr_core.models.classifier import classifier_of
from bqr_core.models.file.storage import model_bytes
from tests.parcels import as_csv, parcel_model, parcels

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NEW = parcels(300, seed=1).assign(crate=["wicker", *["wood"] * 299]).rename(columns={"load": "Load"})


def from_the_command(folder, capsys):
    (folder / "new.csv").write_bytes(as_csv(NEW))
    paths = [str(folder / name) for name in ("model.bqr", "new.csv", "scored.PARQUET")]
    capsys.readouterr()
    assert main(["predict", *paths[:2], "--out", paths[2], "--json"]) == 0
    return pd.read_parquet(paths[2]).filter(like="bqr_"), json.loads(capsys.readouterr().out)["notes"]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_the_columns_and_warnings_are_the_commands(kind, tmp_path, capsys):
    (tmp_path / "model.bqr").write_bytes(model_bytes(replace(parcel_model(), leaks=("chill",))))
    expected, notes = from_the_command(tmp_path, capsys)
    rows = kind(NEW.astype({"sent": "datetime64[us]"}))
    with warnings.catch_warnings(record=True, action="always") as raised:
        pd.testing.assert_frame_equal(score_rows(load_model(tmp_path / "model.bqr"), rows), expected)
    assert [str(each.message) for each in raised] == notes[1:4]
    assert all(word in note for word, note in zip(("leak", "unlike", "wicker"), notes[1:], strict=False))
    assert {each.filename for each in raised} == {__file__}


def test_a_rival_with_an_amount_that_is_no_input(tmp_path, capsys):
    (tmp_path / "old.csv").write_bytes(as_csv(parcels(300).drop(columns="note")))
    flags = "--target damaged --model logistic --epochs 1 --amount load --drop load --costs 5 1 1 --cost-shares 0.1 0"
    assert main(["fit", str(tmp_path / "old.csv"), *flags.split(), "--out", str(tmp_path / "model.bqr")]) == 0
    scored = score_rows(load_model(tmp_path / "model.bqr"), NEW)
    pd.testing.assert_frame_equal(scored, from_the_command(tmp_path, capsys)[0])
    assert scored.columns[-1] == "bqr_expected_loss"


def test_an_index_is_kept_even_with_repeats_or_no_rows():
    model, rows = classifier_of(parcel_model()), NEW[:4].assign(chill=["abc", "1", "", "-4"]).set_axis(list("baab"))
    with pytest.warns(UserWarning, match="cannot be read as a number. Pass the column as numbers"):
        scored = score_rows(model, rows, reasons=False)
    assert scored.index.equals(rows.index)
    assert 'chill is "abc"' in scored["bqr_warning"].iloc[0]
    assert (scored.filter(like="reason") == "").all(axis=None)
    assert score_rows(model, rows[:0]).shape == (0, scored.shape[1])


@pytest.mark.parametrize(
    "estimator", [BQRClassifier(max_epochs=20, n_members=2, random_state=0), PILBoostClassifier(n_estimators=30)]
)
def test_an_estimator_fitted_on_an_array_gives_its_own_answers_and_the_column_that_matters(estimator):
    X = np.random.default_rng(0).uniform(-1, 1, (600, 3))
    with pytest.raises(InputError, match="not fitted"):
        score_rows(estimator, X)
    scored = score_rows(estimator.fit(X, np.where(X[:, 1] > 0, "up", "down")), X)
    np.testing.assert_allclose(scored["bqr_probability"], estimator.predict_proba(X)[:, 1], atol=1e-9)
    assert scored["bqr_prediction"].tolist() == estimator.predict(X).tolist()
    assert scored["bqr_reason_1"][X[:, 1] > 0.5].str.fullmatch('column_2 is .*, which points to "up"').mean() > 0.9


def test_pilboosts_effects_add_up_to_its_margin():
    rows = parcels(400)
    estimator = PILBoostClassifier(n_estimators=10, random_state=0).fit(rows.drop(columns="damaged"), rows["damaged"])
    effects = model_of_boosted(estimator).scorer.effects(rows)
    assert np.ptp(estimator.decision_function(rows) - effects.sum(axis=1)) < 1e-9
    assert np.abs(effects).mean(axis=0).argmax() == 0


def test_another_kind_of_model_or_a_missing_column_is_named():
    with pytest.raises(InputError, match=r"load_model.*got a str"):
        score_rows("model.bqr", NEW)
    with pytest.raises(InputError, match='needs "crate"'):
        score_rows(classifier_of(parcel_model()), NEW.drop(columns="crate"))
