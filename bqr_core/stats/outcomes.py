"""What a policy did with labelled rows: each true class against no, review and yes."""

from dataclasses import dataclass

import numpy as np

from bqr_core.records import Bools, Ints
from bqr_core.stats.intervals import Rate
from bqr_core.stats.policy import NO, REVIEW, YES


@dataclass(frozen=True, eq=False)
class Outcomes:
    """``counts[label, decision]``, of shape (2, 3)."""

    counts: Ints

    @classmethod
    def of(cls, labels: Bools, decisions: Ints) -> "Outcomes":
        return cls(np.bincount(3 * labels + decisions, minlength=6).reshape(2, 3))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def reviewed(self) -> Rate:
        return Rate(int(self.counts[:, REVIEW].sum()), self.rows)

    @property
    def decided(self) -> Rate:
        return Rate(self.rows - self.reviewed.count, self.rows)

    @property
    def error(self) -> Rate:
        """Wrong answers among decided rows."""
        return Rate(self.missed.count + self.false_alarms.count, self.decided.count)

    @property
    def missed(self) -> Rate:
        """Real positives that are called no without review, among all real positives."""
        return self.within(True, NO)

    @property
    def false_alarms(self) -> Rate:
        return self.within(False, YES)

    def wrong_among(self, answer: int) -> Rate:
        """How many of the rows that are answered NO, or YES, are of the other class."""
        return Rate(int(self.counts[int(answer == NO), answer]), int(self.counts[:, answer].sum()))

    def within(self, label: bool, decision: int) -> Rate:
        """How many of one class's rows get a decision."""
        return Rate(int(self.counts[int(label), decision]), int(self.counts[int(label)].sum()))
