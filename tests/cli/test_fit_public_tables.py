import json

import pandas as pd
import pytest

from bqr_core.cli import main
from bqr_core.data.leaks import find_leaks
from tests.cli.arguments import dataset_from
from tests.public_tables import MESSY, USABLE_CASES, expected_of


def fitted(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("file", MESSY)
def test_a_messy_file_scores_level_with_the_better_peer(data_dir, capsys, file):
    expected = expected_of(data_dir, file)
    result = fitted(capsys, *expected.arguments)
    assert (result["rows_used"], result["positives"]) == (expected.rows_used, expected.positives)
    assert result["held_out"]["auc"] >= expected.least_auc


@pytest.mark.parametrize("file", USABLE_CASES)
def test_a_case_keeps_its_rows(data_dir, capsys, file):
    expected = expected_of(data_dir, file)
    result = fitted(capsys, *expected.arguments, "--epochs", 5)
    assert (result["rows_used"], result["positives"]) == (expected.rows_used, expected.positives)
    told = {"blank_targets.csv": "5 unlabelled rows", "mixed_cells.xlsx": "2 unreadable cells"}.get(file, "Very few")
    assert any(note.startswith(told) for note in result["notes"])


def test_a_class_of_one_row_is_refused(data_dir, capsys):
    assert main(expected_of(data_dir, "one_positive.csv").arguments) == 2
    assert "has only 1 row" in capsys.readouterr().err


def test_the_failure_modes_are_named_as_leaks_and_kept(data_dir):
    arguments = ["fit", str(data_dir / "messy/ai4i2020_bom.csv"), "--target", "Machine failure"]
    dataset = dataset_from(arguments)
    assert [leak.column for leak in find_leaks(dataset)] == ["TWF", "HDF", "PWF", "OSF"]
    assert "TWF" in dataset.features


def test_a_saved_model_scores_unseen_levels_with_a_warning(data_dir, capsys, tmp_path):
    fitted(capsys, *expected_of(data_dir, "categories_explain.csv").arguments, "--out", tmp_path / "model")
    new_rows = data_dir / "cases/categories_explain_score.csv"
    assert main(["predict", str(tmp_path / "model"), str(new_rows), "--out", str(tmp_path / "scored.csv")]) == 0
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert scored["bqr_probability"].between(0, 1).all()
    assert scored["bqr_probability"][0] > scored["bqr_probability"][1]
    assert "crate" in scored["bqr_reason_1"][0]
    assert scored["bqr_warning"].notna().tolist() == [False, False, True]


def test_free_text_is_learnt_from(data_dir, capsys):
    result = fitted(capsys, "fit", data_dir / "text_and_images/review_sentences.csv", "--target", "positive")
    assert result["held_out"]["accuracy"] >= 0.78
