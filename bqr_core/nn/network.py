"""A stack of small networks: its weights, and what it computes.

Every weight starts with the model axis: ``weight_i`` is (models, out, in) and ``bias_i`` (models, out, 1).
Activations are (models, units, rows), as with rows last the narrow head layer multiplies several times faster.

Sparse inputs reach the first layer through two narrow factors: each has a short vector in ``embedding`` (models,
inputs, size), and a row's weighted sum of those is multiplied by ``projection`` (models, out, size).
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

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
EMBEDDING_SIZE = 8
SHORTCUT_GAIN, SHORTCUT_LIFT = 12.0, 10.0


class Draw(NamedTuple):
    """How starting weights depart from torch's."""

    gain: float = 1.0  # on the first layer's
    inputs_per_unit: float = np.inf  # that start away from zero: a unit with few can soon single one out
    bias: float = 0.0  # the first layer's range, halved in each next one. A unit far from its bend adds no interaction


PLAIN = Draw()


def weight_shapes(n_models: int, sizes: Sequence[int], n_sparse: int = 0) -> dict[str, tuple[int, int, int]]:
    """``sizes`` runs from the dense input's width, through the hidden layers, to the number of heads."""
    shapes = {}
    if n_sparse:
        shapes = {"embedding": (n_models, n_sparse, EMBEDDING_SIZE), "projection": (n_models, sizes[1], EMBEDDING_SIZE)}
    for layer, (n_in, n_out) in enumerate(pairwise(sizes)):
        shapes[f"weight_{layer}"] = (n_models, n_out, n_in)
        shapes[f"bias_{layer}"] = (n_models, n_out, 1)
    return shapes


def first_weights(sizes: Sequence[int], first_heads: Floats, rng: np.random.Generator, draw: Draw = PLAIN) -> Weights:
    """One random network, with ``first_heads`` as its last bias."""
    weights: Weights = {}
    for layer, (n_in, n_out) in enumerate(pairwise(sizes)):
        bound = max(n_in, 1) ** -0.5
        weights[f"weight_{layer}"] = rng.uniform(-bound, bound, (1, n_out, n_in)) * (1 if layer else draw.gain)
        bound = max(bound, draw.bias / 2**layer)
        weights[f"bias_{layer}"] = rng.uniform(-bound, bound, (1, n_out, 1))
    if sizes[0] > draw.inputs_per_unit:
        share = draw.inputs_per_unit / sizes[0]
        weights["weight_0"] *= (rng.random(weights["weight_0"].shape) < share) / share**0.5
    return weights | {f"bias_{len(sizes) - 2}": first_heads.reshape(1, -1, 1)}


def first_embedding(n_sparse: int, n_units: int, rng: np.random.Generator) -> Weights:
    """It starts at zero, so that a level or word adds nothing until training has met it."""
    if not n_sparse:
        return {}
    projection = rng.uniform(-1, 1, (1, n_units, EMBEDDING_SIZE)) * EMBEDDING_SIZE**-0.5
    return {"embedding": np.zeros((1, n_sparse, EMBEDDING_SIZE), dtype=np.float32), "projection": projection}


def with_shortcut(weights: Weights) -> Weights:
    """Two units of each layer start as a path from the embedding to the heads: (|lift + e| − |lift − e|) / 2.

    Through random units, a word's sign would differ with the other columns. The ridge then holds a faint signal, such
    as one word in a long text or a rare class, at zero until training gives up. One unit would fold a very low e back
    up, whereas this pair levels off.
    """
    new, last = {name: values.copy() for name, values in weights.items()}, len(weights) // 2 - 2
    new["projection"][:, :2], new["weight_0"][:, :2], new["bias_0"][:, :2] = 0, 0, SHORTCUT_LIFT
    new["projection"][:, :, 0] = 0
    new["projection"][:, :2, 0] = SHORTCUT_GAIN, -SHORTCUT_GAIN
    for layer in range(1, last):
        weight = new[f"weight_{layer}"]
        weight[:, :2], weight[:, :, :2], new[f"bias_{layer}"][:, :2] = 0, 0, 0
        weight[:, :2, :2] = np.eye(2)
    new[f"weight_{last}"][:, :, :2] = 0.5, -0.5
    return new


def select(weights: Weights, models: slice) -> Weights:
    return {name: values[models].copy() for name, values in weights.items()}


def as_layers(tensors: dict[str, Tensor]) -> Layers:
    depth = sum(name.startswith("weight_") for name in tensors)
    return [(tensors[f"weight_{layer}"], tensors[f"bias_{layer}"]) for layer in range(depth)]


def to_tensors(weights: Weights, device: torch.device, dtype: torch.dtype) -> dict[str, Tensor]:
    return {name: torch.tensor(values, dtype=dtype, device=device) for name, values in weights.items()}


def forward(tensors: dict[str, Tensor], inputs: Inputs, rows: Tensor, slope: float = ABSOLUTE) -> Tensor:
    """Heads (models, heads, rows) for row numbers (rows,), or each model's own (models, rows)."""
    (weight, bias), *rest = as_layers(tensors)
    sums = torch.baddbmm(bias, weight, inputs[rows].mT.expand(len(weight), -1, -1))
    if inputs.sparse and rows.numel():
        embedded = inputs.sparse.pick(rows.expand(len(weight), -1)).embed(tensors["embedding"])
        sums.baddbmm_(tensors["projection"], embedded.mT)
    return finish(rest, sums, slope)


def finish(layers: Layers, sums: Tensor, slope: float = ABSOLUTE) -> Tensor:
    """Heads from the first layer's sums (models, units, rows), which are overwritten, and the layers after it."""
    for weight, bias in layers:
        sums = torch.baddbmm(bias, weight, activate(sums, slope, out=sums))
    return sums


def activate(values: Tensor, slope: float, out: Tensor) -> Tensor:
    return torch.abs(values, out=out) if slope == ABSOLUTE else torch.ops.aten.leaky_relu.out(values, slope, out=out)


def head_chunks(
    weights: Weights, encoded: Encoded, device: torch.device = CPU, slope: float = ABSOLUTE
) -> Iterator[Tensor]:
    """Every member's heads (models, heads, rows) for consecutive chunks of rows.

    They are computed in float64 where the device has it, so that a row's answer does not depend on its neighbours.
    """
    dtype = precise_dtype(device)
    tensors = to_tensors(weights, device, dtype)
    widths = (max(encoded.values_per_row, weight.shape[1]) * len(weight) for weight, _ in as_layers(tensors))
    widest = max(encoded.width, *widths)
    size = max(64, CHUNK * (1 if device == CPU else 64) // widest)
    for start in range(0, max(len(encoded), 1), size):
        chunk = encoded[start : start + size]
        yield forward(tensors, Inputs(chunk, device, dtype), torch.arange(len(chunk), device=device), slope)


def member_heads(weights: Weights, encoded: Encoded, device: torch.device = CPU, slope: float = ABSOLUTE) -> Floats:
    """Every member's heads, (models, rows, heads)."""
    return fetched(torch.cat(list(head_chunks(weights, encoded, device, slope)), dim=-1).mT)


def mean_heads(weights: Weights, encoded: Encoded, device: torch.device = CPU, slope: float = ABSOLUTE) -> Floats:
    """The members' average heads, (rows, heads)."""
    return fetched(torch.cat([heads.mean(0).T for heads in head_chunks(weights, encoded, device, slope)]))
