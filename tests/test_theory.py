"""The BQR paper's lemmas and theorems, checked on the loss, the trainer and the δ that the project ships."""

import numpy as np
import pytest
import torch

from bqr_core import bqr_loss, confidence_score
from bqr_core.data.synthetic import CURVES
from bqr_core.nn.lipschitz import lipschitz_constant
from bqr_core.nn.network import member_heads
from bqr_core.nn.objectives import Quantiles
from bqr_core.nn.optimisers import AdamW
from bqr_core.nn.trainer import Member, Schedule, train
from bqr_core.records import DECILES, Encoded
from bqr_core.stats.heads import Prediction, optimal_heads
from bqr_core.stats.links import logit
from bqr_core.work import drain

LEVELS = [0.05, 0.3, 0.5, 0.8]
RELU = 0.0  # the slope of the activation below zero: the theorems are about ReLU networks


def loss(q, y, tau):
    return bqr_loss(q[..., None], torch.full(q.shape, y), levels=[tau], reduction="none")[..., 0]


def chance_of_yes(q, tau):
    """The asymmetric Laplace law, written out apart from the code under test."""
    return torch.where(q > 0, 1 - tau * torch.exp((tau - 1) * q), (1 - tau) * torch.exp(tau * q))


def fit(x, labels, seed):
    """A small network after 1,500 steps, however many rows there are."""
    members = [Member(np.arange(len(x)), labels, seed=seed)]
    schedule = Schedule((16, 16), batch_size=100, max_epochs=150_000 // len(x), averaging=0.98, slope=RELU)
    return drain(train(Encoded.plain(x[:, None]), members, Quantiles(DECILES), AdamW(0.01), schedule)).weights


@pytest.mark.parametrize("tau", LEVELS)
def test_lemma_2_1_lipschitz_constant_is_reached_and_never_passed(tau):
    q = torch.cat(
        [torch.linspace(-1e4, -31, 200), torch.linspace(-30, 30, 6001), torch.linspace(31, 1e4, 200)]
    ).double()
    steepest = max(float((loss(q, y, tau).diff() / q.diff()).abs().max()) for y in (0, 1))
    assert steepest == pytest.approx(max(tau, 1 - tau), abs=1e-9)
    assert steepest == pytest.approx(lipschitz_constant([tau]), abs=1e-9)


@pytest.mark.parametrize("tau", LEVELS)
@pytest.mark.parametrize("bound", [0.5, 4.0])
def test_lemma_2_2_excess_risk_lies_between_multiples_of_the_squared_error(tau, bound):
    """The upper constant is the paper's τ(1 − τ)/2, and is nearly reached at 0.

    The excess risk is a Kullback-Leibler divergence, so Pinsker's inequality gives the lower: 2·(least slope of P)².
    """
    truth, guess = torch.cartesian_prod(*[torch.linspace(-bound, bound, 161, dtype=torch.float64)] * 2).T
    truth, guess = truth[truth != guess], guess[truth != guess]
    p = chance_of_yes(truth, tau)
    excess = sum(chance * (loss(guess, y, tau) - loss(truth, y, tau)) for y, chance in ((1, p), (0, 1 - p)))
    ratio = excess / (guess - truth) ** 2
    least_slope = tau * (1 - tau) * np.exp(-max(tau, 1 - tau) * bound)
    assert ratio.min() >= 2 * least_slope**2
    assert 0.95 * tau * (1 - tau) / 2 < ratio.max() <= tau * (1 - tau) / 2


def test_theorem_2_3_error_falls_as_rows_grow():
    rng, grid = np.random.default_rng(0), np.linspace(-1, 1, 201)

    def log_odds(x):
        return 1.5 * np.sin(3 * x)

    errors = []
    for rows in (100, 1000, 10_000):
        gaps = []
        for seed in range(3):
            x = rng.uniform(-1, 1, rows)
            weights = fit(x, log_odds(x) + rng.logistic(size=rows) > 0, seed)
            gaps.append(
                member_heads(weights, Encoded.plain(grid[:, None]), slope=RELU)[0]
                - optimal_heads(log_odds(grid), DECILES)
            )
        errors.append(np.mean(np.square(gaps)))
    assert errors[0] > 3 * errors[1] > 9 * errors[2]


def assert_error_is_half_minus_delta(quantiles, labels, tolerance):
    delta = confidence_score(quantiles, levels=DECILES)
    wrong = Prediction.from_heads(quantiles, DECILES).positive != labels
    for low in (0.0, 0.1, 0.2, 0.3, 0.4):
        rows = (low <= delta) & (delta <= low + 0.1)
        assert wrong[rows].mean() == pytest.approx(np.mean(0.5 - delta[rows]), abs=tolerance)


@pytest.mark.parametrize("name", ["d1", "d4", "d6"])
def test_theorem_3_1_holds_for_ideal_heads(name):
    x, _, labels = CURVES[name].sample(300_000, 0)
    heads = optimal_heads(logit(CURVES[name].probability(x).clip(1e-9, 1 - 1e-9)), DECILES)
    assert_error_is_half_minus_delta(heads, labels, tolerance=0.02)


def test_theorem_3_1_holds_for_a_trained_network_on_new_rows():
    (x, _, labels), new = CURVES["d4"].sample(20_000, 0), CURVES["d4"].sample(100_000, 1)
    heads = member_heads(fit(x, labels, 0), Encoded.plain(new.x[:, None]), slope=RELU)[0]
    assert_error_is_half_minus_delta(heads, new.labels, tolerance=0.03)
