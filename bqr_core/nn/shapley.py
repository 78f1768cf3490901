"""Shapley values of whole columns, computed inside the network.

The first layer is linear in each column's inputs, so a mix of a row and a background row has a pre-activation that is
a sum of precomputed parts. No mixed row is ever built, encoded or multiplied by the first layer.
"""

from collections.abc import Callable, Iterator
from math import comb

import numpy as np
import torch
from torch import Tensor

from bqr_core.nn.devices import CPU
from bqr_core.nn.inputs import Inputs
from bqr_core.nn.network import ABSOLUTE, Weights, activate, forward, to_layers
from bqr_core.records import Encoded, Ints

# Mixes evaluated in one call: on the CPU, about what its cache holds.
MIXES_AT_ONCE = {"cpu": 1024, "cuda": 2**18, "mps": 2**16}


class Game:
    """The network's output as a function of which columns come from the row, and which from the background.

    ``readout`` turns the members' mean heads (mixes, heads) into the number to explain.
    """

    def __init__(
        self, weights: Weights, owners: Ints, n_columns: int, readout: Callable[[Tensor], Tensor],
        device: torch.device = CPU,
    ) -> None:  # fmt: skip
        (first, bias), *self._rest = to_layers(weights, device, torch.float32)
        self._inputs_of = [torch.as_tensor(np.flatnonzero(owners == j), device=device) for j in range(n_columns)]
        self._first = [first.flatten(0, 1)[:, inputs].T.contiguous() for inputs in self._inputs_of]
        self._bias, self._n_models = bias.flatten(), len(first)
        self._readout, self._device, self.n_columns = readout, device, n_columns
        self.at_once = MIXES_AT_ONCE[device.type]

    def parts(self, encoded: Encoded) -> Tensor:
        """Each column's share of the first pre-activation: (columns, rows, models × units)."""
        dense = Inputs(encoded, self._device)[:]
        return torch.stack(
            [dense[:, inputs] @ first for inputs, first in zip(self._inputs_of, self._first, strict=True)]
        )

    def base(self, background: Tensor) -> float:
        return float(self._readout(self._heads(background.sum(0) + self._bias)).mean())

    def exact(self, rows: Tensor, background: Tensor) -> Iterator[Tensor | None]:
        """Over all coalitions. Yields None where it may be paused, and last the values (rows, columns)."""
        n = self.n_columns
        members = (torch.arange(2**n)[:, None] >> torch.arange(n) & 1).float()
        sizes = members.sum(1).long()
        share = torch.tensor([1 / (n * comb(n - 1, size)) for size in range(n)] + [0.0])
        credit = torch.where(members > 0, share[sizes - 1, None], -share[sizes, None]).to(self._device)
        values = rows.new_zeros(rows.shape[1], n)
        step = max(1, self.at_once // (rows.shape[1] * background.shape[1]))
        for present, credits in zip(members.to(self._device).split(step), credit.split(step), strict=True):
            kept, filled = torch.tensordot(present, rows, 1), torch.tensordot(1 - present, background, 1) + self._bias
            outputs = self._readout(self._heads(kept[:, :, None] + filled[:, None]))
            values.addmm_(outputs.view(len(present), len(values), -1).mean(2).T, credits)
            yield None
        yield values

    def sampled(self, rows: Tensor, background: Tensor, orders: Ints) -> Iterator[Tensor | None]:
        """Walk from background rows to each row a column at a time, in each of ``orders`` (walks, columns) and back.

        Walk w starts at background row w modulo their number. Giving each its own order averages over many more
        orders than sharing one, at the same cost. Yields as ``exact`` does.
        """
        order = torch.as_tensor(orders, device=self._device)
        origin = torch.arange(len(order), device=self._device) % background.shape[1]
        start, end = (background.sum(0) + self._bias)[origin, None], rows.sum(0) + self._bias
        there, back = (point.expand(len(order), *end.shape).clone() for point in (start, end))
        heads = [self._heads(there.clone()), self._heads(back.clone())]
        change, scratch = torch.empty_like(there), torch.empty_like(there)
        for column in order.T[:-1]:
            torch.index_select(rows, 0, column, out=change).sub_(background[column, origin, None])
            heads += [self._heads(there.add_(change), scratch), self._heads(back.sub_(change), scratch)]
            yield None
        outputs = self._readout(torch.cat(heads)).view(self.n_columns, 2, len(order), -1)
        gap = outputs[:, 0] - outputs[:, 1]
        gains = torch.cat([gap, -gap[:1]]).diff(dim=0) / 2
        by_column = gains.gather(0, order.argsort(1).T[:, :, None].expand_as(gains))
        yield by_column.mean(1).T

    def _heads(self, before: Tensor, scratch: Tensor | None = None) -> Tensor:
        """The members' mean heads (mixes, heads) from pre-activations, which are overwritten unless given scratch."""
        hidden = activate(before, ABSOLUTE, out=before if scratch is None else scratch)
        by_model = hidden.view(-1, self._n_models, hidden.shape[-1] // self._n_models).transpose(0, 1)
        return forward(self._rest, by_model).mean(0).T
