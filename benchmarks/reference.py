"""One network in plain torch with autograd: what the trainer is tested against, and the baseline of its speed."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from bqr_core import bqr_loss, crossing_penalty
from bqr_core.nn.network import ABSOLUTE, Weights


def plain_network(weights: Weights, member: int, slope: float = ABSOLUTE) -> nn.Sequential:
    """One member of a stack, as ordinary modules."""
    modules: list[nn.Module] = []
    for layer in range(len(weights) // 2):
        weight, bias = weights[f"weight_{layer}"][member], weights[f"bias_{layer}"][member, :, 0]
        linear = nn.Linear(weight.shape[1], weight.shape[0])
        linear.load_state_dict({"weight": torch.as_tensor(weight), "bias": torch.as_tensor(bias)})
        modules += [linear, nn.LeakyReLU(slope)]
    return nn.Sequential(*modules[:-1])


def plain_loss(heads: Tensor, y: Tensor, levels: Sequence[float], alpha: float = 1.0, crossing: float = 1.0) -> Tensor:
    return bqr_loss(heads, y, levels=levels, alpha=alpha) + crossing * crossing_penalty(heads)
