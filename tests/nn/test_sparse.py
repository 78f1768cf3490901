"""Sparse rows against the same rows written out in full."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.reference import plain_loss
from bqr_core import BQRClassifier, load_model, save_model
from bqr_core.nn.devices import CPU
from bqr_core.nn.network import member_heads
from bqr_core.nn.objectives import Quantiles
from bqr_core.nn.optimisers import AdamW
from bqr_core.nn.shapley import Game
from bqr_core.nn.sparse import SparseRows
from bqr_core.nn.stack import RIDGE
from bqr_core.nn.trainer import Member, _batches, _most_slots
from bqr_core.records import DECILES, Encoded
from tests.nn.test_stack import ROWS, X, Y, make_stack, two_recorded_steps

RNG = np.random.default_rng(0)
# From no cell in a row to nearly all, each with its own weight.
FULL = (RNG.normal(size=(48, 20)) * (RNG.random((48, 20)) < np.linspace(0, 1, 48)[:, None] ** 3)).astype(np.float32)
ENCODED = Encoded(**vars(Encoded.plain(X)) | {"sparse": csr_array(FULL)})


def sparse_stack(n_slots=None):
    stack = make_stack(Quantiles(DECILES), encoded=ENCODED)
    stack._n_slots = n_slots
    stack.weights["embedding"].normal_(generator=torch.Generator().manual_seed(0))
    return stack


def plain_heads(own, x, full):
    sums = own["weight_0"] @ x.T + own["projection"] @ (full @ own["embedding"]).T + own["bias_0"]
    return (own["weight_2"] @ (own["weight_1"] @ sums.abs() + own["bias_1"]).abs() + own["bias_2"]).T


@pytest.mark.parametrize("n_slots", [None, 1001])
def test_heads_and_gradients_equal_autograd_on_full_rows(n_slots):
    stack = sparse_stack(n_slots)
    stack.forward()
    stack.backward()
    predicted = member_heads({name: values.numpy() for name, values in stack.weights.items()}, ENCODED)
    for member, rows in enumerate(ROWS):
        own = {name: values[member].clone().requires_grad_() for name, values in stack.weights.items()}
        heads = plain_heads(own, torch.tensor(X), torch.tensor(FULL))
        np.testing.assert_allclose(predicted[member], heads.detach(), atol=1e-4)
        ridge = RIDGE / len(X) * own["embedding"].square().sum() / 2
        (plain_loss(heads[rows], torch.tensor(Y)[rows], DECILES) + ridge).backward()
        for name, values in own.items():
            torch.testing.assert_close(stack.gradients[name][member], values.grad, rtol=1e-3, atol=1e-5)


def test_with_fixed_slots_a_step_keeps_its_shapes():
    first, second = (
        [(name, [shape for _, shape in given + returned]) for name, given, returned in calls]
        for calls in two_recorded_steps(sparse_stack(1001), AdamW(0.01))
    )
    assert first == second


def test_no_batch_outgrows_its_slots_even_if_long_rows_weigh_most():
    weights = np.linspace(0.1, 1, 48) ** 8
    members = [Member(np.arange(48), Y, row_weights=weights / weights.mean()), Member(np.arange(20, 48), Y)]
    rows, batches = SparseRows(ENCODED.sparse, CPU, torch.float32), _batches(members, 8, 6, CPU)
    assert max(len(rows.pick(next(batches)).cells) for _ in range(600)) <= _most_slots(ENCODED, members, 8)


def test_shapley_values_of_sparse_columns_are_those_of_the_same_network_written_densely():
    def values(weights, encoded):
        game = Game(weights, np.r_[np.arange(5) % 2, 2 + np.arange(20) % 3], 5, lambda heads: heads.mean(1))
        return list(game.exact(game.parts(encoded[30:]), game.parts(encoded[:30])))[-1]

    factored = {name: each.numpy() for name, each in sparse_stack().weights.items()}
    dense = dict(factored)
    dense["weight_0"] = np.concatenate([dense["weight_0"], dense.pop("projection") @ dense.pop("embedding").mT], 2)
    expected = values(dense, Encoded.plain(np.hstack([X, FULL])))
    torch.testing.assert_close(values(factored, ENCODED), expected, rtol=1e-3, atol=1e-4)


def test_hundreds_of_levels_are_learnt_as_by_logistic_regression_and_saved(tmp_path):
    rng = np.random.default_rng(0)
    shops = rng.integers(300, size=4000)
    labels = 1.5 * rng.normal(size=300)[shops] + rng.logistic(size=4000) > 0
    frame, one_hot = pd.DataFrame({"shop": [f"s{shop}" for shop in shops]}), np.eye(300)[shops]
    model = BQRClassifier(random_state=0).fit(frame[:3000], labels[:3000])
    ours = model.predict_proba(frame[3000:])[:, 1]
    theirs = LogisticRegression().fit(one_hot[:3000], labels[:3000]).decision_function(one_hot[3000:])
    assert roc_auc_score(labels[3000:], ours) > roc_auc_score(labels[3000:], theirs) - 0.02
    save_model(model, tmp_path / "shops.bqr")
    np.testing.assert_array_equal(load_model(tmp_path / "shops.bqr").predict_proba(frame[3000:])[:, 1], ours)
