from dataclasses import replace

import numpy as np
import pytest

from bqr_core.nn import inputs
from bqr_core.nn.network import member_heads
from bqr_core.nn.objectives import Quantiles
from bqr_core.nn.optimisers import AdamW, Sgd
from bqr_core.nn.trainer import Member, Schedule, as_work, train
from bqr_core.records import DECILES, Encoded
from bqr_core.work import drain

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 6))
Y = X[:, 0] + RNG.normal(size=200) > 0
MEMBER = Member(np.arange(100), Y, np.arange(100, 200))
SCHEDULE = Schedule((16,), batch_size=25, max_epochs=5)


def run(members, optimiser=None, encoded=None, **changes):
    steps = train(
        encoded or Encoded.plain(X), members, Quantiles(DECILES), optimiser or AdamW(0.02), replace(SCHEDULE, **changes)
    )
    reports = []
    return drain(as_work(steps), reports.append), [report.partial for report in reports if report.partial]


def test_a_member_learns_the_same_whoever_shares_its_stack():
    alone, _ = run([MEMBER], Sgd([0.1]))
    other = Member(np.arange(100, 200), ~Y, alpha=3, seed=5)
    together, _ = run([other, MEMBER, MEMBER], Sgd(["lalr", 0.1, 1e30]))
    assert not np.isfinite(together.weights["weight_0"][2]).all()
    for name, values in alone.weights.items():
        np.testing.assert_allclose(together.weights[name][1], values[0], atol=1e-6)


def test_early_stopping_keeps_each_teams_best_snapshot():
    members = [MEMBER, replace(MEMBER, targets=RNG.permutation(Y), team=1)]
    trained, snapshots = run(members, max_epochs=300, patience=4)
    assert trained.steps < 300 * 4
    assert trained.kept_steps[0] != trained.kept_steps[1]
    for member in range(2):
        best = min(snapshots, key=lambda snapshot: snapshot.validation_loss[member])
        assert trained.kept_steps[member] == best.step
        np.testing.assert_array_equal(trained.weights["weight_0"][member], best.weights["weight_0"][member])
    assert [each.done for each in snapshots] == sorted(each.done for each in snapshots)
    assert snapshots[-1].done == 1


def test_watching_samples_early_steps_and_changes_nothing():
    plain, _ = run([MEMBER], patience=3)
    watched, snapshots = run([MEMBER], patience=3, watch=True)
    assert [each.step for each in snapshots[:6]] == [0, 1, 2, 3, 4, 5]
    assert snapshots[-1].training_loss < snapshots[0].training_loss
    np.testing.assert_array_equal(watched.weights["weight_0"], plain.weights["weight_0"])


def test_a_warm_start_begins_at_the_given_weights():
    first, _ = run([MEMBER])
    _, snapshots = run([replace(MEMBER, start=first.weights, seed=9)], watch=True)
    np.testing.assert_array_equal(snapshots[0].weights["weight_1"], first.weights["weight_1"])


def test_expanding_a_batch_at_a_time_trains_the_same_model(monkeypatch):
    hot = RNG.integers(4, size=(200, 1)).astype(np.int32)
    encoded = Encoded(X.astype(np.float32), hot, np.array([0, 0]), np.array([-1.0, 0]), np.array([0.0, 2]), 3)
    once, _ = run([MEMBER], encoded=encoded)
    monkeypatch.setattr(inputs, "EXPAND_ONCE", 0)
    batched, _ = run([MEMBER], encoded=encoded)
    assert member_heads(batched.weights, encoded) == pytest.approx(member_heads(once.weights, encoded), abs=1e-5)
