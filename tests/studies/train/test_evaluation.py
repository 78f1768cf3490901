import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score

from bqr_core.data.dataset import Choice, Source, build_dataset
from bqr_core.data.rows import Selection
from bqr_core.data.split import split_rows
from bqr_core.records import Recipe
from bqr_core.stats.links import sigmoid
from bqr_core.stats.log_odds import Scores
from bqr_core.studies.train.evaluation import evaluate
from bqr_core.studies.training import Run


def oracle_run(slope, offset, repeats=0):
    """A run whose model knows the true log-odds, slope·x + offset."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    frame = pd.DataFrame({"x": x, "y": rng.random(4000) < sigmoid(slope * x + offset)})
    dataset = build_dataset(
        Source.of("table", pd.concat([frame, frame[:repeats]], ignore_index=True)), Choice(target="y")
    )
    split = split_rows(dataset, seed=0)
    sides = (Selection(dataset, positions) for positions in (split.train, split.held_out))
    scored = (rows.scored(Scores(slope * rows.column("x").to_numpy() + offset)) for rows in sides)
    return Run(dataset, Recipe(), split, None, *scored)


def test_figures_match_scikit_learn_and_a_good_model_has_no_warning():
    run = oracle_run(slope=2, offset=0.5)
    scores, y, p = evaluate(run), run.held_out.labels, run.held_out.scores.probability
    assert (scores.accuracy.value, scores.auc.value, scores.log_loss.value) == pytest.approx(
        (accuracy_score(y, p > 0.5), roc_auc_score(y, p), log_loss(y, p))
    )
    assert (scores.majority_class, scores.majority.value) == ("True", y.mean())
    assert scores.warnings == ()


@pytest.mark.parametrize(("slope", "offset", "advice"), [(0.01, -1, "better than chance"), (1, -3, "It does rank")])
def test_no_better_than_the_majority_class(slope, offset, advice):
    (warning,) = evaluate(oracle_run(slope, offset)).warnings
    assert "no better than the majority class" in warning
    assert advice in warning


def test_with_many_duplicates_the_other_rows_are_scored_apart():
    run = oracle_run(slope=2, offset=0, repeats=1000)
    x = run.dataset.features["x"].to_numpy()
    fresh = ~np.isin(x[run.split.held_out], x[run.split.train])
    right = (run.held_out.scores.positive == run.held_out.labels)[fresh]
    assert f"right on {right.sum()} of {len(right)} rows" in evaluate(run).warnings[1]
