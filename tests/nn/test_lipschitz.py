import gc
import io

import numpy as np
import pytest
import torch
from torch import nn

from bqr_core.errors import InputError
from bqr_core.nn.lipschitz import MAX_RATE, LipschitzLR, lipschitz_rate
from bqr_core.records import DECILES


def scheduled(lr=0.1, levels=DECILES, **options):
    layer = nn.Linear(4, 9)
    optimizer = torch.optim.SGD([{"params": layer.weight}, {"params": layer.bias}], lr=lr)
    return layer, optimizer, LipschitzLR(optimizer, layer, levels=levels, **options)


def rates_after(batches, layer, optimizer, scheduler):
    for batch in batches:
        layer(batch)
    optimizer.step()
    scheduler.step()
    return [group["lr"] for group in optimizer.param_groups]


def test_rate_is_batch_size_over_norm_and_constant():
    rates = lipschitz_rate(torch.tensor([100.0, 400.0]), 64, DECILES)
    np.testing.assert_allclose(rates, [64 / 90, 64 / 360], rtol=1e-6)
    assert float(lipschitz_rate(torch.tensor(100.0), 64, (0.05, 0.5))) == pytest.approx(64 / 95)


def test_dead_or_broken_activations_give_a_finite_rate():
    norms = torch.tensor([0.0, 1e-3, torch.inf, torch.nan])
    assert lipschitz_rate(norms, 64, DECILES).tolist() == [MAX_RATE, MAX_RATE, 0, 0]


def test_scheduler_follows_the_largest_batch_of_each_epoch_alone():
    parts = scheduled(levels=torch.tensor([0.25, 0.5]))
    first = [torch.full((16, 4), 2.0), torch.full((16, 4), 5.0), torch.ones(3, 4)]
    assert rates_after(first, *parts) == pytest.approx([16 / (40 * 0.75)] * 2)
    assert rates_after([torch.full((4, 4), 2.0)], *parts) == pytest.approx([4 / (8 * 0.75)] * 2)
    assert parts[2].get_last_lr() == pytest.approx([4 / (8 * 0.75)] * 2)


def test_validation_passes_leave_the_rate_alone():
    layer, optimizer, scheduler = scheduled(lr=0.3)
    layer.eval()
    assert rates_after([torch.full((16, 4), 99.0)], layer, optimizer, scheduler) == [0.3, 0.3]


def test_cap_holds_from_the_first_epoch():
    parts = scheduled(lr=5.0, max_lr=0.7)
    assert parts[2].get_last_lr() == [0.7, 0.7]
    assert rates_after([torch.zeros(8, 4)], *parts) == [0.7, 0.7]


def test_checkpoint_loads_without_pickled_objects_and_keeps_watching():
    file = io.BytesIO()
    torch.save(scheduled(levels=(0.5,), max_lr=9.0)[2].state_dict(), file)
    file.seek(0)
    parts = scheduled()
    parts[2].load_state_dict(torch.load(file, weights_only=True))
    assert rates_after([torch.ones(16, 4)], *parts) == pytest.approx([16 / (8 * 0.5)] * 2)


def test_dropped_scheduler_takes_its_hook_with_it():
    layer = scheduled()[0]
    gc.collect()
    assert not layer._forward_pre_hooks


@pytest.mark.parametrize("options", [{"max_lr": 0}, {"max_lr": float("nan")}, {"max_lr": "1"}, {"levels": (0.5, 1)}])
def test_bad_settings_are_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        scheduled(**options)
