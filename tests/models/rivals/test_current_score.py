import numpy as np
import pandas as pd
import pytest

from bqr_core.models.rivals.current_score import fit_current_score
from bqr_core.models.rivals.inputs import Folds
from bqr_core.stats.links import log_loss, sigmoid
from bqr_core.stats.scores import auc

RNG = np.random.default_rng(0)
TRUTH = RNG.normal(-0.5, 1.5, 6000)
LABELS = RNG.random(6000) < sigmoid(TRUTH)
STEP = np.digitize(TRUTH, np.quantile(TRUTH, np.arange(1, 12) / 12))
SPELLINGS = {
    "a probability": sigmoid(TRUTH),
    "an overconfident probability": sigmoid(3 * TRUTH + 1),
    "a percentage of the other class": 100 * sigmoid(-TRUTH),
    "points, the more the safer": (600 - 40 * TRUTH).round(),
    "odds": np.exp(2 * TRUTH),
    "whole numbers kept as text": pd.Series(TRUTH).rank().astype(int).astype(str),
    "grades in order": pd.Categorical([f"G{step + 1}" for step in STEP]),
    "words in no order": pd.Categorical(np.array(list("qwertyuiopas"))[STEP]),
}


def calibrated(cells):
    cells = pd.Series(cells, name="score")
    model, out_of_fold = fit_current_score(cells[:3000], Folds.deal(LABELS[:3000], None, 0))
    return model.predict(cells[3000:].to_frame()).log_odds, out_of_fold


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_gives_nearly_the_true_chances(spelling):
    for log_odds, truth in zip(calibrated(SPELLINGS[spelling]), (TRUTH[3000:], TRUTH[:3000]), strict=True):
        assert (log_loss(log_odds, sigmoid(truth)) - log_loss(truth, sigmoid(truth))).mean() < 0.008


def test_a_number_keeps_its_own_auc():
    points = SPELLINGS["points, the more the safer"]
    assert auc(LABELS[3000:], calibrated(points)[0]) == pytest.approx(auc(LABELS[3000:], -points[3000:]), abs=1e-12)


def test_blanks_get_their_own_rate_and_new_grades_the_same():
    blank = np.random.default_rng(1).random(6000) < np.where(LABELS, 0.3, 0.05)
    grades = pd.Series(SPELLINGS["grades in order"]).astype(object).mask(blank)
    grades.iloc[-1] = "never seen"
    chances = sigmoid(calibrated(grades)[0])
    assert chances[blank[3000:]] == pytest.approx(LABELS[:3000][blank[:3000]].mean(), abs=0.01)
    assert chances[-1] == chances[blank[3000:]][0]


@pytest.mark.parametrize("cells", [np.full(6000, np.nan), np.full(6000, 7.0), [f"id-{n}" for n in range(6000)]])
def test_a_column_that_says_nothing_gives_the_base_rate(cells):
    assert sigmoid(calibrated(cells)[0]) == pytest.approx(LABELS[:3000].mean(), abs=0.02)
