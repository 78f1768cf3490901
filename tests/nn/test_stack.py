"""The hand-written step against plain autograd, and the rules that let a GPU replay it."""

import math

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from benchmarks.reference import plain_loss, plain_network
from bqr_core import alpha_loss
from bqr_core.nn import inputs
from bqr_core.nn.network import forward
from bqr_core.nn.objectives import CrossEntropy, Intervals, Quantiles
from bqr_core.nn.optimisers import AdamW, Sgd
from bqr_core.nn.scales import Scaling
from bqr_core.nn.trainer import Member, Schedule, build_stack, build_step
from bqr_core.records import DECILES, Encoded

RNG = np.random.default_rng(0)
X = RNG.normal(size=(48, 5)).astype(np.float32) * 4
Y = RNG.integers(2, size=48)
ROWS = torch.arange(48).view(3, 16)


def make_stack(objective, alphas=(1, 1, 1), slope=-1.0, targets=Y, encoded=None, scaling=None):
    members = [Member(np.arange(48), targets, alpha=alpha, seed=seed) for seed, alpha in enumerate(alphas)]
    schedule = Schedule((8, 6), 16, 1, slope=slope, scaling=scaling)
    stack = build_stack(encoded or Encoded.plain(X), members, objective, schedule, ROWS.clone())
    stack.flat.mul_(2)  # so that heads cross, and lie on both sides of zero
    return stack


def networks_of(stack):
    weights = {name: values.numpy().copy() for name, values in stack.weights.items()}
    return [plain_network(weights, member, stack.slope) for member in range(3)]


def assert_same(stacked, member, plain, **tolerance):
    for ours, theirs in zip(stacked.values(), plain, strict=True):
        torch.testing.assert_close(ours[member].reshape(theirs.shape), theirs, **tolerance)


def assert_gradients(stack, loss_of):
    stack.forward()
    stack.backward()
    values = stack.objective.losses(stack.heads, stack.targets.gather(1, ROWS)[:, None], stack.exponents).mean(1)
    for member, network in enumerate(networks_of(stack)):
        loss = loss_of(network(torch.tensor(X)[ROWS[member]]), member)
        loss.backward()
        torch.testing.assert_close(values[member], loss.detach().float(), rtol=1e-4, atol=1e-6)
        assert_same(stack.gradients, member, [each.grad for each in network.parameters()], rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("alphas", [(1, 1, 1), (0.8, 4, math.inf)])
@pytest.mark.parametrize(("levels", "slope", "crossing"), [(DECILES, -1, 1), ((0.2, 0.7), 0.1, 3), ((0.5,), 0, 1)])
def test_quantile_gradients_equal_autograd(alphas, levels, slope, crossing):
    stack = make_stack(Quantiles(levels, crossing), alphas, slope)
    assert_gradients(stack, lambda heads, m: plain_loss(heads, torch.tensor(Y)[ROWS[m]], levels, alphas[m], crossing))


def test_gradients_of_learnt_scales_equal_autograd():
    stack = make_stack(Quantiles(DECILES), scaling=Scaling(4.0, 0.02))
    stack.weights["log_scales"].copy_(torch.linspace(-0.3, 0.2, 15).view(3, 1, 5))
    stack.forward()
    stack.backward()
    for member, rows in enumerate(ROWS):
        own = {name: values[member].clone().requires_grad_() for name, values in stack.weights.items()}
        scales = (4 * own["log_scales"]).exp()
        sums = own["weight_0"] @ (torch.tensor(X)[rows] * scales).T + own["bias_0"]
        heads = own["weight_2"] @ (own["weight_1"] @ sums.abs() + own["bias_1"]).abs() + own["bias_2"]
        (plain_loss(heads.T, torch.tensor(Y)[rows], DECILES) + 0.02 * scales.sum()).backward()
        for name, values in own.items():
            torch.testing.assert_close(stack.gradients[name][member], values.grad, rtol=1e-3, atol=1e-4)
    torch.testing.assert_close(forward(stack.network(stack.flat), stack.inputs, ROWS), stack.heads)


def test_cross_entropy_gradients_equal_autograd():
    alphas = (1, 2, 0.8)
    stack = make_stack(CrossEntropy(), alphas)
    assert_gradients(stack, lambda heads, m: alpha_loss(heads[:, 0], torch.tensor(Y)[ROWS[m]], alpha=alphas[m]))


def test_interval_gradients_equal_autograd_of_a_difference_of_tails():
    cuts, targets, tau = (-1.0, 0.0, 0.5), np.arange(48) % 4, torch.tensor(DECILES, dtype=torch.float64)
    edges = torch.tensor([-400, *cuts, 400], dtype=torch.float64)

    def above(u):
        return torch.where(u > 0, 1 - tau * ((tau - 1) * u.relu()).exp(), (1 - tau) * (-tau * (-u).relu()).exp())

    def loss_of(heads, member):
        own = torch.tensor(targets)[ROWS[member], None]
        return -(above((heads - edges[own]) / 2) - above((heads - edges[own + 1]) / 2)).log().mean()

    assert_gradients(make_stack(Intervals(DECILES, cuts, 2.0, crossing_weight=0), targets=targets), loss_of)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (AdamW(0.01, 0.1, 0.99), lambda p, m: torch.optim.AdamW(p, 0.01, betas=(0.9, 0.99), weight_decay=0.1)),
        (Sgd([0.01, 0.02, 0.03]), lambda p, m: torch.optim.SGD(p, 0.01 * (m + 1))),
    ],
)
def test_each_member_steps_as_it_would_alone_under_torch_optim(ours, theirs):
    stack = make_stack(Quantiles(DECILES))
    networks = networks_of(stack)
    step, _ = build_step(stack, ours.bind(stack), averaging=0)
    for _ in range(5):
        step()
    for member, network in enumerate(networks):
        optimiser = theirs(network.parameters(), member)
        for _ in range(5):
            optimiser.zero_grad()
            plain_loss(network(torch.tensor(X)[ROWS[member]]), torch.tensor(Y)[ROWS[member]], DECILES).backward()
            optimiser.step()
        assert_same(stack.weights, member, [each.detach() for each in network.parameters()], rtol=1e-3, atol=1e-4)


