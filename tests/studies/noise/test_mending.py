"""Corrections teach the model, and never touch what judges it."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from bqr_core.analysis import Analysis
from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.reading import ReadOptions, load_cells
from bqr_core.data.safe_csv import csv_bytes
from bqr_core.data.targets import with_defaults
from bqr_core.records import Recipe
from bqr_core.report.snippets import rows, source
from bqr_core.stats.policies.policy import Goal
from bqr_core.studies.decide.decision import decide
from bqr_core.studies.noise.mending import corrected_choice, corrected_table, retrain
from bqr_core.studies.suspects import find_suspects
from bqr_core.studies.training import train
from bqr_core.work import drain

QUICK = Recipe(hidden_layer_sizes=(16,), max_epochs=15)


def parts(n=800, flipped=0.2, seed=0):
    """A file whose true label is the sign of ``size``, and which of its labels are wrong."""
    random = np.random.default_rng(seed)
    size, wrong = random.normal(size=n).round(4), random.random(n) < flipped
    kind = np.where((size > 0) ^ wrong, "yes", "no")
    return csv_bytes(pd.DataFrame({"size": size, "other": random.normal(size=n).round(4), "large": kind})), wrong


def opened(content, choice=None):
    choice = choice or Choice(file_name="parts.csv")
    table = Source.read(choice.file_name, content, choice.reading)
    return build_dataset(table, with_defaults(table, choice))


def corrected(content, dataset, flipped):
    return csv_bytes(corrected_table(load_cells(content, dataset.choice.reading).frame, dataset, tuple(flipped)))


@pytest.mark.parametrize("share", [0.02, 0.1])
def test_the_shortlist_is_about_as_long_as_there_are_wrong_labels(share):
    content, wrong = parts(3000, share)
    found = drain(find_suspects(opened(content), QUICK))
    assert 0.5 * wrong.sum() < len(found.shortlist) < 1.5 * wrong.sum()
    assert wrong[found.shortlist].mean() > 0.7


def test_held_out_labels_have_no_say_in_which_training_rows_are_listed():
    dataset = opened(parts()[0])
    split = drain(train(dataset, QUICK, watch=False)).split
    first, second = (drain(find_suspects(one, QUICK)) for one in (dataset, replace(dataset, corrected=split.held_out)))
    np.testing.assert_array_equal(first.log_odds, second.log_odds)


def test_flipping_held_out_labels_to_agree_changes_neither_the_score_nor_the_guarantee():
    content = parts()[0]
    run = drain(train(dataset := opened(content), QUICK, watch=False))
    agreeable = run.split.held_out[run.held_out.wrong].tolist()
    result = drain(retrain(run, tuple(agreeable)))
    assert (result.in_training, result.held_out) == (0, len(agreeable))
    assert result.accuracy.after == result.accuracy.before < 0.9

    again = drain(train(opened(corrected(content, dataset, agreeable)), QUICK, watch=False))  # with nothing chosen
    assert list(again.dataset.features) == ["size", "other"]
    np.testing.assert_array_equal(again.held_out.wrong, run.held_out.wrong)
    assert decide(again, Goal(max_error=0.05)).policy == decide(run, Goal(max_error=0.05)).policy


def test_before_and_after_are_what_the_corrected_file_gives(tmp_path, monkeypatch):
    content, wrong = parts(400, 0.3)
    run = drain(train(dataset := opened(content), Recipe(), watch=False))
    flipped = tuple(np.flatnonzero(wrong).tolist())
    result = drain(retrain(run, flipped))
    (tmp_path / "parts.csv").write_bytes(mended := corrected(content, dataset, flipped))
    table = pd.read_csv(BytesIO(mended))
    assert ((table["large"] == "yes") == (table["size"] > 0)).all()

    monkeypatch.chdir(tmp_path)
    again, python = opened(mended), {}
    analysis = Analysis(again.choice)
    exec(source.script(rows.divided_rows(analysis, again), rows.fitted_model(analysis)), python)
    chance = python["model"].predict_proba(python["X_test"])[:, 1]
    assert result.auc.after == pytest.approx(roc_auc_score(python["y_test"], chance))
    assert result.auc.before == pytest.approx(roc_auc_score(run.held_out.labels, run.held_out.scores.log_odds))
    truth = python["X_test"]["size"] > 0
    assert np.abs(chance - truth).mean() < np.abs(run.held_out.scores.probability - truth).mean() / 2


@pytest.mark.parametrize(
    ("values", "question"),
    [
        (["Ja", "Nein"], {}),
        (["1", "0"], {}),
        (["1", "0"], {"threshold": 0.5}),
        (["+", "-"], {}),
        (["=late", "on time"], {"positives": ("=late",)}),
        (["red", "green", "blue"], {"positives": ("red", "blue")}),
        (["1,5", "2,5", "7,25", "9"], {"threshold": 3.0}),
    ],
)
def test_two_rounds_of_corrections_keep_every_cell_and_the_first_labels(values, question):
    lines = [f"{row:04};{row % 7},5 %;{values[row % len(values)] if row % 10 else ''}" for row in range(60)]
    content = "\n".join(["code;größe;result", *lines]).encode("cp1252")
    first = dataset = opened(content, Choice(file_name="a.csv", target="result", **question))
    for flipped, total in (((1, 2, 30), [1, 2, 30]), ((2, 5), [1, 5, 30])):
        content = corrected(content, dataset, flipped)
        dataset = opened(content, corrected_choice(dataset, "b.csv"))
        assert dataset.corrected.tolist() == total
        np.testing.assert_array_equal(dataset.labels, first.labels)
        pd.testing.assert_frame_equal(dataset.features, first.features)
    cells = load_cells(content, ReadOptions()).frame
    assert cells.iloc[10, :2].tolist() == ["0010", "3,5 %"]
    assert len(values) == 2 or cells["bqr_recorded_result_value"][1] == values[1]
