"""Files of version 2 must keep their answers too. Never regenerate version_2/: it holds a generated table's
models, with every kind of column and a policy, as the release that brought the format wrote them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open

from bqr_core import InputError, explain, load_model, save_model
from bqr_core.cli import main
from bqr_core.models.file.storage import model_bytes, parse_model, sealed
from bqr_core.stats.heads import Prediction
from bqr_core.stats.links import logit, sigmoid
from tests.models.test_version_1 import documented_inputs
from tests.parcels import parcel_model
from tests.rivals import loan_field

FOLDER = Path(__file__).parent / "version_2"
ROWS = pd.read_csv(FOLDER / "rivals_rows.csv", parse_dates=["sent"])
RIVALS = pytest.mark.parametrize("name", ["logistic", "trees", "mix"])
pytestmark = pytest.mark.filterwarnings("ignore:X has levels")


def expected(name):
    return (
        pd.read_csv(FOLDER / "rivals_expected.csv").query("model == @name").drop(columns="model").reset_index(drop=True)
    )


def opened(name):
    with safe_open(FOLDER / f"{name}.bqr", "numpy") as file:
        tensors = {key: file.get_tensor(key) for key in list(file.keys()) if key != "sha256"}
        return json.loads(file.metadata()["bqr_model"]), tensors


@RIVALS
def test_the_command_gives_the_recorded_decisions(tmp_path, name):
    assert (
        main(["predict", str(FOLDER / f"{name}.bqr"), str(FOLDER / "rivals_rows.csv"), "--out", str(tmp_path / "out")])
        == 0
    )
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out")[list(expected(name))], expected(name), atol=1e-6)


@pytest.mark.parametrize("rows", ["network_rows.csv", "pictures_rows.zip"])
def test_networks_of_words_many_levels_and_pictures_give_the_recorded_decisions(tmp_path, rows):
    name, out = rows.partition("_")[0], tmp_path / "out"
    recorded = pd.read_csv(FOLDER / f"{name}_expected.csv")
    assert main(["predict", str(FOLDER / f"{name}.bqr"), str(FOLDER / rows), "--out", str(out)]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(out)[list(recorded)], recorded, atol=1e-6)


def test_a_network_keeps_its_choices_and_baseline():
    model = parse_model((FOLDER / "network.bqr").read_bytes())
    choice = model.analysis.choice
    assert (choice.drop, choice.roles.protect, choice.split_by) == (("chill",), ("region",), "sent")
    assert (model.baseline.rows, len(model.baseline.trained)) == (402, 4 * 1198)


@RIVALS
def test_the_library_predicts_explains_and_saves_but_claims_no_quantiles(tmp_path, name):
    model = load_model(FOLDER / f"{name}.bqr")
    chances, explanation = model.predict_proba(ROWS)[:, 1], explain(model, ROWS)
    np.testing.assert_allclose(chances, expected(name)["bqr_probability"], atol=1e-6)
    np.testing.assert_allclose(explanation.base_values + explanation.values.sum(axis=1), logit(chances), atol=1e-4)
    save_model(model, tmp_path / "again")
    np.testing.assert_array_equal(load_model(tmp_path / "again").predict(ROWS), chances > 0.5)
    for method in (model.predict_quantiles, model.predict_interval, model.predict_latent_mean):
        with pytest.raises(InputError, match="needs quantiles"):
            method(ROWS)
    with pytest.raises(InputError, match="cannot be fitted again"):
        model.fit(ROWS, chances > 0.5)


def documented_log_odds(saved, tensors, row):
    """From docs/model-file.md alone."""
    coded = [documented_inputs(column, row[column["name"]]) for column in saved["columns"]]
    numbers, ramps, cells = ([x for parts in coded for x in parts[part]] for part in range(3))
    plain, of_trees = np.array([*numbers, *cells], dtype=np.float32), 0.0
    if saved["model"] == "logistic":
        return plain @ tensors["slopes"] + tensors["intercept"][0]
    for inputs, thresholds, values in zip(
        *(tensors[f"tree_{x}"] for x in ("inputs", "thresholds", "values")), strict=True
    ):
        node = 0
        while node < len(inputs):
            node = 2 * node + 1 + (plain[inputs[node]] > thresholds[node])
        of_trees += values[node]
    if saved["model"] == "trees":
        return of_trees
    hidden = np.abs(tensors["weight_0"] @ np.array([[*numbers, *ramps, *cells]]).T + tensors["bias_0"])
    heads = (tensors["weight_1"] @ hidden + tensors["bias_1"]).mean(axis=0).T
    return np.dot(
        saved["mix_weights"], [Prediction.from_heads(heads, saved["settings"]["levels"]).log_odds[0], of_trees]
    )


@RIVALS
def test_the_documented_format_is_enough_to_compute_those_answers(name):
    log_odds = [documented_log_odds(*opened(name), row) for _, row in ROWS.iterrows()]
    np.testing.assert_allclose(sigmoid(log_odds), expected(name)["bqr_probability"], atol=1e-5)


@RIVALS
def test_a_new_model_comes_back_the_same(name):
    run = loan_field().runs[name]
    loaded = parse_model(content := model_bytes(run.model))
    np.testing.assert_array_equal(loaded.predict(run.held_out.features).log_odds, run.held_out.scores.log_odds)
    assert (model_bytes(loaded), loaded.analysis.recipe.model) == (content, name)
    assert b'format_version\\": 2' in content


def test_a_network_is_version_2_as_well():
    assert b'format_version\\": 2' in model_bytes(parcel_model())


TREES = ("tree_inputs", "tree_thresholds", "tree_values")


@pytest.mark.parametrize(
    ("name", "keys", "change", "cause"),
    [
        ("trees", ["tree_inputs"], lambda each: each - 1, "read an input"),
        ("mix", ["tree_inputs"], lambda each: each + 10**6, "read an input"),
        ("trees", ["tree_inputs"], lambda each: each.astype(np.float32), "right type"),
        ("trees", ["tree_inputs"], np.ravel, "full trees"),
        ("trees", TREES, lambda each: each[:0], "full trees"),
        ("trees", TREES, lambda each: each[:, :-1], "full trees"),
        ("trees", TREES, lambda each: np.resize(each, (5001, each.shape[1])), "full trees"),
        ("trees", ["tree_values"], lambda each: each[:, :-1], "do not fit"),
        ("trees", ["tree_thresholds"], lambda each: each * np.nan, "not all finite"),
        ("mix", ["bias_0"], lambda each: each[:1], "do not fit"),
        ("logistic", ["slopes"], lambda each: each[1:], "do not fit"),
        ("logistic", ["intercept"], lambda each: each + np.inf, "not all finite"),
    ],
)
def test_unsound_tensors_are_refused_despite_a_right_checksum(name, keys, change, cause):
    saved, tensors = opened(name)
    with pytest.raises(InputError, match=cause):
        parse_model(sealed(tensors | {key: change(tensors[key]) for key in keys}, json.dumps(saved)))


@pytest.mark.parametrize(
    "change",
    [
        {"format_version": 1},
        {"model": "forest"},
        {"model": "trees"},
        {"mix_weights": None},
        {"mix_weights": [1e308, 1]},
        *({"model": other, "mix_weights": None} for other in ("bqr", "logistic", "trees")),
    ],
)
def test_a_description_that_does_not_fit_its_model_is_refused(change):
    saved, tensors = opened("mix")
    with pytest.raises(InputError, match="damaged"):
        parse_model(sealed(tensors, json.dumps(saved | change)))
