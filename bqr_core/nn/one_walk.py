"""Rough Shapley values from a single walk between the average row and each row, and back. They give the reasons.

A file may have a million rows, so this is NumPy on the CPU, in place, for as few rows at a time as stay in its cache.
"""

from collections.abc import Callable, Iterator

import numpy as np

from bqr_core.nn.devices import CPU
from bqr_core.nn.inputs import Inputs
from bqr_core.nn.network import Weights
from bqr_core.records import Encoded, Floats, Ints

ROWS_AT_ONCE, ROWS_EXPANDED = 128, 1024


class OneWalk:
    """``owners`` gives each input's column. ``readout`` turns mean heads (mixes, heads) into the number to explain."""

    def __init__(
        self, weights: Weights, owners: Ints, order: Ints, background: Encoded, readout: Callable[[Floats], Floats]
    ) -> None:
        (first, bias), *self._middle, (last, last_bias) = (
            (weights[f"weight_{layer}"].astype(np.float32), weights[f"bias_{layer}"].astype(np.float32))
            for layer in range(len(weights) // 2)
        )
        # With the inputs in the walk's order, each step is a slice.
        self._places = np.argsort(order)
        self._inputs = np.argsort(self._places[owners], kind="stable")
        ends = np.bincount(self._places[owners], minlength=len(order)).cumsum()
        self._steps = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        self._first = np.asfortranarray(np.concatenate(first)[:, self._inputs])
        self._average = self._dense(background).mean(axis=1, keepdims=True)
        self._start = bias + (self._first @ self._average).reshape(bias.shape)
        self._last, self._last_bias = np.hstack(list(last)) / len(last), last_bias.mean(axis=0)
        self._readout = readout

    @property
    def base(self) -> float:
        return float(self._readout(self._heads(self._start[None])[0].T)[0])

    def values(self, rows: Encoded) -> Iterator[Floats]:
        """(rows, columns), for consecutive rows."""
        for first in range(0, len(rows), ROWS_EXPANDED):
            moves = self._dense(rows[first : first + ROWS_EXPANDED]) - self._average
            for start in range(0, moves.shape[1], ROWS_AT_ONCE):
                yield self._walk(moves[:, start : start + ROWS_AT_ONCE])

    def _dense(self, rows: Encoded) -> Floats:
        return Inputs(rows, CPU)[:].numpy().T[self._inputs]

    def _walk(self, moves: Floats) -> Floats:
        """``moves`` (inputs, rows) lead from the average row to each row. The first layer is linear in them."""
        step = self._first @ moves
        by_model = step.reshape(*self._start.shape[:2], -1)
        there, back = both = np.stack([np.broadcast_to(self._start, by_model.shape), self._start + by_model])
        heads, scratch = [], np.empty_like(both)
        for inputs in self._steps:
            heads.append(self._heads(both, scratch))
            np.dot(self._first[:, inputs], moves[inputs], out=step)
            there += by_model
            back -= by_model
        mixes = np.array(heads).transpose(1, 0, 3, 2).reshape(-1, len(self._last))
        gap = np.subtract(*self._readout(mixes).reshape(2, len(heads), -1))
        return np.diff(gap, axis=0, append=-gap[:1])[self._places].T / 2

    def _heads(self, before: Floats, scratch: Floats | None = None) -> Floats:
        """The members' mean heads (walks, heads, rows) from pre-activations (walks, models, units, rows)."""
        hidden = np.abs(before, out=scratch)
        for weight, bias in self._middle:
            hidden = weight @ hidden
            hidden += bias
            np.abs(hidden, out=hidden)
        return self._last @ hidden.reshape(len(hidden), -1, hidden.shape[-1]) + self._last_bias
