import gzip

import numpy as np
import pytest

from bqr_core import InputError, make_dataset
from bqr_core.data.samples import folder_notes, load_sample, samples

TABLE = "weight,colour,ripe,sold\n" + "".join(
    f"{100 + 7.5 * (row * 13 % 40)},{'red' if row % 3 else 'green'},{'yes' if row % 4 else 'no'},{row % 2}\n"
    for row in range(40)
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(tmp_path))
    return tmp_path


def test_a_curve_carries_its_truth_and_the_rows_of_make_dataset():
    dataset, (x, y) = load_sample("d6", rows=500, seed=7), make_dataset("d6", n_rows=500, random_state=7)
    assert np.array_equal(dataset.features, x)
    assert np.array_equal(dataset.labels, y)
    assert np.array_equal(dataset.latent > 0, dataset.labels)
    assert dataset.curve.threshold == dataset.threshold


def test_the_business_table_has_categories_and_gaps_and_says_that_it_is_generated():
    dataset = load_sample("business")
    assert (len(dataset), dataset.class_names, dataset.identifiers) == (5000, ("no", "yes"), ("Customer ID",))
    assert {column.kind for column in dataset.columns} == {"numeric", "categorical"}
    assert dataset.features.isna().any().sum() == 4
    assert 0.2 < dataset.labels.mean() < 0.35
    assert "generated" in dataset.name


def test_scikit_learns_tables():
    cancer, diabetes = load_sample("breast_cancer"), load_sample("diabetes")
    assert (cancer.features.shape, cancer.labels.sum(), cancer.class_names[1]) == ((569, 30), 212, "malignant")
    assert (diabetes.features.shape, diabetes.threshold, diabetes.labels.sum()) == ((442, 10), 140.5, 221)
    assert diabetes.features["age"].max() == 79
    assert np.array_equal(diabetes.latent, diabetes.table["progression"] - 140.5)


def test_a_teachers_table_is_a_sample_under_its_name(folder):
    for name in ("Fruit Stall.csv", "d1.csv", "upload.csv", "notes.pdf", ".hidden.csv", "~$lock.xlsx"):
        (folder / name).write_text(TABLE)
    assert [slug for slug, sample in samples().items() if sample.path] == ["fruit_stall", "d1_csv", "upload_csv"]
    dataset = load_sample("fruit_stall")
    assert (dataset.name, dataset.target, len(dataset)) == ("Fruit Stall", "sold", 40)
    assert load_sample("d1").curve


def test_every_table_of_one_name_is_offered_and_the_teacher_is_told(folder):
    for name in ("Fruit stall.csv", "fruit stall!.csv", "fruit_stall.csv", "fruit_stall.txt"):
        (folder / name).write_text(TABLE)
    own = {slug: sample for slug, sample in samples().items() if sample.path}
    assert list(own) == ["fruit_stall", "fruit_stall_csv", "fruit_stall_csv_2", "fruit_stall_txt"]
    assert len({sample.title for sample in own.values()}) == 4
    assert all(slug in note for slug, note in zip(list(own)[1:], folder_notes(), strict=True))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.txt", "Bring a laptop.\n"),
        ("notes.txt", "".join(f"In week {week}, read chapter {week}, then do its exercises.\n" for week in range(12))),
        (
            "plan.txt",
            "Week one\n\n- upload, then train\n- ask why\n\nWeek two\n\n- noise\n- bands\n- a quiz, open book\n",
        ),
        ("settings.json", '{"theme": "dark", "size": 3}'),
        ("slides.pdf", "%PDF-1.7"),
    ],
)
def test_what_is_no_table_is_reported_and_not_offered(folder, name, text):
    (folder / name).write_text(text)
    (note,) = folder_notes()
    assert name in note and not any(sample.path for sample in samples().values())


def test_a_teacher_can_set_the_question(folder):
    (folder / "fruit.csv").write_text(TABLE)
    (folder / "fruit.toml").write_text('title = "Fruit"\ntarget = "ripe"\npositive = "no"\ndrop = ["sold"]')
    dataset = load_sample("fruit")
    assert (dataset.name, dataset.labels.sum(), list(dataset.features)) == ("Fruit", 10, ["weight", "colour"])


def test_a_teacher_can_set_the_encoding(folder):
    (folder / "fruit.csv").write_text(TABLE.replace("red", "červená"), encoding="cp1250")
    (folder / "fruit.toml").write_text('encoding = "cp1250"')
    assert "červená" in set(load_sample("fruit").features["colour"])


@pytest.mark.parametrize("settings", ["target = ", 'taget = "ripe"', 'threshold = "high"'])
def test_faulty_settings_refuse_the_sample_rather_than_predict_another_column(folder, settings):
    (folder / "fruit.csv").write_text(TABLE)
    (folder / "fruit.toml").write_text(settings)
    with pytest.raises(InputError, match=r"fruit\.toml needs mending"):
        load_sample("fruit")


def test_packed_tables_are_samples_and_a_readme_is_not(folder):
    (folder / "Prüfung (2024).csv.gz").write_bytes(gzip.compress(TABLE.encode()))
    (folder / "Prüfung (2024).toml").write_text('target = "ripe"')
    (folder / "README.txt").write_text("Our tables.")
    assert [slug for slug, sample in samples().items() if sample.path] == ["prüfung_2024"]
    assert load_sample("prüfung_2024").target == "ripe"


def test_a_slug_cannot_name_a_file_outside_the_folder(folder, monkeypatch):
    (folder / "private.csv").write_text(TABLE)
    (folder / "class").mkdir()
    monkeypatch.setenv("BQR_SAMPLES_DIR", str(folder / "class"))
    with pytest.raises(InputError, match="no sample called"):
        load_sample("../private")
