import numpy as np
import pytest
import torch
from scipy.special import expit, logit
from scipy.stats import norm

from bqr_core import InputError, confidence_score
from bqr_core.records import DECILES
from bqr_core.stats.heads import Prediction, head_log_odds, optimal_heads

P = np.linspace(0.001, 0.999, 999)


def test_optimal_heads_match_the_closed_form_and_invert_the_link():
    expected = [-2.5131, -0.6677, 0, 0.4795, 1.0217, 1.7329, 2.8243, 4.9041, 10.9861]
    np.testing.assert_allclose(optimal_heads(logit(0.7), DECILES), expected, atol=1e-4)
    log_odds = np.array([-900, -3, 0.2, 900])
    np.testing.assert_allclose(head_log_odds(optimal_heads(log_odds, DECILES), DECILES).T, [log_odds] * 9)


def test_oracle_heads_give_back_their_probability():
    heads = optimal_heads(logit(P), DECILES)
    assert np.abs(confidence_score(heads, levels=DECILES) - np.abs(P - 0.5)).max() < 0.012
    prediction, outer = Prediction.from_heads(heads, DECILES), np.abs(P - 0.5) > 0.4
    np.testing.assert_allclose(prediction.probability[outer], P[outer])
    np.testing.assert_array_equal(prediction.confidence, np.abs(prediction.probability - 0.5))


def test_true_quantiles_of_a_normal_latent_give_its_probability():
    means = np.linspace(-1.2, 1.2, 49)
    scores = confidence_score(means[:, None] + norm.ppf(DECILES), levels=DECILES)
    np.testing.assert_allclose(scores, np.abs(norm.cdf(means) - 0.5), atol=0.01)


def test_crossed_heads_are_sorted_and_counted():
    prediction = Prediction.from_heads([[-1, 1, 3], [1, -1, 3], [0, 0, 0]], (0.25, 0.5, 0.75))
    assert prediction.crossed.tolist() == [False, True, False]
    np.testing.assert_allclose(prediction.probability, [0.625, 0.625, 0.25])


def test_a_tilt_sharpens_and_keeps_the_order():
    before = Prediction.from_heads(optimal_heads(logit(P), DECILES), DECILES)
    after = before.tilted(3)
    np.testing.assert_allclose(after.probability, expit(3 * before.log_odds), atol=0.012)
    assert (np.diff(after.log_odds) > 0).all()


def test_a_network_output_can_be_passed_as_it_is():
    heads = torch.tensor([[-1.0, 1, 3]], requires_grad=True)
    assert confidence_score(heads, levels=torch.tensor([0.25, 0.5, 0.75])) == pytest.approx([0.125])


@pytest.mark.parametrize(
    ("heads", "cause"), [([[1, 2]], "shape"), ([["a"] * 9], "numbers"), ([[np.nan] * 9], "finite")]
)
def test_bad_quantiles_are_refused(heads, cause):
    with pytest.raises(InputError, match=cause):
        confidence_score(heads, levels=DECILES)
