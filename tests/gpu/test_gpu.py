"""A GPU against the CPU. These need only torch, pandas, scikit-learn and pytest."""

import numpy as np
import pytest
import torch

from bqr_core.nn import graphs, inputs
from bqr_core.nn.devices import CPU, available_devices
from bqr_core.nn.network import member_heads
from bqr_core.nn.objectives import CrossEntropy, Intervals, Quantiles
from bqr_core.nn.optimisers import AdamW, Sgd
from bqr_core.nn.shapley import Game
from bqr_core.nn.trainer import Member, Schedule, train
from bqr_core.records import DECILES, Encoded

GPU = torch.device(available_devices()[0])
pytestmark = [pytest.mark.gpu, pytest.mark.skipif(GPU == CPU, reason="PyTorch finds no GPU (CUDA or MPS) here")]
needs_cuda = pytest.mark.skipif(GPU.type != "cuda", reason="PyTorch finds no CUDA device here")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(512, 4)).astype(np.float32)
Y = X[:, 0] * X[:, 1] + RNG.normal(size=512) / 2 > 0
HOT = RNG.integers(3, size=(512, 1)).astype(np.int32)
ENCODED = Encoded(X, HOT, np.array([0, 0]), np.array([-1.0, 0]), np.array([0.0, 1]), 3)
OWNERS = np.array([0, 1, 2, 3, 0, 0, 4, 4, 4])


def trained(device, objective=None, optimiser=None):
    members = [Member(np.arange(384), Y, np.arange(384, 512), alpha=alpha, seed=alpha) for alpha in (1, 2, 4)]
    schedule = Schedule((32, 32), 64, max_epochs=3, averaging=0.5, watch=True)
    steps = train(ENCODED, members, objective or Quantiles(DECILES), optimiser or AdamW(0.003, 0.1), schedule, device)
    return [snapshot for snapshot in steps if snapshot][-1].weights


def assert_same_heads(first, second):
    np.testing.assert_allclose(member_heads(first, ENCODED), member_heads(second, ENCODED), atol=5e-3)


@pytest.mark.parametrize("objective", [Quantiles(DECILES), CrossEntropy(), Intervals(DECILES, (0.0,), 0.25)])
@pytest.mark.parametrize("optimiser", [AdamW(0.003, 0.1), Sgd([0.1, "lalr", 0.5])])
@pytest.mark.parametrize("expand_once", [0, inputs.EXPAND_ONCE])
def test_training_agrees_with_the_cpu(objective, optimiser, expand_once, monkeypatch, caplog):
    monkeypatch.setattr(inputs, "EXPAND_ONCE", expand_once)
    assert_same_heads(trained(GPU, objective, optimiser), trained(CPU, objective, optimiser))
    assert "capture failed" not in caplog.text


@needs_cuda
def test_a_failed_capture_falls_back_to_eager_steps(monkeypatch, caplog):
    def warm_up_then_fail(step):
        step()
        raise RuntimeError("no graphs today")

    monkeypatch.setattr(graphs, "_capture", warm_up_then_fail)
    assert_same_heads(trained(GPU), trained(CPU))
    assert "capture failed" in caplog.text


def test_predictions_agree_with_the_cpu():
    weights = trained(CPU)
    np.testing.assert_allclose(member_heads(weights, ENCODED, GPU), member_heads(weights, ENCODED), atol=1e-4)


def test_shapley_values_agree_with_the_cpu():
    def values(device):
        game = Game(weights, OWNERS, 5, lambda heads: heads.mean(1), device)
        rows, background = game.parts(ENCODED[:8]), game.parts(ENCODED[8:24])
        plays = game.exact(rows, background), game.sampled(rows, background, orders)
        return [list(play)[-1].cpu().numpy() for play in plays]

    weights, orders = trained(CPU), RNG.permuted(np.tile(np.arange(5), (16, 1)), axis=1)
    np.testing.assert_allclose(values(GPU), values(CPU), atol=1e-4)


def test_the_estimator_uses_the_gpu_and_scores_as_on_the_cpu():
    pytest.importorskip("pyarrow", reason="the estimator reads columns with pyarrow")
    from bqr_core import BQRClassifier

    with np.testing.assert_no_warnings():  # a fallback to the CPU warns
        on_gpu = BQRClassifier(random_state=0).fit(X[:384], Y[:384]).predict_proba(X[384:])
    on_cpu = BQRClassifier(random_state=0, device="cpu").fit(X[:384], Y[:384]).predict_proba(X[384:])
    assert np.abs(on_gpu - on_cpu).mean() < 0.03
