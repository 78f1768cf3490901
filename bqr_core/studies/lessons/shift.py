"""A certified policy meets two years of new subscribers. In the second, a rival lures away some who would have stayed.

No column shows it, so the model's answers and its own estimate of their error stay as they were.
"""

from dataclasses import dataclass

import numpy as np

from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.intervals import Rate
from bqr_core.stats.policies.policy import REVIEW, YES, Policy
from bqr_core.stats.policies.sequential import Watch, watch
from bqr_core.studies.lessons.new_cases import NewCases

MONTHS, LAST_QUIET_MONTH = 24, 12
CASES = 1000 * MONTHS
ASKED_LURED = 8  # percent, as the question says


@dataclass(frozen=True, eq=False)
class TwoYears:
    """Each case's month, from 1, and what the policy did with it. ``doubt`` is the model's chance of being wrong."""

    cap: float
    lured: float
    months: Ints
    decided: Bools
    wrong: Bools
    doubt: Floats

    def error(self, first: int, last: int) -> Rate:
        return Rate.of(self.wrong[self._answered(first, last)])

    def expected_error(self, first: int, last: int) -> float:
        return float(self.doubt[self._answered(first, last)].mean())

    def reviewed(self, first: int, last: int) -> Rate:
        return Rate.of(~self.decided[(first <= self.months) & (self.months <= last)])

    def watched(self, month: int) -> Watch:
        """What Monitor's test says at the end of this month, having read each month's outcomes as they came."""
        cases = self._answered(1, month)
        return watch(self.wrong[cases], self.cap, self.months[cases])

    def _answered(self, first: int, last: int) -> Bools:
        return self.decided & (first <= self.months) & (self.months <= last)


def two_years(cases: NewCases, policy: Policy, lured: float, seed: int = 0) -> TwoYears:
    """``lured`` is the share of stayers who now cancel. A higher one keeps a lower one's, and adds to them."""
    assert policy.goal.max_error
    count, chance = len(cases.labels), cases.scores.probability
    months = 1 + np.arange(count) * MONTHS // count
    tempted = np.random.default_rng(seed).random(count) < lured
    labels = cases.labels | (tempted & (months > LAST_QUIET_MONTH))
    decisions = policy.decide(chance, cases.unfamiliar)
    yes = decisions == YES
    doubt = np.where(yes, 1 - chance, chance)
    return TwoYears(policy.goal.max_error, lured, months, decisions != REVIEW, yes != labels, doubt)