class Recorder(TorchDispatchMode):
    """Every operation, with the address and shape of each tensor that it reads and returns."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        given, returned = (
            [(leaf.data_ptr(), leaf.shape) for leaf in tree_leaves(part) if isinstance(leaf, torch.Tensor)]
            for part in ((args, kwargs), result)
        )
        self.calls.append((str(operation), given, returned))
        return result


def two_recorded_steps(stack, optimiser):
    step, _ = build_step(stack, optimiser.bind(stack), averaging=0.9)
    records = []
    for rows in (ROWS, ROWS.flip(0)):
        stack.rows.copy_(rows)
        with Recorder() as recorder:
            step()
        records.append(recorder.calls)
    names = {name.split(".")[1] for name, _, _ in records[0]}
    assert "baddbmm" in names
    assert not names & {"_local_scalar_dense", "item", "nonzero", "is_nonzero", "lift_fresh", "normal_", "uniform_"}
    return records


@pytest.mark.parametrize("objective", [Quantiles(DECILES), CrossEntropy()])
@pytest.mark.parametrize("optimiser", [AdamW(0.01), Sgd([0.1, "lalr", 1.0])])
def test_a_step_keeps_its_addresses_allocates_nothing_and_reads_no_scalar(objective, optimiser):
    first, second = two_recorded_steps(make_stack(objective, alphas=(1, 2, 3), scaling=Scaling(4.0, 0.02)), optimiser)
    assert first == second
    assert [name for name, given, returned in first if not set(returned) <= set(given)] == []


def test_a_step_that_expands_its_batch_keeps_its_shapes(monkeypatch):
    monkeypatch.setattr(inputs, "EXPAND_ONCE", 0)
    encoded = Encoded(X, Y[:, None].astype(np.int32), np.array([0, 0]), np.array([-1.0, 0]), np.array([0.0, 1]), 2)
    stack = make_stack(Intervals(DECILES, (0.0,), 0.25), encoded=encoded)
    first, second = (
        [(name, [shape for _, shape in given + returned]) for name, given, returned in calls]
        for calls in two_recorded_steps(stack, AdamW(0.01))
    )
    assert first == second
