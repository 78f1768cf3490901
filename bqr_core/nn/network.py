"""A stack of small networks: its weights, and what it computes.

Every weight starts with the model axis: ``weight_i`` is (models, out, in) and ``bias_i`` (models, out, 1).
Activations are (models, units, rows), as with rows last the narrow head layer multiplies several times faster.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from bqr_core.nn.devices import CPU, fetched, precise_dtype
from bqr_core.nn.inputs import Inputs
from bqr_core.records import Encoded, Floats

Weights = dict[str, Floats]
Layers = list[tuple[Tensor, Tensor]]

# The activation is a leaky ReLU with this slope below zero, which makes it |x|. No unit can die, and one unit measures
# a distance from a centre, which takes two ReLUs.
ABSOLUTE = -1.0
# Rows are predicted in chunks of about this many activations, which stay in the processor's cache.
CHUNK = 2**19


def weight_shapes(n_models: int, sizes: Sequence[int]) -> dict[str, tuple[int, int, int]]:
    """``sizes`` runs from the input's width, through the hidden layers, to the number of heads."""
    shapes = {}
    for layer, (n_in, n_out) in enumerate(pairwise(sizes)):
        shapes[f"weight_{layer}"] = (n_models, n_out, n_in)
        shapes[f"bias_{layer}"] = (n_models, n_out, 1)
    return shapes


def first_weights(sizes: Sequence[int], first_heads: Floats, rng: np.random.Generator, gain: float = 1.0) -> Weights:
    """One random network, drawn as torch draws it but for ``gain`` on the first layer, with ``first_heads`` as bias."""
    weights: Weights = {}
    for layer, (n_in, n_out) in enumerate(pairwise(sizes)):
        bound = max(n_in, 1) ** -0.5
        weights[f"weight_{layer}"] = rng.uniform(-bound, bound, (1, n_out, n_in)) * (1 if layer else gain)
        weights[f"bias_{layer}"] = rng.uniform(-bound, bound, (1, n_out, 1))
    return weights | {f"bias_{len(sizes) - 2}": first_heads.reshape(1, -1, 1)}


def select(weights: Weights, models: slice) -> Weights:
    return {name: values[models].copy() for name, values in weights.items()}


def as_layers(tensors: dict[str, Tensor]) -> Layers:
    return [(tensors[f"weight_{layer}"], tensors[f"bias_{layer}"]) for layer in range(len(tensors) // 2)]


def to_layers(weights: Weights, device: torch.device, dtype: torch.dtype) -> Layers:
    return as_layers({name: torch.tensor(values, dtype=dtype, device=device) for name, values in weights.items()})


def forward(layers: Layers, rows: Tensor, slope: float = ABSOLUTE) -> Tensor:
    """Heads (models, heads, rows) for dense rows (rows, width), or each model's own (models, rows, width)."""
    values = rows.mT.expand(len(layers[0][0]), -1, -1)
    for depth, (weight, bias) in enumerate(layers):
        values = torch.baddbmm(bias, weight, activate(values, slope, out=values) if depth else values)
    return values


def activate(values: Tensor, slope: float, out: Tensor) -> Tensor:
    return torch.abs(values, out=out) if slope == ABSOLUTE else torch.ops.aten.leaky_relu.out(values, slope, out=out)


def head_chunks(
    weights: Weights, encoded: Encoded, device: torch.device = CPU, slope: float = ABSOLUTE
) -> Iterator[Tensor]:
    """Every member's heads (models, heads, rows) for consecutive chunks of rows.

    They are computed in float64 where the device has it, so that a row's answer does not depend on its neighbours.
    """
    dtype = precise_dtype(device)
    layers = to_layers(weights, device, dtype)
    widest = max(encoded.width, *(len(weight) * weight.shape[1] for weight, _ in layers))
    size = max(64, CHUNK * (1 if device == CPU else 64) // widest)
    for start in range(0, max(len(encoded), 1), size):
        yield forward(layers, Inputs(encoded[start : start + size], device, dtype)[:], slope)


def member_heads(weights: Weights, encoded: Encoded, device: torch.device = CPU, slope: float = ABSOLUTE) -> Floats:
    """Every member's heads, (models, rows, heads)."""
    return fetched(torch.cat(list(head_chunks(weights, encoded, device, slope)), dim=-1).mT)


def mean_heads(weights: Weights, encoded: Encoded, device: torch.device = CPU, slope: float = ABSOLUTE) -> Floats:
    """The members' average heads, (rows, heads)."""
    return fetched(torch.cat([heads.mean(0).T for heads in head_chunks(weights, encoded, device, slope)]))
