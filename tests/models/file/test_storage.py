import copy
import hashlib
import json
import pickle
from dataclasses import fields, replace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors import safe_open

from bqr_core import BQRClassifier, InputError, load_model, save_model
from bqr_core.models.classifier import classifier_of
from bqr_core.models.file import storage
from bqr_core.models.file.description import to_json
from bqr_core.models.file.storage import model_bytes, parse_model, read_model, sealed
from bqr_core.models.model import Model
from bqr_core.scoring.answers import answer_rows
from tests.parcels import POLICY, parcel_model, parcel_run, parcels

TINY = {"hidden_layer_sizes": (4,), "n_members": 2, "max_epochs": 1, "random_state": 0}


def description():
    return json.loads(json.dumps(to_json(parcel_model())))


def resealed(saved, weights=None):
    """A file that is altered, but whose checksum is right."""
    return sealed(weights or parcel_model().scorer.weights, json.dumps(saved))


def test_a_loaded_model_is_the_same_model():
    run = parcel_run()
    tilted = replace(run.network, tilt=1.7, noise_rate=0.12)
    model = replace(run, scorer=tilted, recipe=replace(run.recipe, alpha="auto")).model_under(POLICY)
    loaded, rows = parse_model(model_bytes(model)), parcels(50, seed=1)
    assert [column.kind for column in loaded.encoder.columns] == ["numeric", "categorical", "numeric", "date", "text"]
    np.testing.assert_array_equal(loaded.predict(rows).quantiles, model.predict(rows).quantiles)
    for name in {field.name for field in fields(Model)} - {"scorer", "classes", "analysis", "reading"}:
        assert getattr(loaded, name) == getattr(model, name)
    assert (loaded.encoder, loaded.scorer.tilt, loaded.scorer.noise_rate) == (model.encoder, 1.7, 0.12)
    assert (loaded.analysis.choice, loaded.analysis.goal) == (model.analysis.choice, POLICY.goal)
    assert loaded.analysis.recipe == replace(model.analysis.recipe, device="auto")
    assert (loaded.reading.separator, loaded.reading.header_row, loaded.reading.encoding) == (",", 1, "utf-8")
    assert model_bytes(loaded) == model_bytes(model)


def test_the_policy_survives_a_trip_through_the_library(tmp_path):
    save_model(classifier_of(parcel_model()), tmp_path / "first")
    save_model(load_model(str(tmp_path / "first")), str(tmp_path / "second"))
    assert read_model(tmp_path / "second").policy == POLICY


@pytest.mark.parametrize(
    "classes",
    [
        np.array([False, True]),
        np.array([-1, 1], dtype=np.int8),
        np.array([0, 2**63], dtype=np.uint64),
        np.array([0, 1], dtype=np.float32),
        np.array(["bénin", "malin"]),
        np.array(["0", "1"], dtype=object),
        np.array(["2020-01-01", "2021-01-01"], dtype="datetime64[ns]"),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_classes_keep_their_values_and_type(classes):
    loaded = parse_model(model_bytes(replace(parcel_model(), classes=classes)))
    np.testing.assert_array_equal(loaded.classes, classes, strict=True)


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("settings", [{}, {"alpha": np.inf, "levels": [0.5], "learning_rate": "lalr"}])
def test_an_estimator_comes_back_with_its_settings_and_answers(tmp_path, named, settings):
    table = parcels(60)
    rows, labels = table[["parcel_id", "load", "crate"]] if named else table[["load"]].to_numpy(), table["damaged"]
    fitted = BQRClassifier(**TINY, **settings).fit(rows, labels)
    save_model(fitted, tmp_path / "model.bqr")
    loaded = load_model(tmp_path / "model.bqr")
    for method in ("predict", "predict_proba", "predict_quantiles", "predict_confidence"):
        np.testing.assert_array_equal(getattr(loaded, method)(rows), getattr(fitted, method)(rows), strict=True)
    assert vars(loaded).keys() == vars(fitted).keys()
    assert (loaded.alpha, loaded.learning_rate, loaded.random_state) == (fitted.alpha, fitted.learning_rate, 0)


def test_the_file_is_plain_safetensors_that_ends_in_its_checksum(tmp_path):
    content = model_bytes(parcel_model())
    (tmp_path / "model").write_bytes(content)
    with safe_open(tmp_path / "model", "numpy") as file:
        assert json.loads(file.metadata()["bqr_model"]) == description()
        assert file.get_tensor("sha256").tobytes() == hashlib.sha256(content[:-32]).digest()


def test_the_file_holds_no_identifier_and_no_sentence():
    content, training = model_bytes(parcel_model()), parcels()
    assert not [text for text in (*training["note"].dropna(), "twice", "please") if text.encode() in content]
    assert not [key for key in training["parcel_id"] if f'"{key}'.encode() in content]


def test_any_changed_byte_and_any_cut_is_refused():
    content = model_bytes(parcel_model())
    for place in (*range(12), *range(12, len(content), 97), *range(len(content) - 33, len(content))):
        for broken in (content[:place], content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]):
            with pytest.raises(InputError):
                parse_model(broken)
    with pytest.raises(InputError, match="checksum"):
        parse_model(content + b"\0")


def test_a_newer_file_says_to_upgrade_whatever_else_changed():
    with pytest.raises(InputError, match=r"format version 3.*Upgrade"):
        parse_model(safetensors.numpy.save({"other": np.ones(1)}, {"bqr_model": '{"format_version": 3}'}))


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n1,2\n", pickle.dumps({"bqr_model": 1}), safetensors.numpy.save({"weight_0": np.ones(3)})]
)
def test_other_files_are_named_as_such(content):
    with pytest.raises(InputError, match="not a BQR model file"):
        parse_model(content)


