"""Caps on rows that weigh differently, on the missed amount, and in each group.

One set of thresholds serves every group, so scoring needs no protected column. The thresholds to try, the ceiling and
the place to start all come from out-of-fold rows. Held-out rows then loosen the threshold until a test first fails.
"""

from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np

from bqr_core.records import Floats
from bqr_core.stats.policies.certification import CAPS, OFFER_POWER
from bqr_core.stats.policies.policy import CAPPED_CLASS, FAILURE_PROBABILITY, Goal
from bqr_core.stats.policies.trials import Trial
from bqr_core.stats.thinning import at_random, evenly
from bqr_core.studies.decide.evidence import DIGITS, HALF_STEP, Evidence, Predicted

# Of the training positives lie at or below the ceiling. A lower one takes fewer rows to test, and reviews more.
CEILING_SHARES = (0.95, 0.9, 0.8, 0.7, 0.6, 0.5)
ROOM_FOR_MISSES = 2  # times the rows that would do if nothing were missed
THRESHOLDS = 200
MOST_PILOT_ROWS = 20_000
SPARE_ROWS = 1.25  # times the rows that an offered cap is expected to need, as amounts vary
_AMOUNT = "max_missed_amount"

ByGroup = dict[str | None, Trial]  # None is all cases together


class Trials:
    """A goal's tests. Every cap, in every tested group and in all cases together, gets an equal part of the level."""

    def __init__(self, goal: Goal, evidence: Evidence) -> None:
        self._goal, self._evidence, self._caps = goal, evidence, goal.caps
        self._groups = list(evidence.groups) if goal.in_each_group else []
        ceilings = _ceilings(evidence.out_of_fold) if goal.max_missed_amount else [None]
        self._set_up(ceilings[-1])
        if limit := goal.max_missed_amount:
            groups, level = self._tested(self._caps)
            have = min(len(self._held_out[_AMOUNT][group]) for group in groups)
            for ceiling in ceilings:
                self._set_up(ceiling)
                if have >= ROOM_FOR_MISSES * self._needed(_AMOUNT, limit, level):
                    break

    @property
    def untested(self) -> tuple[str, ...]:
        """The groups that are too small for any promise."""
        tested = self._tested(self._caps)[0]
        return tuple(group for group in self._groups if group not in tested)

    def bets(self, cap: str) -> bool:
        """Whether its rows weigh differently, so that the test is not exact."""
        return self._pilot[cap][None].weights is not None

    def reach(self, cap: str) -> float | None:
        """The most doubt at which a row may still be answered, or None if no threshold passes."""
        caps = self._caps
        (groups, level), thresholds = self._tested(caps), self._thresholds(cap)
        if cap == "max_error":
            thresholds = thresholds[self._prospects(caps).min(axis=0).argmax() :]
        passes = np.all([self._held_out[cap][group].passes(thresholds, caps[cap], level) for group in groups], axis=0)
        passed = int(np.logical_and.accumulate(passes).sum())
        return min(float(thresholds[passed - 1]), 1.0) if passed else None

    def hardest(self, cap: str) -> tuple[str | None, int, float]:
        """The group that stands most in a failed cap's way, its held-out rows, and the fewest that could pass."""
        groups, level = self._tested(self._caps)
        need, have = self._needed(cap, self._caps[cap], level), self._held_out[cap]
        group = min(groups, key=lambda group: len(have[group]))
        if cap == "max_error" and len(have[group]) >= need:
            group = groups[int(self._prospects(self._caps).max(axis=1).argmin())]
        return group, len(have[group]), need

    def offer(self, cap: str) -> float | None:
        """The lowest looser cap that counts and out-of-fold rows promise. The held-out rows can only refuse it."""
        for looser in (looser for looser in CAPS if looser > self._caps[cap]):
            caps = self._caps | {cap: looser}
            groups, level = self._tested(caps)
            spare = SPARE_ROWS if self.bets(cap) else 1
            if min(len(self._held_out[cap][group]) for group in groups) < spare * self._needed(cap, looser, level):
                continue
            if cap != "max_error" or self._prospects(caps).min(axis=0).max() >= NormalDist().inv_cdf(OFFER_POWER):
                changes: dict[str, Any] = {cap: looser}
                return None if Trials(replace(self._goal, **changes), self._evidence).reach(cap) is None else looser
        return None

    def _set_up(self, ceiling: float | None) -> None:
        self.ceiling, held_out, pilot = ceiling, self._evidence, self._evidence.out_of_fold
        self._held_out = {cap: self._by_group(cap, held_out, len(held_out.labels)) for cap in self._caps}
        self._pilot = {cap: self._by_group(cap, pilot, MOST_PILOT_ROWS) for cap in self._caps}

    def _tested(self, caps: dict[str, float]) -> tuple[list[str | None], float]:
        """As many groups as have rows enough for their part of the level, and that part. The largest is always one."""

        def room(level: float) -> dict[str, float]:
            needs = {cap: self._needed(cap, limit, level) for cap, limit in caps.items()}
            return {group: min(len(self._held_out[cap][group]) / needs[cap] for cap in caps) for group in self._groups}

        for count in range(len(self._groups), 0, -1):
            level = FAILURE_PROBABILITY / (len(caps) * (count + 1))
            spare = room(level)
            largest = sorted(spare, key=spare.__getitem__, reverse=True)[:count]
            if spare[largest[-1]] >= 1 or count == 1:
                return [None, *largest], level
        return [None], FAILURE_PROBABILITY / len(caps)

    def _needed(self, cap: str, limit: float, level: float) -> float:
        return self._pilot[cap][None].rows_needed(limit, level)

    def _thresholds(self, cap: str) -> Floats:
        doubts = self._pilot[cap][None].doubt
        doubts = np.sort(doubts[np.isfinite(doubts)])
        return np.unique([0.0, *(doubts[evenly(len(doubts), THRESHOLDS)] + HALF_STEP), 0.5 + HALF_STEP])

    def _prospects(self, caps: dict[str, float]) -> Floats:
        """(tested groups, thresholds), for the cap on error."""
        (groups, level), thresholds = self._tested(caps), self._thresholds("max_error")
        pilot, held_out, limit = self._pilot["max_error"], self._held_out["max_error"], caps["max_error"]
        return np.array([pilot[group].prospects(thresholds, limit, level, len(held_out[group])) for group in groups])

    def _by_group(self, cap: str, side: Predicted, most: int) -> ByGroup:
        p, label = side.probability, CAPPED_CLASS[cap]
        rows = np.flatnonzero(side.counted_by(label))
        rows = rows[at_random(len(rows), most)]
        doubt = np.minimum(p, 1 - p) if label is None else p if label else 1 - p
        doubt = np.where(side.unfamiliar, np.inf, doubt.round(DIGITS))[rows]
        wrong = ((p > 0.5) != side.labels)[rows] | (label is not None)
        weights = None if side.weights is None else side.weights[rows] / self._evidence.heaviest(label)
        if cap == _AMOUNT and self.ceiling is not None:
            amounts = side.stakes[rows]
            doubt[amounts > self.ceiling] = np.inf
            weights = amounts / (self.ceiling or 1) * (1 if weights is None else weights)
        trial = Trial(doubt, wrong, weights, of_answered=label is None)
        return {None: trial} | {group: trial[side.groups[group][rows]] for group in self._groups}


def _ceilings(pilot: Predicted) -> list[float | None]:
    """No row above the ceiling is answered no, so the largest losses, which a sample rarely holds, cannot be missed."""
    amounts = pilot.stakes[pilot.labels & (pilot.stakes > 0)]
    return np.quantile(amounts, CEILING_SHARES, method="higher").tolist() if len(amounts) else [0.0]
