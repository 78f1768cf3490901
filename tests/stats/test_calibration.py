import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from bqr_core.records import DECILES
from bqr_core.stats.calibration import best_sharpness, sharpened
from bqr_core.stats.heads import Prediction, optimal_heads

LEVELS = np.array(DECILES)
RNG = np.random.default_rng(0)
LOG_ODDS = RNG.normal(size=3900) * 3
LABELS = RNG.random(3900) < expit(LOG_ODDS)


def loss_of(heads):
    return log_loss(LABELS, Prediction.from_heads(heads, LEVELS).probability)


def test_calibrated_heads_are_left_alone():
    assert best_sharpness(optimal_heads(LOG_ODDS, LEVELS), LABELS, LEVELS) == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("too_sure_by", [0.5, 1.5])
def test_most_of_a_known_miscalibration_is_undone(too_sure_by):
    heads, best = optimal_heads(too_sure_by * LOG_ODDS, LEVELS), log_loss(LABELS, expit(LOG_ODDS))
    mended = sharpened(heads, LEVELS, best_sharpness(heads, LABELS, LEVELS))
    assert loss_of(mended) - best < 0.2 * (loss_of(heads) - best)
