from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch

from bqr_core.models.attribution import attribute
from bqr_core.models.classifier import BQRClassifier, model_of
from bqr_core.nn.shapley import MIXES_AT_ONCE, Game
from bqr_core.scoring.answers import answer_rows
from bqr_core.scoring.reasons import reasons
from bqr_core.stats.smoothing import mean_weights
from bqr_core.work import drain
from tests.parcels import parcel, parcel_model, parcel_run


def test_reasons_are_the_largest_effects_with_their_direction():
    effects = np.array([[0.5, -2.0, 0.0, 0.0, 0.0]])
    assert reasons(parcel_model(), parcel(load=88.5, crate="foam", chill=np.nan), effects).tolist() == [
        [
            'crate is "foam", which points to "no"',
            'load is 88.5 (high), which points to "yes"',
            "chill is missing, which makes no difference",
        ]
    ]


def test_reasons_find_the_rule_that_made_the_labels():
    heavy, light = (
        answer_rows(parcel_model(), row).reasons[0] for row in (parcel(load=85, crate="wood"), parcel(load=12))
    )
    assert set(heavy[:2]) == {'load is 85 (high), which points to "yes"', 'crate is "wood", which points to "yes"'}
    assert light[0] == 'load is 12 (low), which points to "no"'


def test_the_first_reason_is_nearly_always_that_of_exact_shap_values():
    model, rows = parcel_model(), parcel_run().dataset.features.iloc[:100]
    exact = drain(attribute(model.scorer, rows, method="exact"))
    leading = np.array(exact.columns)[np.abs(exact.values).argmax(axis=1)]
    named = [reason.split()[0] for reason in answer_rows(model, rows).reasons[:, 0]]
    assert np.mean(leading == named) >= 0.85


@cache
def wide_network(columns):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(60, columns))).add_prefix("x")
    fitted = BQRClassifier(hidden_layer_sizes=(4, 3), n_members=2, max_epochs=1, random_state=0).fit(
        rows, rows["x0"] > 0
    )
    return model_of(fitted).scorer, rows


def test_the_calls_to_the_network_grow_no_faster_than_the_columns():
    calls = []
    for columns in (300, 900):
        drain(attribute(*wide_network(columns), method="quick"), (steps := []).append)
        calls.append(len(steps))
    assert calls[1] <= 3.3 * calls[0]


def test_the_single_walk_gives_the_values_of_the_general_one_whatever_the_batch():
    network, rows = wide_network(7)
    rows = pd.concat([rows * scale for scale in np.linspace(0.5, 2, 20)])
    encoder, weights = network.encoder, torch.tensor(mean_weights(network.levels), dtype=torch.float32)
    game = Game(network.weights, encoder.owners, len(encoder.codes), lambda heads: heads.sort(dim=1).values @ weights)
    average = game.parts(encoder.encode(encoder.made_up_rows)).mean(1, keepdim=True)
    order = np.random.default_rng(0).permutation(len(encoder.codes))
    *_, expected = game.sampled(game.parts(encoder.encode(rows)), average, order[None])
    quick = drain(attribute(network, rows, method="quick"))
    np.testing.assert_allclose(quick.values, expected, atol=1e-4)
    np.testing.assert_allclose(network.effects(rows[-1:]), expected[-1:], atol=1e-4)
    assert quick.base == pytest.approx(game.base(average), abs=1e-4)
    assert np.abs(quick.values).max() > 1e-2


def test_walking_many_columns_at_once_gives_the_values_of_one_at_a_time(monkeypatch):
    network, rows = wide_network(300)
    together = drain(attribute(network, rows[:1], background=rows[1:2])).values
    monkeypatch.setitem(MIXES_AT_ONCE, "cpu", 1)
    np.testing.assert_allclose(together, drain(attribute(network, rows[:1], background=rows[1:2])).values, atol=1e-5)
    assert np.abs(together).max() > 1e-3
