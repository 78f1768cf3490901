"""Which cases can be decided without a person, and what can be promised about them?

The page, the command and the report all get their policy, and every word about it, from ``decide``.
"""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bqr_core.data.dataset import Dataset
from bqr_core.scoring.sentences import rule
from bqr_core.stats.certification import (
    CAPS,
    certify_curve,
    class_cutoff,
    lowest_certifiable,
    more_rows_needed,
    rows_to_certify,
)
from bqr_core.stats.costs import cheapest_thresholds, cost_table
from bqr_core.stats.intervals import Estimate, mean_estimate
from bqr_core.stats.outcomes import Outcomes
from bqr_core.stats.policy import FAILURE_PROBABILITY, NO, REVIEW, YES, Goal, Policy, Standing
from bqr_core.studies.decide import sentences as words
from bqr_core.studies.decide.evidence import HALF_STEP, Evidence, gather_evidence
from bqr_core.studies.training import Run

DEFAULT_CAP = 0.1
RARE_SHARE = 0.15
# The tests need independent rows drawn like future ones, which only a random split gives.
_STANDINGS: dict[str, Standing] = {"random": "guarantee", "date": "back-test", "group": "estimate"}


@dataclass(frozen=True, eq=False)
class Decision:
    """A policy, what it did with the held-out rows, and the plain sentences that say so.

    ``promise`` follows the ``verdict``: what holds for future cases, or what it would take to certify.
    ``looser_caps`` then holds the changes to the goal that can be certified now, if there are any.
    """

    policy: Policy
    evidence: Evidence
    outcomes: Outcomes
    class_names: tuple[str, str]
    cost: Estimate | None
    looser_caps: dict[str, float]
    verdict: str
    promise: str
    rule: str
    by_class: tuple[str, ...]
    warnings: tuple[str, ...]
    assumptions: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """Everything after the verdict, in reading order."""
        return tuple(filter(None, (self.promise, self.rule, *self.by_class, *self.warnings, *self.assumptions)))

    def summary(self) -> dict[str, Any]:
        """The policy and its held-out counts, for JSON."""
        seen = self.outcomes
        return asdict(self.policy) | {
            "held_out": {
                "rows": seen.rows,
                "decided": seen.decided.count,
                "reviewed": seen.reviewed.count,
                "unfamiliar": int(self.evidence.unfamiliar.sum()),
                "missed": seen.missed.count,
                "false_alarms": seen.false_alarms.count,
            }
        }


def default_goal(dataset: Dataset) -> Goal:
    """A cap on error, unless positives are so rare that always answering no would come close to passing it."""
    return Goal(max_missed=DEFAULT_CAP) if dataset.labels.mean() < RARE_SHARE else Goal(max_error=DEFAULT_CAP)


def decide(run: Run, goal: Goal | None = None, evidence: Evidence | None = None) -> Decision:
    """Set a policy for ``goal`` and score it on the held-out rows. ``evidence`` saves gathering it again."""
    goal, evidence = goal or default_goal(run.dataset), evidence or gather_evidence(run)
    policy, names = choose_policy(goal, evidence, _STANDINGS[run.split.kind]), words.telling_names(run.dataset)
    decisions = policy.decide(evidence.probability, evidence.unfamiliar)
    seen, cost = Outcomes.of(evidence.labels, decisions), None
    verdict, promise = words.verdict(seen), words.promise(policy, seen, names)
    shortfalls = _shortfalls(goal, evidence) if policy.standing == "uncertified" else []
    if shortfalls:
        verdict = words.refusal(goal, names)
        promise = " ".join(words.remedy(short, len(run.dataset), names) for short in shortfalls)
    elif goal.kind == "costs":
        costs = cost_table(goal)[evidence.labels.astype(int)]
        rows = np.arange(len(costs))
        cost = mean_estimate(costs[rows, decisions], floor=0.0)
        flat = {answer: float(costs[:, answer].mean()) for answer in (NO, REVIEW, YES)}
        promise = words.cost(cost, float(costs[rows, Policy().decide(evidence.probability)].mean()), flat, names)
    return Decision(
        policy=policy,
        evidence=evidence,
        outcomes=seen,
        class_names=names,
        cost=cost,
        looser_caps=_looser_caps(shortfalls),
        verdict=verdict,
        promise=promise,
        rule=rule(policy, int(evidence.unfamiliar.sum()), names),
        by_class=() if policy.standing == "uncertified" else words.by_class(seen, names),
        warnings=words.warnings(policy, seen, names),
        assumptions=words.assumptions(policy, run),
    )


