"""Pictures through a frozen encoder, a tiny one with random weights."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_sample_images
from sklearn.metrics import roc_auc_score

from bqr_core import BQRClassifier, read_table
from bqr_core.cli import main
from bqr_core.data.pictures.cells import as_cell, pixels_of
from bqr_core.data.reading import ReadOptions
from bqr_core.errors import InputError
from bqr_core.models.classifier import model_of
from bqr_core.models.file.description import to_json
from bqr_core.models.file.storage import model_bytes, parse_model
from bqr_core.pretrained import vectors_of
from bqr_core.records import Recipe
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.studies.pictures.parts import part_map, telling_maps
from bqr_core.studies.training import train
from bqr_core.work import drain
from tests.pictures import picture_dataset, saved, zip_of
from tests.tiny_encoders import tiny_picture_encoder

RECIPE = Recipe(pictures="pretrained", n_members=2)


def parts_of_photographs(count, seed=0):
    """Squares from anywhere in scikit-learn's two photographs, turned any way."""
    random, whole = np.random.default_rng(seed), load_sample_images().images
    return {
        f"{('temple', 'flower')[n % 2]}/{n}.jpg": saved(np.rot90(whole[n % 2][y:, x:][:160, :160], turns), "JPEG")
        for n, (y, x, turns) in enumerate(random.integers([260, 480, 4], size=(count, 3)))
    }


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BQR_PICTURE_ENCODERS", str(tiny_picture_encoder(tmp_path_factory.mktemp("encoders") / "tiny")))
        yield


@pytest.fixture(scope="module")
def run(tiny):
    return drain(train(picture_dataset(parts_of_photographs(120), positives=("flower",)), RECIPE, watch=False))


def test_the_inputs_are_the_principal_components_of_the_encoders_vectors(run):
    cells, code = run.training.column("picture"), run.model.encoder["picture"]
    vectors = vectors_of(code.pretrained, list(pixels_of(cells, 224)))
    first = np.linalg.svd(vectors - vectors.mean(axis=0))[0][:, 0]
    assert abs(np.corrcoef(first, code.encode(cells)[0][0])[0, 1]) > 0.99
    assert roc_auc_score(run.held_out.labels, run.held_out.scores.log_odds) > 0.9


def test_a_saved_model_names_its_encoder_and_refuses_another(run, tmp_path, monkeypatch):
    content = model_bytes(run.model)
    model = parse_model(content)
    assert model.predict(run.held_out.features).log_odds == pytest.approx(run.held_out.scores.log_odds, abs=1e-5)
    assert (model.analysis.recipe.pictures, to_json(model)["columns"][0]["encoder"]) == ("pretrained", "tiny")
    assert b"data:image" not in content
    monkeypatch.setenv("BQR_PICTURE_ENCODERS", str(tiny_picture_encoder(tmp_path / "tiny", seed=1)))
    with pytest.raises(InputError, match="another version of the encoder"):
        parse_model(content).predict(run.held_out.features)
    monkeypatch.setenv("BQR_PICTURE_ENCODERS", "none")
    with pytest.raises(InputError, match="not allowed here"):
        parse_model(content).predict(run.held_out.features)


def test_new_pictures_are_encoded_in_turns_and_strange_ones_reviewed(run):
    files = parts_of_photographs(6, seed=1) | {"z.png": saved(np.full((50, 50), 200, np.uint8))}
    steps = []
    scored, _ = drain(score_in_memory(run.model, zip_of(files), ReadOptions()), steps.append)
    assert sum("Reading 7 pictures" in step.text for step in steps) == 7
    assert scored.preview["bqr_decision"].iloc[-1] == "review"


def test_a_parts_effect_is_what_covering_it_takes_away(run):
    row = run.held_out[:1].features
    (own,) = pixels_of(row["picture"], 224)
    own[:45, 179:] = own[:45, 179:].mean(axis=(0, 1)).round()
    after = run.model.predict(pd.DataFrame({"picture": [as_cell(Image.fromarray(own), lossless=True)]})).log_odds
    effect = run.held_out.scores.log_odds[0] - after[0]
    assert drain(part_map(run.model, row)).effects[0, 4] == pytest.approx(effect, abs=1e-4)
    assert [one.title for one in drain(telling_maps(run))][:2] == ['Surely "temple"', 'Surely "flower"']


def test_the_command_and_the_library_take_the_choice(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.zip").write_bytes(zip_of(parts_of_photographs(60)))
    fit = ["fit", "p.zip", "--target", "label", "--positive", "flower", "--members", "2", "--json"]
    assert main(fit) == 0
    assert "--pictures pretrained" in " ".join(json.loads(capsys.readouterr().out)["notes"])
    assert main([*fit, "--pictures", "pretrained", "--out", "m.bqr"]) == 0
    assert "--pictures pretrained" not in " ".join(json.loads(capsys.readouterr().out)["notes"])
    assert parse_model((tmp_path / "m.bqr").read_bytes()).encoder["picture"].encoder == "tiny"
    assert main(["predict", "m.bqr", "p.zip", "--out", "scored.csv"]) == 0
    table = read_table("p.zip")
    fitted = BQRClassifier(pictures="tiny", n_members=2, random_state=0).fit(table[["picture"]], table["label"])
    assert model_of(fitted).encoder["picture"].encoder == "tiny"
