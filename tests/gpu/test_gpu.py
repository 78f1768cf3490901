"""A GPU against the CPU: the real one if there is one, and two pretended ones.

These need only torch, pandas, scikit-learn and pytest.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array

from bqr_core import BQRClassifier
from bqr_core.data.samples import load_sample
from bqr_core.nn import graphs, inputs
from bqr_core.nn.devices import CPU, choose_device
from bqr_core.nn.network import member_heads
from bqr_core.nn.objectives import CrossEntropy, Intervals, Quantiles
from bqr_core.nn.optimisers import AdamW, Sgd
from bqr_core.nn.scales import Scaling
from bqr_core.nn.shapley import Game
from bqr_core.nn.trainer import Member, Schedule, train
from bqr_core.records import DECILES, Encoded, Recipe
from bqr_core.studies import training
from bqr_core.studies.bands.cut_points import fit_cut_points
from bqr_core.studies.bands.truth import numeric_target
from bqr_core.studies.confidence.trust import compare_rivals
from bqr_core.studies.explain import explain_run
from bqr_core.studies.learning_rates import race
from bqr_core.studies.suspects import find_suspects
from bqr_core.work import drain
from tests.gpu.pretended import PretendedGpu, pretend

REAL = next((name for name in ("cuda", "mps") if choose_device(name).name == name), None)
needs_cuda = pytest.mark.skipif(REAL != "cuda", reason="PyTorch finds no CUDA device here")
needs_gpu = pytest.mark.skipif(not REAL, reason="PyTorch finds no GPU (CUDA or MPS) here")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(512, 4)).astype(np.float32)
Y = X[:, 0] * X[:, 1] + RNG.normal(size=512) / 2 > 0
HOT = RNG.integers(3, size=(512, 1)).astype(np.int32)
WORDS = csr_array((RNG.random((512, 30)) * (RNG.random((512, 30)) < RNG.random((512, 1)) ** 4)).astype(np.float32))
ENCODED = Encoded(X, HOT, np.array([0, 0]), np.array([-1.0, 0]), np.array([0.0, 1]), 3, WORDS)
OWNERS = np.array([0, 1, 2, 3, 0, 0, 4, 4, 4, *[5] * 30])


@pytest.fixture(params=[pytest.param("real", marks=[pytest.mark.gpu, needs_gpu]), "pretended cuda", "pretended mps"])
def gpu(request, monkeypatch):
    if request.param == "real":
        yield torch.device(REAL)
        return
    pretend(monkeypatch, cuda=1, macos=15)
    with PretendedGpu(request.param.split()[1]) as pretended:
        yield pretended.device
    assert pretended.operations


def steps_of(device, objective=None, optimiser=None, seed=0, epochs=3):
    scaling = None if isinstance(optimiser, Sgd) else Scaling(4.0, 0.002, 1.5)
    members = [Member(np.arange(384), Y, np.arange(384, 512), alpha=alpha, seed=alpha + seed) for alpha in (1, 2, 4)]
    members[0] = replace(members[0], row_weights=np.linspace(0.1, 1.9, 512))
    schedule = Schedule((32, 32), 64, max_epochs=epochs, averaging=0.5, scaling=scaling, watch=True)
    return train(ENCODED, members, objective or Quantiles(DECILES), optimiser or AdamW(0.003, 0.1), schedule, device)


def trained(*args, **kwargs):
    return [snapshot for snapshot in steps_of(*args, **kwargs) if snapshot][-1].weights


def assert_same_heads(first, second):
    np.testing.assert_allclose(member_heads(first, ENCODED), member_heads(second, ENCODED), atol=5e-3)


@pytest.mark.parametrize("objective", [Quantiles(DECILES), CrossEntropy(), Intervals(DECILES, (0.0,), 0.25)])
@pytest.mark.parametrize("optimiser", [AdamW(0.003, 0.1), Sgd([0.1, "lalr", 0.5])])
@pytest.mark.parametrize("expand_once", [0, inputs.EXPAND_ONCE])
def test_training_agrees_with_the_cpu(gpu, objective, optimiser, expand_once, monkeypatch, caplog):
    monkeypatch.setattr(inputs, "EXPAND_ONCE", expand_once)
    assert_same_heads(trained(gpu, objective, optimiser), trained(CPU, objective, optimiser))
    assert "capture failed" not in caplog.text


def test_predictions_agree_with_the_cpu(gpu):
    weights = trained(CPU)
    np.testing.assert_allclose(member_heads(weights, ENCODED, gpu), member_heads(weights, ENCODED), atol=1e-4)


def test_shapley_values_agree_with_the_cpu(gpu):
    def values(device):
        game = Game(weights, OWNERS, 6, lambda heads: heads.mean(1), device)
        rows, background = game.parts(ENCODED[:8]), game.parts(ENCODED[8:24])
        plays = game.exact(rows, background), game.sampled(rows, background, orders)
        return [list(play)[-1].cpu().numpy() for play in plays]

    weights, orders = trained(CPU), RNG.permuted(np.tile(np.arange(6), (16, 1)), axis=1)
    np.testing.assert_allclose(values(gpu), values(CPU), atol=1e-4)


@pytest.mark.filterwarnings("error:Running on the CPU")
def test_the_estimator_uses_the_gpu_and_scores_as_on_the_cpu(gpu):
    on_gpu = BQRClassifier(random_state=0, device=gpu.type).fit(X[:384], Y[:384]).predict_proba(X[384:])
    on_cpu = BQRClassifier(random_state=0, device="cpu").fit(X[:384], Y[:384]).predict_proba(X[384:])
    assert np.abs(on_gpu - on_cpu).mean() < 0.03


STUDIES = {
    "training": (lambda run: training.train(run.dataset, run.recipe), lambda new: new.held_out.scores.probability),
    "cut-points": (lambda run: fit_cut_points(run, numeric_target(run.dataset), 3), lambda fit: fit.held_out.quantiles),
    "rivals": (lambda run: compare_rivals(run), lambda rivals: rivals.rankings[2].augrc),
    "race": (lambda run: race(run, max_epochs=2), lambda result: result.rates),
    "suspects": (lambda run: find_suspects(run.dataset, run.recipe), lambda found: found.log_odds),
    "explanation": (lambda run: explain_run(run), lambda found: found.importance),
    "tilted explanation": (
        lambda run: explain_run(replace(run, scorer=replace(run.scorer, tilt=2.0))),
        lambda found: found.importance,
    ),
}


@cache
def small_run():
    return drain(training.train(load_sample("diabetes"), Recipe(hidden_layer_sizes=(8,), max_epochs=2, device="cpu")))


@pytest.mark.parametrize("study", STUDIES)
def test_each_study_agrees_with_the_cpu(gpu, study, caplog):
    work, figures = STUDIES[study]
    on_gpu = replace(small_run(), recipe=replace(small_run().recipe, device=gpu.type))
    np.testing.assert_allclose(figures(drain(work(on_gpu))), figures(drain(work(small_run()))), atol=0.01)
    assert not caplog.records  # of a fallback


@pytest.mark.parametrize(
    "slip", [lambda there: there + torch.ones(3), lambda there: there.numpy(), lambda there: there.double()]
)
def test_the_pretended_gpu_catches_slips(slip):
    with PretendedGpu("mps") as pretended, pytest.raises((RuntimeError, TypeError)):
        slip(torch.ones(3, device=pretended.device) * 2)


@pytest.mark.gpu
@needs_cuda
class TestGraphs:
    def test_a_step_that_cannot_be_captured_runs_eagerly_from_the_same_state(self, caplog):
        count = torch.zeros(3, device="cuda")
        with graphs.replayable(lambda: count.add_(1).sum().item(), [count]) as step:
            step()
        assert count.tolist() == [1, 1, 1]
        assert "capture failed" in caplog.text
        assert_same_heads(trained(count.device), trained(CPU))

    def test_more_fits_than_streams_take_turns_and_end_at_different_times(self, caplog):
        cuda, seeds = torch.device("cuda"), range(graphs.STREAMS + 8)
        going, last, most_held = {seed: steps_of(cuda, seed=seed, epochs=1 + seed % 4) for seed in seeds}, {}, 0
        while going:
            for seed, steps in list(going.items()):
                try:
                    last[seed] = next(steps) or last[seed]
                except StopIteration:
                    del going[seed]
                    torch.cuda.empty_cache()  # so that a workspace that was freed under a graph is really gone
                most_held = max(most_held, len(graphs._held_streams))
        assert (most_held, len(graphs._held_streams), caplog.text) == (graphs.STREAMS, 0, "")
        for seed in seeds:
            assert_same_heads(last[seed].weights, trained(CPU, seed=seed, epochs=1 + seed % 4))

    def test_a_stopped_fit_gives_back_its_stream(self):
        steps = steps_of(torch.device("cuda"))
        list(islice(steps, 3))
        assert len(graphs._held_streams) == 1
        steps.close()
        assert not graphs._held_streams

    def test_fits_on_several_threads_are_those_of_one(self, caplog):
        def fit(seed):
            return trained(torch.device("cuda"), seed=seed)

        with ThreadPoolExecutor(4) as threads:
            together = list(threads.map(fit, range(16)))
        for seed, weights in enumerate(together):
            assert_same_heads(weights, fit(seed))
        assert not caplog.text
