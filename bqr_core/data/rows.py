"""One side of a split: its features and labels and, once there is a model, its scores."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from bqr_core.data.codes import NumberCode
from bqr_core.data.dataset import Dataset
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.heads import Prediction, with_heads
from bqr_core.stats.log_odds import Scores


@dataclass(frozen=True, eq=False)
class Selection:
    """A dataset's rows at ``positions``. Cells are copied only when asked for, so a large table is held once."""

    dataset: Dataset
    positions: Ints

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, places: Ints | Bools | slice) -> Self:
        return replace(self, positions=self.positions[places])

    @property
    def features(self) -> pd.DataFrame:
        return self.dataset.features.iloc[self.positions]

    @cached_property
    def labels(self) -> Bools:
        return self.dataset.labels[self.positions]

    @cached_property
    def corrected_labels(self) -> Bools:
        """To learn from, and never to judge by."""
        return self.dataset.corrected_labels[self.positions]

    @property
    def weights(self) -> Floats | None:
        name = self.dataset.choice.roles.weight
        return self.column(name).to_numpy(float) if name else None

    @property
    def amounts(self) -> Floats | None:
        name = self.dataset.choice.roles.amount
        return self.column(name).to_numpy(float) if name else None

    @property
    def amount_code(self) -> NumberCode | None:
        """What a model has to know of these rows' amounts, to read those of new rows."""
        amount = self.dataset.amount
        return NumberCode.fit(amount, self.column(amount.name), n_ramps=0) if amount else None

    def column(self, name: str) -> pd.Series:
        """Any column of the table, one that the model does not use too."""
        return self.dataset.table[name].iloc[self.positions]

    def scored(self, scores: Scores) -> "Rows":
        return Rows(self.dataset, self.positions, scores)


@dataclass(frozen=True, eq=False)
class Rows(Selection):
    """Labelled rows, with the scores of a model that had not seen their labels."""

    scores: Scores

    def __getitem__(self, places: Ints | Bools | slice) -> Self:
        return replace(self, positions=self.positions[places], scores=self.scores[places])

    @property
    def wrong(self) -> Bools:
        return self.scores.positive != self.labels

    @property
    def heads(self) -> Prediction:
        """The scores with their quantiles, for a study that needs those."""
        return with_heads(self.scores)
