"""Small weighted regression trees on binned columns, grown for a stack of members at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bqr_core.records import Bools, Floats, Ints

_EMPTY = 1e-9  # less weight than this is rounding error
_CELLS_AT_ONCE = 2**15  # enough to hide the cost of a call, few enough to stay in the cache


@dataclass(frozen=True, eq=False)
class Bins:
    """A table as bin numbers (columns, rows). An ordered column splits at ≤ a bin, any other at = a bin."""

    codes: NDArray[np.uint8]
    ordered: Bools


@dataclass(frozen=True, eq=False)
class Trees:
    """One full tree a member. Node k of a level has the children 2k and 2k + 1, and member m's root is node m."""

    splits: tuple[tuple[Ints, Ints], ...]  # for each level, every node's column and bin
    values: Floats

    def predict(self, bins: Bins) -> Floats:
        """(members, rows)."""
        return self.values[self.leaves(bins)]

    def leaves(self, bins: Bins) -> Ints:
        nodes: Ints = np.arange(len(self.splits[0][0]))[:, None]
        for column, cut in self.splits:
            nodes = _descend(bins, nodes, column, cut)
        return nodes


def grow(bins: Bins, labels: Bools, weights: Floats, depth: int, prior_rows: float = 0) -> tuple[Trees, Floats]:
    """Least-squares trees for labels of ±1 under weights (members, rows), and their values on those rows.

    Each node is drawn towards its parent as if by ``prior_rows`` more rows, so a few odd labels earn no leaf.
    """
    prior = _EMPTY + prior_rows * weights.mean()
    n_bins = int(bins.codes.max()) + 1
    nodes: Ints = np.arange(len(weights))[:, None]
    values, splits = weights @ (2.0 * labels - 1) / (weights.sum(axis=1) + _EMPTY), []
    for _ in range(depth):
        no, yes = _histograms(bins, nodes + len(values) * labels, weights, 2 * len(values), n_bins).reshape(
            2, len(values), -1, n_bins
        )
        each = np.stack([yes + no, yes - no])  # weight and weighted label: (2, nodes, columns, bins)
        running = each.cumsum(axis=3)
        left = running if bins.ordered.all() else np.where(bins.ordered[:, None], running, each)
        sides = np.stack([left, running[..., -1:] - left], axis=1).reshape(2, 2, len(values), -1)
        gain = sides[1] ** 2 / (sides[0] + prior)
        best = (gain[0] + gain[1]).argmax(axis=1)
        weight, total = sides[:, :, np.arange(len(values)), best]
        values = ((total + prior * values) / (weight + prior)).T.ravel()
        splits.append(np.divmod(best, n_bins))
        nodes = _descend(bins, nodes, *splits[-1])
    return Trees(tuple(splits), values), values[nodes]


def _histograms(bins: Bins, groups: Ints, weights: Floats, n_groups: int, n_bins: int) -> Floats:
    """The weight in each (group, column, bin)."""
    width = min(max(_CELLS_AT_ONCE // weights.size, 1), len(bins.codes))
    slots = (groups * width + np.arange(width)[:, None, None]) * n_bins
    repeated = np.tile(weights.ravel(), width)
    blocks = []
    for start in range(0, len(bins.codes), width):
        codes = bins.codes[start : start + width, None]
        cells = (slots[: len(codes)] + codes).ravel()
        block = np.bincount(cells, repeated[: len(cells)], n_groups * width * n_bins)
        blocks.append(block.reshape(n_groups, width, n_bins)[:, : len(codes)])
    return np.concatenate(blocks, axis=1)


def _descend(bins: Bins, nodes: Ints, column: Ints, cut: Ints) -> Ints:
    n_rows = bins.codes.shape[1]
    codes = bins.codes.take((column * n_rows).take(nodes) + np.arange(n_rows))
    right = codes > cut.astype(np.uint8).take(nodes)
    if not bins.ordered[column].all():
        right |= codes < np.where(bins.ordered[column], 0, cut).astype(np.uint8).take(nodes)
    return 2 * nodes + right
