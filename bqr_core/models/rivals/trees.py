"""Boosted trees: a forest, and the encoder that feeds it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy

from bqr_core.data.encoding import Encoder
from bqr_core.models.rivals.forest import Forest
from bqr_core.models.rivals.inputs import plain_owners
from bqr_core.models.rivals.tree_shapley import forest_shapley
from bqr_core.records import Encoded, Floats
from bqr_core.stats.log_odds import Scores


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    encoder: Encoder
    forest: Forest
    name = "trees"

    def predict(self, frame: pd.DataFrame) -> Scores:
        return Scores(self.log_odds(self.encoder.encode(frame)))

    def effects(self, frame: pd.DataFrame) -> Floats:
        """Saabas's rule: each split on a row's way credits its column with the change in value. It is cheap, and
        near to the Shapley values."""
        parts = []
        for leaves in self.forest.leaves(self.encoder.encode(frame)):
            starts = np.arange(len(leaves) + 1) * len(self.forest)
            shape = len(leaves), self._credits.shape[0]
            reached = scipy.sparse.csr_array((np.ones(leaves.size), leaves.ravel(), starts), shape=shape)
            parts.append((reached @ self._credits).toarray())
        return np.concatenate(parts)

    def log_odds(self, encoded: Encoded) -> Floats:
        return self.forest.log_odds(encoded)

    def shapley(self, rows: Encoded, background: Encoded) -> Floats:
        return forest_shapley(self.forest, plain_owners(self.encoder), len(self.encoder.codes), rows, background)

    @cached_property
    def _credits(self) -> "scipy.sparse.csr_array":
        """(leaves of all the trees, columns): what each column is credited with on the way to each leaf."""
        forest = self.forest
        changes = np.diff(forest.values[:, forest.paths].astype(float)).ravel()
        columns = plain_owners(self.encoder)[forest.inputs[:, forest.paths[:, :-1]]].ravel()
        shape = len(forest) * len(forest.paths), len(self.encoder.codes)
        return scipy.sparse.csr_array((changes, (np.arange(len(changes)) // forest.depth, columns)), shape=shape)