def test_an_oversized_model_is_neither_read_nor_written(monkeypatch):
    content = model_bytes(parcel_model())
    monkeypatch.setattr(storage, "MOST_HEADER_MEGABYTES", 0)
    with pytest.raises(InputError, match="over the limit"):
        parse_model(content)
    with pytest.raises(InputError, match="too large"):
        model_bytes(parcel_model())


def test_deeply_nested_json_is_refused():
    with pytest.raises(InputError, match="header cannot be read"):
        parse_model(sealed(parcel_model().scorer.weights, "[" * 100_000))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda weights: weights.pop("bias_0"), "do not fit"),
        (lambda weights: weights.update(weight_0=weights["weight_0"][:, :, 1:]), "do not fit"),
        (lambda weights: weights.update(bias_1=weights["bias_1"] * np.nan), "not all finite"),
        (lambda weights: weights.update(bias_1=weights["bias_1"].astype(np.int32)), "not all finite"),
    ],
)
def test_unsound_weights_are_refused_despite_a_right_checksum(change, cause):
    weights = dict(parcel_model().scorer.weights)
    change(weights)
    with pytest.raises(InputError, match=cause):
        parse_model(resealed(description(), weights))


def places(value, path=()):
    """The path to every field, and to the first item of each list of plain values."""
    yield path
    if isinstance(value, dict | list):
        keys = (
            list(value)
            if isinstance(value, dict)
            else range(len(value) if path == ("columns",) else min(len(value), 1))
        )
        for key in keys:
            yield from places(value[key], (*path, key))


def with_field(path, value):
    saved = holder = copy.deepcopy(description())
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return resealed(saved)


def test_every_field_is_checked_and_named():
    for path in list(places(description()))[1:]:
        with pytest.raises(InputError, match=f"its field {path[0]}"):
            parse_model(with_field(path, {"wrong": []}))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.data(), st.sampled_from([None, True, -1, 0, 0.5, 10**12, 10**400, 1e308, 5e-324, np.nan, "", "\ud800", []]))
def test_any_value_in_any_field_gives_a_working_model_or_an_input_error(data, value):
    try:
        model = parse_model(with_field(data.draw(st.sampled_from(list(places(description()))[1:])), value))
    except InputError:
        return
    with np.errstate(all="ignore"):
        assert np.isfinite(answer_rows(model, model.typical_row()).prediction.probability).all()


def test_what_cannot_be_saved_or_opened_is_an_input_error(tmp_path):
    old = tmp_path / "model.bqr"
    old.write_bytes(b"old")
    for model in (BQRClassifier(), "model"):
        with pytest.raises(InputError, match="fitted"):
            save_model(model, old)
    assert old.read_bytes() == b"old"
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(InputError, match="Cannot open"):
            load_model(path)
