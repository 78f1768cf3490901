import math

import numpy as np
import pytest
import torch
from scipy.stats import laplace_asymmetric

from bqr_core import InputError, alpha_loss, bqr_loss, crossing_penalty
from bqr_core.records import DECILES

TAU = np.array(DECILES)


def losses_and_slopes(q, y, **options):
    heads = torch.full((1, 9), float(q), dtype=options.pop("dtype", torch.float64), requires_grad=True)
    losses = bqr_loss(heads, torch.tensor([y]), levels=DECILES, reduction="none", **options)
    losses.sum().backward()
    return losses.detach().numpy()[0], heads.grad.numpy()[0]


@pytest.mark.parametrize("q", [-7, -0.3, 0, 0.3, 7])
@pytest.mark.parametrize("y", [0, 1])
def test_it_is_the_likelihood_of_an_asymmetric_laplace_latent(q, y):
    latent = laplace_asymmetric(np.sqrt(TAU / (1 - TAU)), loc=q, scale=1 / np.sqrt(TAU * (1 - TAU)))
    probability = latent.sf(0) if y else latent.cdf(0)
    losses, slopes = losses_and_slopes(q, y)
    np.testing.assert_allclose(losses, -np.log(probability))
    np.testing.assert_allclose(slopes, (-1 if y else 1) * latent.pdf(0) / probability)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_far_tails_keep_their_slope(dtype):
    np.testing.assert_allclose(
        losses_and_slopes(1e4, 0, dtype=dtype), [1e4 * (1 - TAU) - np.log(TAU), 1 - TAU], rtol=1e-5
    )
    np.testing.assert_allclose(losses_and_slopes(-1e4, 1, dtype=dtype), [1e4 * TAU - np.log(1 - TAU), -TAU], rtol=1e-5)
    np.testing.assert_array_equal(losses_and_slopes(1e4, 1, dtype=dtype), 0)


@pytest.mark.parametrize("alpha", [0.5, 2, 8, math.inf])
def test_alpha_takes_the_place_of_the_log(alpha):
    r, power = np.exp(-losses_and_slopes(0.7, 0)[0]), 1 - 1 / alpha
    np.testing.assert_allclose(losses_and_slopes(0.7, 0, alpha=alpha)[0], (1 - r**power) / power)
    r = 1 / (1 + math.exp(0.7))
    assert alpha_loss(torch.tensor([0.7]), torch.tensor([0]), alpha=alpha) == pytest.approx((1 - r**power) / power)


@pytest.mark.parametrize("alpha", [1, 1 + 1e-9])
def test_alpha_one_is_cross_entropy(alpha):
    logits, y = torch.tensor([-200.0, -1, 0, 3, 200]), torch.tensor([1.0, 0, 1, 1, 0])
    expected = torch.nn.functional.binary_cross_entropy_with_logits(logits, y)
    torch.testing.assert_close(alpha_loss(logits, y, alpha=alpha), expected)


def test_stacks_dtypes_and_reductions():
    heads, y = torch.randn(4, 6, 3, generator=torch.Generator().manual_seed(0)), torch.tensor([0, 1, 1, 0, 1, 0])
    levels = torch.tensor([0.25, 0.5, 0.75])
    each = bqr_loss(heads, y, levels=levels, reduction="none")
    assert (each.shape, each.dtype) == (heads.shape, torch.float32)
    torch.testing.assert_close(bqr_loss(heads[2], y.bool(), levels=levels.tolist()), each[2].mean())
    torch.testing.assert_close(bqr_loss(heads, y.expand(4, 6), levels=levels, reduction="sum"), each.sum())


def test_crossing_penalty_is_the_mean_overlap():
    assert crossing_penalty(torch.tensor([[0.0, 1, 2], [3, 1, 0.5]])) == pytest.approx((2 + 0.5) / 4)
    assert crossing_penalty(torch.ones(5, 1)) == 0


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": torch.tensor([[0], [1]])}, "one label a row"),
        ({"y": torch.tensor([-1, 1])}, "only 0 and 1"),
        ({"levels": [0.5]}, "one a level"),
        ({"levels": [0.7, 0.3]}, "rise strictly"),
        ({"alpha": 0}, "above 0"),
        ({"reduction": "max"}, "reduction"),
    ],
)
def test_bad_arguments_are_named(change, cause):
    with pytest.raises(InputError, match=cause):
        bqr_loss(torch.zeros(2, 2), **{"y": torch.tensor([0, 1]), "levels": [0.3, 0.7]} | change)


def test_arrays_are_refused_with_the_way_to_convert_them():
    heads, y = np.zeros((2, 1)), torch.tensor([0, 1])
    calls = (
        lambda: bqr_loss(heads, y, levels=[0.5]),
        lambda: crossing_penalty(heads),
        lambda: alpha_loss(heads[:, 0], y, alpha=2),
    )
    for call in calls:
        with pytest.raises(InputError, match="as_tensor"):
            call()
