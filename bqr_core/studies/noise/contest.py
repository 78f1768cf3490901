"""Several methods under several conditions, each on several splits: the result of both of the noise lab's races."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.records import Floats
from bqr_core.words import telling_apart

SPLITS = 3
RIVAL_ALPHA = 2.0


@dataclass(frozen=True, eq=False)
class Contest:
    """``accuracy`` is (splits, conditions, methods), on held-out rows that no twist touched."""

    methods: tuple[str, ...]
    conditions: tuple[str, ...]
    accuracy: Floats
    training_rows: int
    held_out_rows: int

    @property
    def mean(self) -> Floats:
        return self.accuracy.mean(axis=0)

    @property
    def reach(self) -> tuple[Floats, Floats]:
        """How far the worst split lies below the mean, and the best above it."""
        return self.mean - self.accuracy.min(axis=0), self.accuracy.max(axis=0) - self.mean

    @property
    def table(self) -> pd.DataFrame:
        cells = [[f"{mean:{self.form(index)}}" for mean in means] for index, means in enumerate(self.mean)]
        table = pd.DataFrame(cells, index=self.conditions, columns=self.methods)
        return table.assign(Ahead=[self.leader(index) for index in range(len(table))])

    @property
    def basis(self) -> str:
        splits = len(self.accuracy)
        spread = f"the mean of {splits} splits, with bars from the worst to the best" if splits > 1 else "one split"
        return (
            f"Accuracy on {self.held_out_rows:,} held-out rows that we did not twist, after training on "
            f"{self.training_rows:,}: {spread}."
        )

    def form(self, condition: int) -> str:
        """For accuracies: the leader's never rounds to that of a method which it is ahead of."""
        return telling_apart(self.mean[condition].max(), *self.mean[condition])

    def leader(self, condition: int) -> str:
        first, second = np.argsort(-self.mean[condition], kind="stable")[:2]
        return "A tie" if np.isclose(*self.mean[condition, [first, second]]) else self.methods[first]

    def verdict(self, condition: int, setting: str) -> str:
        """Who leads under one condition, which ``setting`` describes, and whether every split agrees."""
        first, second = np.argsort(-self.mean[condition], kind="stable")[:2]
        leads = self.accuracy[:, condition, first] - self.accuracy[:, condition, second]
        steadiness = "on every split" if (leads > 0).all() else "but not on every split, so they may be level"
        form = self.form(condition)
        best, next_best = (f"{self.methods[one]} ({self.mean[condition, one]:{form}})" for one in (first, second))
        if np.isclose(leads.mean(), 0):
            return f"With {setting}, {best} ties with {next_best}."
        return f"With {setting}, {best} is ahead of {next_best} {steadiness if len(leads) > 1 else 'on one split'}."
