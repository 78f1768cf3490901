"""Many small trees as plain arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bqr_core.models.rivals.inputs import plain_inputs
from bqr_core.records import Encoded, Floats, Ints

MOST_DEPTH, MOST_TREES = 6, 5000
NEVER = np.finfo(np.float32).max  # the threshold of a split that sends every row left
_PAIRS_AT_ONCE = 2**15  # of a tree and a row: about what stays in the processor's cache
_VALUES_AT_ONCE = 2**21


@dataclass(frozen=True, eq=False)
class Forest:
    """Full trees of one depth, so that no branch can lead back or nowhere.

    From node k, a row goes to node 2k + 2 if its input ``inputs[tree, k]`` is above ``thresholds[tree, k]``, and else
    to 2k + 1. ``values`` (trees, nodes) holds what each tree would add to the log-odds if it stopped at each node.
    """

    inputs: Ints
    thresholds: Floats
    values: Floats

    @classmethod
    def joined(cls, forests: Sequence["Forest"]) -> "Forest":
        return cls(*map(np.concatenate, zip(*(vars(forest).values() for forest in forests), strict=True)))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, trees: slice) -> "Forest":
        return Forest(self.inputs[trees], self.thresholds[trees], self.values[trees])

    def scaled(self, factors: Floats) -> "Forest":
        return replace(self, values=(self.values * factors[:, None]).astype(np.float32))

    @property
    def depth(self) -> int:
        return self.inputs.shape[1].bit_length()

    @property
    def paths(self) -> Ints:
        """(leaves, depth + 1): the nodes on the way from the root to each leaf."""
        return (np.arange(2**self.depth, 2 ** (self.depth + 1))[:, None] >> np.arange(self.depth, -1, -1)) - 1

    def log_odds(self, encoded: Encoded) -> Floats:
        values = self.values[:, self.inputs.shape[1] :].ravel()
        return np.concatenate([values.take(leaves).sum(axis=1, dtype=float) for leaves in self.leaves(encoded)])

    def leaves(self, encoded: Encoded) -> Iterator[Ints]:
        """(rows, trees) for consecutive chunks of rows: where each row ends, counting the leaves of all the trees."""
        used, places = np.unique(self.inputs, return_inverse=True)
        levels = [slice(2**level - 1, 2 ** (level + 1) - 1) for level in range(self.depth)]
        splits = [(places[:, level].ravel(), self.thresholds[:, level].ravel()) for level in levels]
        size = max(1, _PAIRS_AT_ONCE // len(self))
        most = max(1, _VALUES_AT_ONCE // (len(used) + encoded.values_per_row))
        for start in range(0, max(len(encoded), 1), most):
            dense = plain_inputs(encoded[start : start + most])[:, used].toarray()
            for chunk in np.split(dense, range(size, len(dense), size)):
                firsts, nodes = np.arange(len(chunk))[:, None] * len(used), np.arange(len(self))
                for inputs, thresholds in splits:
                    nodes = 2 * nodes + (chunk.take(firsts + inputs.take(nodes)) > thresholds.take(nodes))
                yield nodes