def choose_policy(goal: Goal, evidence: Evidence, standing: Standing = "guarantee") -> Policy:
    """``standing`` is what a passed test is worth on these rows. A failed one sends every row to review."""
    if goal.kind == "none":
        return Policy()
    if goal.kind in ("costs", "capacity"):
        capacity = 1.0 if goal.capacity is None else goal.capacity
        return Policy(*cheapest_thresholds(evidence.cuts, cost_table(goal), [capacity])[0], goal, "estimate")
    thresholds = _error_thresholds(goal.max_error, evidence) if goal.max_error else _class_thresholds(goal, evidence)
    return Policy(*thresholds, goal, standing) if thresholds else Policy(0.0, 1.0, goal, "uncertified")


def _error_thresholds(cap: float, evidence: Evidence) -> tuple[float, float] | None:
    delta = certify_curve(evidence.curve, cap, evidence.pilot).threshold
    if delta is None:
        return None
    reach = max(delta - HALF_STEP, 0.0)
    return 0.5 - reach, 0.5 + reach


def _class_caps(goal: Goal) -> list[tuple[bool, float, float]]:
    """Each capped class, its cap, and its part of the failure probability."""
    caps = [(label, cap) for label, cap in ((True, goal.max_missed), (False, goal.max_false_alarms)) if cap]
    return [(label, cap, FAILURE_PROBABILITY / len(caps)) for label, cap in caps]


def _class_thresholds(goal: Goal, evidence: Evidence) -> tuple[float, float] | None:
    """A side with no cap keeps the cut at 0.5. Thresholds that pass each other give way to one cut between them."""
    no_below = yes_above = 0.5
    for label, cap, level in _class_caps(goal):
        cutoff = class_cutoff(evidence.leanings(label), cap, level)
        if cutoff is None:
            return None
        if label:
            no_below = max(cutoff - HALF_STEP, 0.0)
        else:
            yes_above = min(1 - cutoff + HALF_STEP, 1.0)
    if no_below <= yes_above:
        return no_below, yes_above
    cut = min(max(0.5, yes_above), no_below)
    return cut, cut


def _looser_caps(shortfalls: list[words.Shortfall]) -> dict[str, float]:
    names = {None: "max_error", True: "max_missed", False: "max_false_alarms"}
    caps = {names[short.label]: short.lowest_cap for short in shortfalls if short.lowest_cap}
    return caps if len(caps) == len(shortfalls) else {}


def _shortfalls(goal: Goal, evidence: Evidence) -> list[words.Shortfall]:
    rows = len(evidence.labels)
    if goal.max_error:
        more = more_rows_needed(evidence.curve, goal.max_error)
        best = lowest_certifiable(evidence.curve, goal.max_error, evidence.pilot)
        offer = (best.max_error, best.n_kept / rows) if best else (None, None)
        return [words.Shortfall(None, evidence.curve.rows, more, *offer)]
    found = []
    for label, cap, level in _class_caps(goal):
        have = int((evidence.labels == label).sum())
        if (more := int(rows_to_certify(0, cap, level)) - have) > 0:
            lowest = next((looser for looser in CAPS if math.pow(1 - looser, have) <= level), None)
            found.append(words.Shortfall(label, have, more, lowest))
    return found
