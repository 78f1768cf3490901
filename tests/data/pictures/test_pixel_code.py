import json

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score

from bqr_core import BQRClassifier, load_model, read_table
from bqr_core.cli import main
from bqr_core.data.codes import PictureCode
from bqr_core.data.columns import Column
from bqr_core.data.pictures.cells import CELL_STARTS, pixels_of
from bqr_core.data.reading import load_cells
from bqr_core.errors import InputError
from bqr_core.models.file.description import to_json
from bqr_core.models.file.storage import model_bytes, parse_model, sealed
from bqr_core.records import Recipe
from bqr_core.studies.training import train
from bqr_core.work import drain
from tests.pictures import picture_dataset, saved, tile_files, tiles, zip_of


@pytest.fixture(scope="module")
def run():
    return drain(train(picture_dataset(tile_files(320)), Recipe(), watch=False))


def cells_of(pictures):
    return load_cells(zip_of({f"{n:04}.png": saved(one) for n, one in enumerate(pictures)})).frame["picture"]


def test_the_inputs_are_the_principal_components_of_the_training_rows(run):
    training, held_out = (pixels_of(rows.column("picture"), 32) for rows in (run.training, run.held_out))
    expected = PCA(8, svd_solver="full").fit(training.reshape(len(training), -1))
    expected = expected.transform(held_out.reshape(len(held_out), -1))
    ours = run.model.encoder.encode(run.held_out.features).numbers[:, :8]
    assert np.abs(ours) / np.abs(ours).mean() == pytest.approx(np.abs(expected) / np.abs(expected).mean(), abs=0.02)
    assert roc_auc_score(run.held_out.labels, run.held_out.scores.probability) > 0.85


def test_a_saved_model_answers_alike_and_holds_no_picture(run):
    content = model_bytes(run.model)
    model = parse_model(content)
    assert model.predict(run.held_out.features).log_odds == pytest.approx(run.held_out.scores.log_odds)
    assert b"data:image" not in content
    assert b".png" not in content
    real = pixels_of(run.dataset.features["picture"], 32).astype(float)
    for made_up in pixels_of({*model.typical_row()["picture"], *model.encoder.made_up_rows["picture"]}, 32):
        assert np.abs(real - made_up).mean(axis=(1, 2, 3)).min() > 5


def test_an_odd_picture_cannot_be_read_off_the_axes():
    odd = np.random.default_rng(0).choice(np.uint8([0, 255]), (8, 8)).repeat(4, 0).repeat(4, 1)
    code = PictureCode.fit(Column("picture", "picture"), cells_of([*tiles(100)[0], odd]), 0)
    axes = np.frombuffer(code.axes, "<f2").reshape(-1, 32 * 32, 3)[..., 0]
    assert np.abs(np.corrcoef(odd.ravel(), axes)[0, 1:]).max() < 0.5
    assert code.unfamiliar(cells_of([odd])).all()


def test_axes_that_do_not_fit_are_refused(run):
    description = to_json(run.model)
    description["columns"][0]["axes"] = description["columns"][0]["axes"][4:]
    with pytest.raises(InputError, match="axes"):
        parse_model(sealed(run.network.weights, json.dumps(description)))


def test_unlike_pictures_are_unfamiliar_and_few_ordinary_ones(run):
    code, ordinary, random = run.model.encoder["picture"], tiles(400, seed=1)[0], np.random.default_rng(0)
    assert code.unfamiliar(cells_of(ordinary)).mean() <= 0.02
    stripes, tinted = np.tile(np.uint8([90, 90, 190, 190]), (32, 8)), np.dstack([ordinary[0], *[ordinary[1]] * 2])
    unlike = [random.integers(256, size=(32, 32), dtype=np.uint8), stripes, tinted, 0 * stripes + 135, ordinary[0] // 3]
    assert code.unfamiliar(cells_of(unlike)).all()


def test_a_cell_that_is_no_picture_of_ours_is_a_gap_or_an_error(run):
    code = run.model.encoder["picture"]
    assert code.unfamiliar(code.read(pd.Series(["a.png", "https://example.com/a.png", None]))).all()
    with pytest.raises(InputError, match="damaged picture"):
        run.model.predict(pd.DataFrame({"picture": [CELL_STARTS[0] + "AAAA"]}))


def test_the_command_and_the_library_learn_from_a_zip_and_score_another(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (pixels, stained), noise = tiles(40, seed=2), np.random.default_rng(0).integers(256, size=(9, 9), dtype=np.uint8)
    new = {f"{n:02}.png": saved(one) for n, one in enumerate(pixels)} | {"broken.png": b"", "noise.png": saved(noise)}
    (tmp_path / "tiles.zip").write_bytes(zip_of(tile_files(320)))
    (tmp_path / "new.zip").write_bytes(zip_of(new))
    assert main(["inspect", "tiles.zip", "--json"]) == 0
    assert [one["kind"] for one in json.loads(capsys.readouterr().out)["columns"]][1] == "picture"
    fit = ["fit", "tiles.zip", "--target", "label", "--positive", "stained"]
    assert main([*fit, "--out", "m.bqr", "--report", "r.html"]) == 0
    assert "by=bqr" not in (tmp_path / "r.html").read_text(encoding="utf-8") + capsys.readouterr().out
    assert main([*fit, "--protect", "picture"]) != 0
    assert "holds pictures" in capsys.readouterr().err
    assert main(["predict", "m.bqr", "new.zip", "--out", "scored.csv"]) == 0
    scored = pd.read_csv("scored.csv")
    assert "picture" not in scored
    assert scored["file"].tolist() == list(new)
    assert roc_auc_score(stained, scored["bqr_probability"][:40]) > 0.85
    assert scored["bqr_decision"][40:].tolist() == ["review", "review"]

    table, rows = read_table("tiles.zip"), read_table("new.zip")[:40]
    assert load_model("m.bqr").predict_proba(rows)[:, 1] == pytest.approx(scored["bqr_probability"][:40], abs=1e-6)
    fitted = BQRClassifier(random_state=0).fit(table[["picture"]], table["label"])
    assert roc_auc_score(stained, fitted.predict_proba(rows)[:, 1]) > 0.85
