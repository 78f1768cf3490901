"""What only an upload can ask of a snippet. The pages' own are run in tests/pages/test_snippets.py."""

import ast

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bqr_core import BQRClassifier, save_model
from bqr_core.analysis import Analysis
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions
from bqr_core.data.samples import sample_dataset, sample_source
from bqr_core.data.split import split_rows
from bqr_core.records import Recipe
from bqr_core.report.snippets import endings, rows
from bqr_core.report.snippets.source import comment, literal, script

FILE = 'it\'s "mine".csv'


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ran(*blocks):
    names = {}
    exec(script(*blocks), names)
    return names


def uploaded(folder, table, reading):
    table.to_csv(folder / FILE, index=False)
    source = Source.read(FILE, (folder / FILE).read_bytes(), reading)
    return build_dataset(source, Choice(file_name=FILE, target="late", reading=reading))


@given(st.text(st.characters() | st.sampled_from("'\"\\\n\r\0\u2028")))
@settings(derandomize=True, max_examples=100, deadline=None)
def test_any_text_is_one_literal_and_cannot_leave_a_comment(text):
    assert ast.literal_eval(literal(text)) == text
    assert not ast.parse(comment(f"{'word ' * 18}{literal(text)}")).body


def test_reading_options_carry_over(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "weight": rng.choice([-9, 1.5, 2.5, 7], 80),
            "doors": rng.integers(1, 4, 80),
            "late": rng.choice([0, 1, -9], 80),
        }
    )
    dataset = uploaded(tmp_path, table, ReadOptions(missing=("-9",), kinds=(("doors", "categorical"),)))
    code = rows.divided_rows(Analysis(dataset.choice, Recipe(seed=4)), dataset)
    names = ran(code)
    pd.testing.assert_frame_equal(names["X"].reset_index(drop=True), dataset.features)
    assert np.array_equal(names["y"], dataset.labels)
    assert np.array_equal(np.flatnonzero(names["held"]), split_rows(dataset, seed=4).held_out)
    assert "will differ" not in code


def test_several_gaps_in_one_column_carry_over(tmp_path):
    table = pd.DataFrame({"weight": [-9, 999, 2.5, 7] * 20, "doors": [-9, 2, 3, 4] * 20, "late": [0, 0, 1, 1] * 20})
    dataset = uploaded(tmp_path, table, ReadOptions(missing_in=(("weight", "-9"), ("weight", "999"))))
    assert ran(rows.labelled_rows(Analysis(dataset.choice), dataset))["X"].isna().sum().tolist() == [40, 0]


def test_a_kind_that_the_estimator_would_not_choose_is_admitted(tmp_path):
    table = pd.DataFrame({"colour": ["red", "dark blue"] * 40, "size": np.arange(80) % 7, "late": [0, 0, 1, 1] * 20})
    dataset = uploaded(tmp_path, table, ReadOptions(kinds=(("colour", "text"),)))
    code = rows.divided_rows(Analysis(dataset.choice), dataset)
    assert "will differ" in code and '"colour" as text, not categorical' in code.replace("\n# ", " ")


def test_a_saved_model_answers_its_case(capsys):
    X = pd.DataFrame({"sent": pd.date_range("2024-01-01", periods=60), "size": np.arange(60.0) % 7})
    model = BQRClassifier(n_members=1, max_epochs=3, random_state=0).fit(X, X["size"] > 3)
    save_model(model, "my 'model'.bqr")
    ran(endings.saved_model("my 'model'.bqr"), endings.one_case(X.iloc[[5]]))
    assert f"Chance {model.predict_proba(X)[5, 1]:.1%}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "question", [{"target": "Age", "threshold": 40}, {"target": "Payment method", "positives": ("Card",)}]
)
def test_a_samples_unlabelled_rows_are_left_out_as_in_the_app(question):
    choice = Choice(sample="business", rows=400, **question)
    dataset = sample_dataset(sample_source(choice), choice)
    names = ran(rows.divided_rows(Analysis(dataset.choice), dataset))
    assert len(dataset) < 400
    assert np.array_equal(names["y"], dataset.labels)
    assert np.array_equal(np.flatnonzero(names["held"]), split_rows(dataset, seed=0).held_out)
