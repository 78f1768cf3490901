"""Shapley values of whole columns, computed inside the network.

The first layer is linear in each column's inputs, so a mix of a row and a background row has a pre-activation that is
a sum of precomputed parts. No mixed row is ever built, encoded or multiplied by the first layer.
"""

from collections.abc import Callable, Iterator
from math import comb

import numpy as np
import scipy
import torch
from torch import Tensor

from bqr_core.nn.devices import CPU
from bqr_core.nn.inputs import Inputs
from bqr_core.nn.network import Weights, as_layers, finish, to_tensors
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
        tensors = to_tensors(weights, device, torch.float32)
        (first, bias), *self._rest = as_layers(tensors)
        owners, sparse_owners = np.split(owners, [first.shape[2]])
        if len(sparse_owners):
            self._sparse_columns, self._sparse_owners = np.unique(sparse_owners, return_inverse=True)
            self._embedding, self._projection = np.hstack(list(weights["embedding"])), tensors["projection"]
        # Columns with equally many inputs are multiplied together, so a wide table takes few calls.
        sizes, by_column = np.bincount(owners, minlength=n_columns), np.argsort(owners, kind="stable")
        self._groups = []
        for size in np.unique(sizes):
            columns = np.flatnonzero(sizes == size)
            inputs = torch.as_tensor(
                by_column[(sizes.cumsum() - sizes)[columns, None] + np.arange(size)], device=device
            )
            self._groups.append((torch.as_tensor(columns, device=device), inputs, first.flatten(0, 1).T[inputs]))
        self._bias, self._n_models = bias.flatten(), len(first)
        self._readout, self._device, self.n_columns = readout, device, n_columns
        self.at_once = MIXES_AT_ONCE[device.type]

    def parts(self, encoded: Encoded) -> Tensor:
        """Each column's share of the first pre-activation: (columns, rows, models × units)."""
        dense = Inputs(encoded, self._device)[:].T
        parts = dense.new_empty(self.n_columns, len(encoded), len(self._bias))
        for columns, inputs, first in self._groups:
            parts.index_copy_(0, columns, dense[inputs].transpose(1, 2) @ first)
        if encoded.sparse is not None:
            columns = torch.as_tensor(self._sparse_columns, device=self._device)
            parts.index_copy_(0, columns, self._sparse_parts(encoded.sparse.tocoo()))
        return parts

    def _sparse_parts(self, cells: "scipy.sparse.coo_array") -> Tensor:
        shape = len(self._sparse_columns), cells.shape[0]
        places = self._sparse_owners[cells.col] * shape[1] + cells.row, cells.col
        by_column = scipy.sparse.csr_array((cells.data, places), shape=(shape[0] * shape[1], cells.shape[1]))
        embedded = torch.as_tensor(by_column @ self._embedding, device=self._device).view(*shape, self._n_models, -1)
        return torch.einsum("crme,mue->crmu", embedded, self._projection).flatten(2)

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
        moved = rows.new_zeros(1, len(order), *end.shape)
        there, back = [self._heads(start + moved)], [self._heads(end - moved)]
        # A wide table comes a few rows at a time, so several columns are walked in one call.
        for columns in order.T[:-1].split(max(1, self.at_once // (len(order) * len(end)))):
            steps = rows[columns].sub_(background[columns, origin, None])
            steps[:1].add_(moved[-1:])
            moved = steps.cumsum_(0) if len(steps) > 1 else steps
            there.append(self._heads(start + moved))
            back.append(self._heads(end - moved))
            yield None
        outputs = self._readout(torch.cat(there + back)).view(2, self.n_columns, len(order), -1)
        gap = outputs[0] - outputs[1]
        gains = torch.cat([gap, -gap[:1]]).diff(dim=0) / 2
        by_column = gains.gather(0, order.argsort(1).T[:, :, None].expand_as(gains))
        yield by_column.mean(1).T

    def _heads(self, before: Tensor) -> Tensor:
        """The members' mean heads (mixes, heads) from pre-activations, which are overwritten."""
        by_model = before.reshape(-1, self._n_models, before.shape[-1] // self._n_models).permute(1, 2, 0)
        return finish(self._rest, by_model).mean(0).T
