"""Which cases can be decided without a person, and what can be promised about them?

The page, the command and the report all get their policy from ``decide``, and its words from ``sentences.describe``.
"""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from bqr_core.data.dataset import Dataset
from bqr_core.records import Floats, Ints
from bqr_core.stats.certification import (
    CAPS,
    certify_curve,
    class_cutoff,
    more_rows_needed,
    promising_cap,
    rows_to_certify,
)
from bqr_core.stats.costs import cheapest_thresholds, cost_table
from bqr_core.stats.intervals import Estimate, mean_estimate
from bqr_core.stats.outcomes import Outcomes
from bqr_core.stats.policy import FAILURE_PROBABILITY, NO, REVIEW, YES, Goal, Policy, Standing
from bqr_core.studies.decide.evidence import HALF_STEP, Evidence, gather_evidence
from bqr_core.studies.training import Run

DEFAULT_CAP = 0.1
RARE_SHARE = 0.15
# The tests need independent rows drawn like future ones, which only a random split gives.
_STANDINGS: dict[str, Standing] = {"random": "guarantee", "date": "back-test", "group": "estimate"}


@dataclass(frozen=True)
class Shortfall:
    """Why a cap failed: on error if ``label`` is None, else on that class. ``looser_cap`` is one that holds today."""

    label: bool | None
    rows: int
    more_rows: int | None
    looser_cap: float | None
    retention: float | None = None


@dataclass(frozen=True)
class Costs:
    """Mean costs of a held-out case: under the policy, for the likelier answer, and for always NO, REVIEW or YES."""

    policy: Estimate
    likelier: float
    always: dict[int, float]


@dataclass(frozen=True, eq=False)
class Decision:
    """A policy, and what it did with the held-out rows. ``shortfalls`` say why its caps could not be certified.

    It is ``flattered`` if so many of those rows repeat training rows that they say little about new cases.
    ``decisions`` and, under a cost goal, ``row_costs`` are each held-out row's. Thresholds alone cannot give them.
    """

    policy: Policy
    evidence: Evidence
    outcomes: Outcomes
    class_names: tuple[str, str]
    costs: Costs | None
    shortfalls: tuple[Shortfall, ...]
    flattered: bool
    decisions: Ints
    row_costs: Floats | None

    @property
    def looser_caps(self) -> dict[str, float]:
        """The changes to the goal that can be certified now, if there are any."""
        names = {None: "max_error", True: "max_missed", False: "max_false_alarms"}
        caps = {names[short.label]: short.looser_cap for short in self.shortfalls if short.looser_cap}
        return caps if len(caps) == len(self.shortfalls) else {}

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
    policy = choose_policy(goal, evidence, _STANDINGS[run.split.kind])
    decisions = policy.decide(evidence.probability, evidence.unfamiliar)
    flattered = evidence.repeats is not None and evidence.repeats.flatter(decisions != REVIEW)
    if flattered and policy.standing == "guarantee":
        policy = replace(policy, standing="estimate")
    return Decision(
        policy=policy,
        evidence=evidence,
        outcomes=Outcomes.of(evidence.labels, decisions),
        class_names=_telling_names(run.dataset),
        costs=_costs(goal, evidence, decisions) if goal.kind == "costs" else None,
        shortfalls=tuple(shortfalls(goal, evidence)) if policy.standing == "uncertified" else (),
        flattered=flattered,
        decisions=decisions,
        row_costs=cost_table(goal)[evidence.labels.astype(int), decisions] if goal.kind == "costs" else None,
    )


def choose_policy(goal: Goal, evidence: Evidence, standing: Standing = "guarantee") -> Policy:
    """``standing`` is what a passed test is worth on these rows. A failed one sends every row to review."""
    if goal.kind == "none":
        return Policy()
    if goal.kind in ("costs", "capacity"):
        capacity = 1.0 if goal.capacity is None else goal.capacity
        thresholds = cheapest_thresholds(evidence.cuts, cost_table(goal), [capacity])[0]
        return Policy(*thresholds, goal, "estimate" if standing == "guarantee" else standing)
    certified = _error_thresholds(goal.max_error, evidence) if goal.max_error else _class_thresholds(goal, evidence)
    return Policy(*certified, goal, standing) if certified else Policy(0.0, 1.0, goal, "uncertified")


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


def _costs(goal: Goal, evidence: Evidence, decisions: Ints) -> Costs:
    each, rows = cost_table(goal)[evidence.labels.astype(int)], np.arange(len(decisions))
    return Costs(
        policy=mean_estimate(each[rows, decisions], floor=0.0),
        likelier=float(each[rows, Policy().decide(evidence.probability)].mean()),
        always={answer: float(each[:, answer].mean()) for answer in (NO, REVIEW, YES)},
    )


def _telling_names(dataset: Dataset) -> tuple[str, str]:
    """The class names, with the target's name in front where they are only codes such as 0 and 1."""
    no, yes = dataset.class_names
    coded = all(name.lstrip("-").isdecimal() for name in (no, yes))
    return (f"{dataset.target} = {no}", f"{dataset.target} = {yes}") if coded else (no, yes)


def shortfalls(goal: Goal, evidence: Evidence) -> list[Shortfall]:
    rows = len(evidence.labels)
    if goal.max_error:
        more = more_rows_needed(evidence.curve, goal.max_error)
        cap = promising_cap(evidence.curve.rows, goal.max_error, evidence.pilot)
        kept = certify_curve(evidence.curve, cap, evidence.pilot).n_kept if cap else 0
        offer = (cap, kept / rows) if kept else (None, None)
        return [Shortfall(None, evidence.curve.rows, more, *offer)]
    found = []
    for label, cap, level in _class_caps(goal):  # these offers rest on counts alone, not on any row's score
        have = int((evidence.labels == label).sum())
        if (more := int(rows_to_certify(0, cap, level)) - have) > 0:
            lowest = next((looser for looser in CAPS if math.pow(1 - looser, have) <= level), None)
            found.append(Shortfall(label, have, more, lowest))
    return found
