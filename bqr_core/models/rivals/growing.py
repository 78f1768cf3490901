"""Growing one small tree for each member of a stack at once, from sums of gradients over bins.

On a few thousand rows, a library that grows one tree at a time spends most of its time between those sums.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from bqr_core.models.rivals.forest import NEVER, Forest
from bqr_core.records import Encoded, Floats, Ints

DEPTH = 5
MOST_CELLS = 512  # the commonest
_BINS_IN_ALL, _FEWEST_BINS, _MOST_BINS = 1200, 12, 128  # the numbers share a budget
# Each level tries only some splits, so that the trees differ. A cell's one split has no neighbour to stand in for it.
_SHARE_OF_MANY, _SHARE_OF_FEW, _FEW_BINS = 0.35, 0.7, 8
_PRIOR, _RIDGE, _LEAST_CURVATURE = 5.0, 0.1, 0.02  # a node is drawn to its parent as if by 20 undecided rows


@dataclass(frozen=True, eq=False)
class Binned:
    """Rows by bin. A number has a bin above each of its thresholds, and a cell has one, for where it is above 0.

    Each bin is also a split, which sends right the rows of the bins from it up to its ``end``. Those are the rows
    whose code for the bin's ``feature`` is above its ``cut``.
    """

    in_bin: "scipy.sparse.csc_array"  # (bins, rows)
    codes: Ints  # (features, rows)
    feature: Ints
    cut: Ints
    end: Ints
    tried_share: Floats
    inputs: Ints  # the feature's place among ``plain_inputs``
    thresholds: Floats

    @classmethod
    def of(cls, encoded: Encoded) -> Self:
        n_rows, n_numbers = encoded.numbers.shape
        edges = [_edges(numbers, bins_per_number(n_numbers)) for numbers in encoded.numbers.T]
        present = encoded.cells()
        counts = np.bincount(present.indices, minlength=present.shape[1])
        cells = np.sort(np.argsort(-counts, kind="stable")[:MOST_CELLS])
        codes = np.zeros((n_numbers + len(cells), n_rows), dtype=np.uint8)
        for place, own in enumerate(edges):
            codes[place] = np.searchsorted(own, encoded.numbers[:, place])
        codes[n_numbers:] = (present[:, cells] > 0).T.toarray()

        sizes = np.array([*map(len, edges), *[1] * len(cells)], dtype=int)
        feature, starts = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum() - sizes
        rows, features = np.nonzero(codes.T)
        ones, bins = np.ones(len(rows), dtype=np.float32), starts[features] + codes[features, rows] - 1
        return cls(
            in_bin=scipy.sparse.csc_array((ones, (bins, rows)), shape=(len(feature), n_rows)),
            codes=codes,
            feature=feature,
            cut=(np.arange(len(feature)) - starts[feature]).astype(np.uint8),
            end=(starts + sizes)[feature],
            tried_share=np.where(sizes > _FEW_BINS, _SHARE_OF_MANY, _SHARE_OF_FEW)[feature],
            inputs=np.r_[np.arange(n_numbers), n_numbers + cells][feature].astype(np.int32),
            thresholds=np.concatenate([*edges, np.zeros(len(cells), dtype=np.float32)]),
        )


def bins_per_number(n_numbers: int) -> int:
    return min(max(_BINS_IN_ALL // max(n_numbers, 1), _FEWEST_BINS), _MOST_BINS)


def _edges(numbers: Floats, n_bins: int) -> Floats:
    """Midway between neighbouring values: between all of them if they are few, and otherwise at quantiles."""
    distinct, counts = np.unique(numbers, return_counts=True)
    between = distinct[:-1] / 2 + distinct[1:] / 2
    if len(distinct) > n_bins:
        places = np.searchsorted(counts.cumsum(), np.arange(1, n_bins) * len(numbers) / n_bins)
        between = between[places.clip(max=len(between) - 1)]
    return np.unique(between)


def grow(binned: Binned, slopes: Floats, rate: float, rng: np.random.Generator) -> tuple[Forest, Floats]:
    """A tree for each member, and its values (rows, members) on these rows.

    ``slopes`` (2, rows, members) are the log-likelihood's gradient and curvature, and 0 in rows that a member skips.
    """
    _, n_rows, n_members = slopes.shape
    rows = np.arange(n_rows)[:, None]
    nodes: Ints = np.broadcast_to(np.arange(n_members), (n_rows, n_members))  # node k has children 2k and 2k + 1
    totals, sums = slopes.sum(axis=1, dtype=float), _running_sums(binned, slopes, nodes, n_members)
    values, inputs, thresholds = [totals[0] / (totals[1] + _PRIOR)], [], []
    for level in range(DEPTH):
        best, right, useful = _best_splits(binned, sums, totals, rng)
        inputs.append(binned.inputs[best])
        thresholds.append(np.where(useful, binned.thresholds[best], NEVER))
        cuts = np.where(useful, binned.cut[best], np.uint8(255))
        turns = binned.codes.take((binned.feature[best] * n_rows).take(nodes) + rows) > cuts.take(nodes)
        if level < DEPTH - 1:
            on_right = _running_sums(binned, slopes * turns, nodes, len(best))
            sums = _side_by_side(sums - on_right, on_right)
        nodes, totals, parents = 2 * nodes + turns, _side_by_side(totals - right, right), values[-1].repeat(2)
        values.append(np.where(useful.repeat(2), (totals[0] + _PRIOR * parents) / (totals[1] + _PRIOR), parents))
    inputs_, thresholds_, values_ = (
        np.hstack([level.reshape(n_members, -1) for level in levels]) for levels in (inputs, thresholds, values)
    )
    forest = Forest(inputs_, thresholds_, (rate * values_).astype(np.float32))
    return forest, (rate * values[-1]).astype(np.float32).take(nodes)


def _running_sums(binned: Binned, slopes: Floats, nodes: Ints, n_nodes: int) -> Floats:
    """(bins + 1, 2, nodes): each node's slopes, summed over all the bins before each one."""
    by_node = np.zeros((len(nodes), 2 * n_nodes), dtype=np.float32)
    places, flat = nodes + np.arange(len(nodes))[:, None] * (2 * n_nodes), by_node.ravel()
    flat[places], flat[n_nodes:][places] = slopes
    sums = np.zeros((len(binned.feature) + 1, 2 * n_nodes))
    sums[1:] = binned.in_bin @ by_node
    return sums.cumsum(axis=0, out=sums).reshape(-1, 2, n_nodes)


def _best_splits(
    binned: Binned, sums: Floats, totals: Floats, rng: np.random.Generator
) -> tuple[Ints, Floats, np.ndarray]:
    """For each node: the bin to split at, the slopes that go right, and whether that gains anything."""
    draws = rng.random(len(binned.feature)) / binned.tried_share
    tried = np.flatnonzero(draws <= max(draws.min(), 1))
    right = (sums[binned.end[tried]] - sums[tried]).transpose(1, 0, 2)
    left = totals[:, None] - right
    gains = sum(side[0] ** 2 / (np.abs(side[1]) + _RIDGE) for side in (left, right))
    gains *= np.minimum(left[1], right[1]) >= _LEAST_CURVATURE
    best, each = gains.argmax(axis=0), np.arange(totals.shape[1])
    useful = gains[best, each] > totals[0] ** 2 / (np.abs(totals[1]) + _RIDGE)
    return tried[best], right[:, best, each] * useful, useful


def _side_by_side(left: Floats, right: Floats) -> Floats:
    return np.stack([left, right], axis=-1).reshape(*left.shape[:-1], -1)
