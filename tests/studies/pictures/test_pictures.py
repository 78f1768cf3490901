import numpy as np
import pandas as pd
import pytest

from bqr_core.analysis import Analysis
from bqr_core.data.pictures.cells import pixels_of
from bqr_core.data.pictures.digits import drawn_digit
from bqr_core.data.reading import ReadOptions
from bqr_core.data.samples import load_sample
from bqr_core.errors import InputError
from bqr_core.figures.pictures import part_marks
from bqr_core.records import Recipe
from bqr_core.report.snippets.rows import divided_rows
from bqr_core.report.snippets.source import script
from bqr_core.scoring.familiarity import unfamiliar
from bqr_core.scoring.scored_file import score_in_memory
from bqr_core.studies.pictures.galleries import by_confidence, examples, of_scored
from bqr_core.studies.pictures.parts import part_map, telling_maps
from bqr_core.studies.training import train
from bqr_core.work import drain
from tests.pictures import STROKES, picture_dataset, saved, tile_files, zip_of

STAIN = {(row, column) for row in (1, 2) for column in (5, 6)}  # in parts, from the top left


@pytest.fixture(scope="module")
def run():
    return drain(train(picture_dataset(tile_files(320)), Recipe(), watch=False))


@pytest.fixture(scope="module")
def digits():
    return drain(train(load_sample("digits"), Recipe(), watch=False))


def test_the_map_finds_the_corner_that_tells_the_classes_apart(run):
    average, clean, stained = drain(telling_maps(run))[:3]
    assert {divmod(int(part), 8) for part in np.argsort(-average.effects.ravel())[:4]} == STAIN
    assert stained.strongest in STAIN
    assert all(stained.effects[part] > 0 for part in STAIN)
    assert sum(clean.effects[part] for part in STAIN) < 0
    assert all("top right" in one.verdict for one in (average, stained))
    marks = part_marks(stained).data[1]
    largest = np.argmax(marks.marker.size)
    assert (int(marks.y[largest]), int(marks.x[largest])) in STAIN


def test_a_parts_effect_is_what_covering_it_takes_away(run):
    row, code = run.held_out[-1:].features, run.model.encoder["picture"]
    own, average = pixels_of([row["picture"].iloc[0], code.average], 32)
    own[4:8, 20:24] = average[4:8, 20:24]
    scored, _ = drain(score_in_memory(run.model, saved(own), ReadOptions()))
    before, after = run.model.predict(row).log_odds[0], run.model.predict(scored.rows.typed).log_odds[0]
    assert drain(part_map(run.model, row)).effects[1, 5] == pytest.approx(before - after, abs=1e-4)


def test_galleries_show_the_held_out_pictures_that_they_name(run):
    rows = run.held_out
    table = pd.DataFrame({"p": rows.scores.probability, "wrong": rows.wrong}, index=rows.column("file"))
    table["delta"] = (table["p"] - 0.5).abs()
    unsure, along, mistakes = ([tile.name for tile in gallery.tiles] for gallery in by_confidence(rows))
    assert unsure == list(table.nsmallest(8, "delta").index)
    assert mistakes == list(table[table["wrong"]].nlargest(8, "delta").index)
    assert table["p"][along].is_monotonic_increasing
    assert table["p"][along].iloc[[0, -1]].tolist() == [table["p"].min(), table["p"].max()]
    tile, pictures = by_confidence(rows)[0].tiles[0], run.dataset.table.set_index("file")["picture"]
    assert np.abs(np.diff(pixels_of([tile.picture, pictures[tile.name]], 32).astype(int), axis=0)).mean() < 2
    for name, gallery in zip(run.dataset.class_names, examples(run.dataset), strict=True):
        assert {tile.name.split("/")[0] for tile in gallery.tiles} == {name}


def test_scored_pictures_for_review_come_first(run):
    files = tile_files(20, seed=3) | {"z/blank.png": saved(np.zeros((32, 32), np.uint8)), "z/broken.png": b""}
    scored, _ = drain(score_in_memory(run.model, zip_of(files), ReadOptions()))
    first, *others = of_scored(scored, run.dataset.class_names).tiles
    assert first.name == "z/blank.png"
    assert [tile.confidence for tile in others] == sorted(np.abs(scored.probability[:20] - 0.5))[:7]


def test_confidence_falls_between_a_drawn_three_and_eight(digits):
    three, closing = STROKES[0], np.vstack(STROKES[1:])
    stages = [[three, *np.split(closing[:count], [len(STROKES[1])])] for count in range(len(closing) + 1)]
    drawn = pd.DataFrame({"picture": [drawn_digit([line for line in lines if len(line)]) for lines in stages]})
    said = digits.model.predict(drawn)
    assert said.probability[0] < 0.1 < 0.9 < said.probability[-1]
    assert said.confidence.min() < 0.25
    assert not unfamiliar(digits.model, drawn).mask[[0, -1]].any()


def test_a_drawing_is_the_same_wherever_and_however_large_it_is():
    small, large = drawn_digit([0.3 * line + 0.6 for line in STROKES]), drawn_digit(STROKES)
    assert np.abs(np.diff(pixels_of([small, large], 8).astype(int), axis=0)).max() <= 8
    assert pixels_of([drawn_digit([[[0.5, 0.5]]])], 8).min() < 200


@pytest.mark.parametrize("strokes", [[], [[]], [[[0.5, 7]]], [[[0.5, None]]], [[["a", 1]]], 3, [[[0, 0]] * 5001]])
def test_strokes_that_no_pad_sends_are_refused(strokes):
    with pytest.raises(InputError, match="A drawing must"):
        drawn_digit(strokes)


def test_the_snippets_rows_are_the_apps(digits, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    files = tile_files(40)
    files |= {name.replace(".png", " again.png"): files[name] for name in list(files)[:15]}
    (tmp_path / "tiles.zip").write_bytes(zip_of(files))
    for run in (digits, drain(train(picture_dataset(files), Recipe(model="logistic")))):
        names = {}
        exec(script(divided_rows(Analysis(run.dataset.choice, run.recipe), run.dataset)), names)
        assert names["X_test"]["picture"].tolist() == run.held_out.column("picture").tolist()
        assert names["y_test"].tolist() == run.held_out.labels.tolist()
