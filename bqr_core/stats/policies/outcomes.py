"""What a policy did with labelled rows: each true class against no, review and yes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.intervals import Rate
from bqr_core.stats.policies.policy import NO, REVIEW, YES

_CELLS = np.arange(6).reshape(2, 3)
_MISTAKES = [_CELLS[1, NO], _CELLS[0, YES]]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """``counts[label, decision]``, of shape (2, 3). ``weighted`` holds each row's cell and weight, for the rates."""

    counts: Ints
    weighted: tuple[Ints, Floats] | None = None

    @classmethod
    def of(cls, labels: Bools, decisions: Ints, weights: Floats | None = None) -> "Outcomes":
        cells = 3 * labels + decisions
        return cls(np.bincount(cells, minlength=6).reshape(2, 3), None if weights is None else (cells, weights))

    @property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def reviewed(self) -> Rate:
        return self.answered(REVIEW)

    @property
    def decided(self) -> Rate:
        return self._rate(_CELLS[:, [NO, YES]])

    @property
    def wrong(self) -> Rate:
        """Wrong answers among all rows."""
        return self._rate(_MISTAKES)

    @property
    def error(self) -> Rate:
        """Wrong answers among decided rows."""
        return self._rate(_MISTAKES, _CELLS[:, [NO, YES]])

    @property
    def missed(self) -> Rate:
        """Real positives that are called no without review, among all real positives."""
        return self.within(True, NO)

    @property
    def false_alarms(self) -> Rate:
        return self.within(False, YES)

    def answered(self, decision: int) -> Rate:
        """How many of all rows get a decision."""
        return self._rate(_CELLS[:, decision])

    @property
    def answers(self) -> list[Rate]:
        return [self.answered(decision) for decision in (NO, REVIEW, YES)]

    def share_of(self, label: bool) -> Rate:
        return self._rate(_CELLS[int(label)])

    def wrong_among(self, answer: int) -> Rate:
        """How many of the rows that are answered NO, or YES, are of the other class."""
        return self._rate([_CELLS[int(answer == NO), answer]], _CELLS[:, answer])

    def within(self, label: bool, decision: int) -> Rate:
        """How many of one class's rows get a decision."""
        return self._rate([_CELLS[int(label), decision]], _CELLS[int(label)])

    def _rate(self, some: Ints | Sequence[int], among: Ints = _CELLS) -> Rate:
        if self.weighted is None:
            return Rate(int(self.counts.take(some).sum()), int(self.counts.take(among).sum()))
        cells, weights = self.weighted
        rows = np.isin(cells, among)
        return Rate.of(np.isin(cells[rows], some), weights[rows])
