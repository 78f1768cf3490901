"""Exact Shapley values of whole columns in a forest, against background rows.

Take a row, a background row and a leaf. A mix of the two rows reaches the leaf just when it takes from the row each of
the a columns in which the background row would miss it, and from the background each of the b in which the row would.
Each of the a then earns (a − 1)! b! / (a + b)! of the leaf's value, and each of the b loses a! (b − 1)! / (a + b)!.
"""

from functools import cache
from math import comb

import numpy as np
import scipy

from bqr_core.models.rivals.forest import Forest
from bqr_core.models.rivals.inputs import plain_inputs
from bqr_core.records import Encoded, Floats, Ints

_TREES_AT_ONCE, _ROWS_AT_ONCE = 16, 512


def forest_shapley(forest: Forest, owners: Ints, n_columns: int, rows: Encoded, background: Encoded) -> Floats:
    """(rows, columns). ``owners`` gives the column that each input comes from."""
    values, inputs, others = np.zeros((len(rows), n_columns)), plain_inputs(rows), plain_inputs(background)
    for first in range(0, len(forest), _TREES_AT_ONCE):
        trees = forest[first : first + _TREES_AT_ONCE]
        columns = owners[trees.inputs[:, trees.paths[:, :-1]]].reshape(-1, trees.depth)  # (leaves, steps)
        # On the way to a leaf, a column goes by the first step that reads it, so that a set of columns is a few bits.
        bits = (1 << (columns[:, :, None] == columns[:, None]).argmax(axis=2)).astype(np.uint8)
        n_sets, leaves = 2**trees.depth, np.arange(len(columns))
        theirs = _misses(trees, bits, others) + leaves * n_sets
        usual = np.bincount(theirs.ravel(), minlength=len(leaves) * n_sets).reshape(-1, n_sets) / len(background)
        worth = usual * trees.values[:, trees.paths[:, -1]].reshape(-1, 1)
        credits = np.tensordot(worth, _shares(trees.depth), 1).reshape(-1, trees.depth)  # (leaves × own sets, steps)
        steps = np.ones(columns.size), (columns.ravel(), np.arange(columns.size))
        by_column = scipy.sparse.csr_array(steps, shape=(n_columns, columns.size))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            own = _misses(trees, bits, inputs[start : start + _ROWS_AT_ONCE]) + leaves * n_sets
            values[start : start + _ROWS_AT_ONCE] += (by_column @ credits.take(own, axis=0).reshape(len(own), -1).T).T
    return values


def _misses(trees: Forest, bits: Ints, inputs: "scipy.sparse.csr_array") -> Ints:
    """(rows, leaves): the set of columns in which the row turns off the way to the leaf."""
    turns = inputs[:, trees.inputs.ravel()].toarray().reshape(-1, *trees.inputs.shape) > trees.thresholds
    misses = np.zeros((len(turns), len(bits)), dtype=np.uint8)
    for step, (nodes, children) in enumerate(zip(trees.paths.T, trees.paths.T[1:], strict=False)):
        misses |= (turns[:, :, nodes] != (children % 2 == 0)).reshape(misses.shape) * bits[:, step]
    return misses


@cache
def _shares(depth: int) -> Floats:
    """(the background row's misses, the row's, steps): each step's share of the leaf's value."""
    shares, steps = np.zeros((2**depth, 2**depth, depth)), np.arange(depth)
    for theirs, own in np.ndindex(shares.shape[:2]):
        if not theirs & own:
            a, b = theirs.bit_count(), own.bit_count()
            shares[theirs, own] = ((theirs >> steps & 1) / max(a, 1) - (own >> steps & 1) / max(b, 1)) / comb(a + b, a)
    return shares
