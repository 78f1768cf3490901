"""The thresholds at which a goal's caps pass their tests on the held-out rows, and why there may be none.

Equal rows taken together get the exact tests of ``certification``. Amounts, weights and groups get ``Trials``.
"""

import math
from dataclasses import dataclass

from bqr_core.stats.policies.certification import (
    CAPS,
    certify_curve,
    class_cutoff,
    more_rows_needed,
    promising_cap,
    rows_to_certify,
)
from bqr_core.stats.policies.policy import CAPPED_CLASS, FAILURE_PROBABILITY, Goal, Policy, Standing
from bqr_core.studies.decide.evidence import HALF_STEP, Evidence
from bqr_core.studies.decide.trials import Trials


@dataclass(frozen=True)
class Shortfall:
    """Why the goal's ``cap`` failed, on so many held-out ``rows``. ``looser_cap`` is one that holds today.

    ``group`` names the group that those rows are, if it is not all cases. The count of ``more_rows`` may be ``rough``.
    """

    cap: str
    rows: int
    more_rows: int | None
    looser_cap: float | None
    retention: float | None = None
    group: str | None = None
    rough: bool = False

    @property
    def label(self) -> bool | None:
        return CAPPED_CLASS[self.cap]


def capped_policy(goal: Goal, evidence: Evidence, standing: Standing) -> Policy:
    """A side with no cap keeps the cut at 0.5. Thresholds that pass each other give way to one cut between them."""
    trials = Trials(goal, evidence) if needs_trials(goal, evidence) else None
    reaches: dict[bool | None, float] = {}
    for cap in goal.caps:
        reach = trials.reach(cap) if trials else _exact_reach(goal, cap, evidence)
        if reach is None:
            return Policy(0.0, 1.0, goal, "uncertified")
        reaches[CAPPED_CLASS[cap]] = min(reach, reaches.get(CAPPED_CLASS[cap], 1.0))
    both = min(reaches.get(None, 0.5), 0.5)
    no_below, yes_above = reaches.get(True, both), 1 - reaches.get(False, both)
    if no_below > yes_above:
        no_below = yes_above = min(max(0.5, yes_above), no_below)
    if trials is None:
        return Policy(no_below, yes_above, goal, standing)
    return Policy(no_below, yes_above, goal, standing, ceiling=trials.ceiling, untested=trials.untested)


def needs_trials(goal: Goal, evidence: Evidence) -> bool:
    return bool(goal.max_missed_amount or goal.in_each_group or evidence.weights is not None)


def shortfalls(goal: Goal, evidence: Evidence) -> list[Shortfall]:
    if needs_trials(goal, evidence):
        trials = Trials(goal, evidence)
        return [_failed_trial(trials, cap) for cap in goal.caps if trials.reach(cap) is None]
    if goal.max_error:
        more = more_rows_needed(evidence.curve, goal.max_error)
        offer = promising_cap(evidence.curve.rows, goal.max_error, evidence.pilot)
        kept = certify_curve(evidence.curve, offer, evidence.pilot).n_kept if offer else 0
        retention = kept / len(evidence.labels) if kept else None
        return [Shortfall("max_error", evidence.curve.rows, more, offer if kept else None, retention)]
    found, level = [], FAILURE_PROBABILITY / len(goal.caps)
    for cap, limit in goal.caps.items():  # these offers rest on counts alone, not on any row's score
        have = int((evidence.labels == CAPPED_CLASS[cap]).sum())
        if (more := int(rows_to_certify(0, limit, level)) - have) > 0:
            lowest = next((looser for looser in CAPS if math.pow(1 - looser, have) <= level), None)
            found.append(Shortfall(cap, have, more, lowest))
    return found


def _exact_reach(goal: Goal, cap: str, evidence: Evidence) -> float | None:
    """How far in from 0 or 1 a probability may lie and still be answered."""
    if (label := CAPPED_CLASS[cap]) is None:
        delta = certify_curve(evidence.curve, goal.caps[cap], evidence.pilot).threshold
        return None if delta is None else 0.5 - max(delta - HALF_STEP, 0.0)
    cutoff = class_cutoff(evidence.leanings(label), goal.caps[cap], FAILURE_PROBABILITY / len(goal.caps))
    return None if cutoff is None else max(cutoff - HALF_STEP, 0.0)


def _failed_trial(trials: Trials, cap: str) -> Shortfall:
    group, have, need = trials.hardest(cap)
    more = max(int(need) - have, math.ceil(have / 10)) if math.isfinite(need) else None
    counting = CAPPED_CLASS[cap] is not None or need > have  # else there are rows enough, and too many are wrong
    rough = trials.bets(cap) or cap == "max_error"
    return Shortfall(cap, have, more if counting else None, trials.offer(cap), group=group, rough=rough)
