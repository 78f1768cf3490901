"""What any model says of some rows: log-odds, and the probability, answer and confidence δ that follow from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.links import sigmoid


@dataclass(frozen=True, eq=False)
class Scores:
    """Every δ in the project comes from here, so that the app, the command and the report agree to the digit."""

    log_odds: Floats

    def __len__(self) -> int:
        return len(self.log_odds)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Scores":
        return Scores(self.log_odds[rows])

    @cached_property
    def probability(self) -> Floats:
        return sigmoid(self.log_odds)

    @property
    def confidence(self) -> Floats:
        return np.abs(self.probability - 0.5)

    @property
    def positive(self) -> Bools:
        return self.probability > 0.5
