"""A rival's SHAP values against the definition, and its quick effects against those."""

from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest

from bqr_core.data.columns import judge
from bqr_core.data.encoding import Encoder
from bqr_core.models.rivals.attribution import attribute_any
from bqr_core.models.rivals.forest import Forest
from bqr_core.models.rivals.trees import BoostedTrees
from bqr_core.stats.links import sigmoid
from bqr_core.studies.explain import explain_run, waterfall
from bqr_core.work import drain
from tests.rivals import loan_field

RIVALS = pytest.mark.parametrize("name", ["logistic", "trees", "mix"])


def by_definition(scorer, row, background):
    """Every coalition of whole columns, through ``predict`` alone."""
    names = scorer.encoder.names
    values = np.zeros(len(names))
    for present in map(np.array, product([False, True], repeat=len(names))):
        mixed = background.assign(**{name: row[name] for name, kept in zip(names, present, strict=True) if kept})
        n, size = len(names), present.sum()
        gain, loss = (1 / (n * comb(n - 1, k)) if 0 <= k < n else 0 for k in (size - 1, size))
        values += scorer.predict(mixed).log_odds.mean() * np.where(present, gain, -loss)
    return values


@RIVALS
def test_values_are_shapleys_of_the_log_odds(name):
    run = loan_field().runs[name]
    rows, background = run.held_out.features[:3], run.training.features[:12]
    found = drain(attribute_any(run.scorer, rows, background=background))
    expected = [by_definition(run.scorer, row, background) for _, row in rows.iterrows()]
    np.testing.assert_allclose(found.values, expected, atol=1e-4)
    assert found.base == pytest.approx(run.scorer.predict(background).log_odds.mean(), abs=1e-4)


@RIVALS
def test_effects_add_up_to_the_score_and_follow_the_exact_values(name):
    run = loan_field().runs[name]
    effects = run.scorer.effects(run.held_out.features)
    assert np.ptp(run.held_out.scores.log_odds - effects.sum(axis=1)) < 1e-4
    exact = drain(attribute_any(run.scorer, run.held_out.features)).values
    assert np.corrcoef(effects.ravel(), exact.ravel())[0, 1] > 0.8


def test_a_tree_made_by_hand():
    frame = pd.DataFrame({"a": [-1.5, -1.5, 1.5, 1.5], "b": [-2.5, 2.5, -2.5, 2.5]})
    values = np.array([[1, 0, 4, -1, 2, 3, 9]], dtype=np.float32)
    forest = Forest(np.array([[0, 1, 1]]), np.zeros((1, 3), dtype=np.float32), values)
    trees = BoostedTrees(Encoder.fit(frame, judge(frame)), forest)
    assert trees.predict(frame).log_odds.tolist() == [-1, 2, 3, 9]
    assert trees.effects(frame).tolist() == [[-1, -1], [-1, 2], [3, -1], [3, 5]]


@RIVALS
def test_explain_ends_each_row_at_its_own_chance(name):
    result = drain(explain_run(loan_field().runs[name]))
    steps = [waterfall(result, row) for row in (0, 100, 199)]
    assert [sigmoid(each.score) for each in steps] == pytest.approx([each.probability for each in steps], abs=1e-4)
    assert {(each.even_score, each.scale) for each in steps} == {(0, "log-odds")}
