"""Which cases can be decided without a person, and what can be promised about them?

The page, the command and the report all get their policy from ``decide``, and its words from ``sentences.describe``.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

from bqr_core.data.dataset import Dataset
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.policies.costs import cheapest_thresholds, cost_table, review_bars
from bqr_core.stats.policies.outcomes import Outcomes
from bqr_core.stats.policies.policy import CAPPED_CLASS, REVIEW, Goal, Policy, Standing
from bqr_core.studies.decide.caps import Shortfall, capped_policy, shortfalls
from bqr_core.studies.decide.evidence import Evidence, gather_evidence
from bqr_core.studies.decide.money import Costs, MissedAmount, costs_of
from bqr_core.studies.training import Run

DEFAULT_CAP = 0.1
RARE_SHARE = 0.15
# The tests need independent rows drawn like future ones, which only a random split gives.
_STANDINGS: dict[str, Standing] = {"random": "guarantee", "date": "back-test", "group": "estimate"}
_OPTIONAL = {
    "miss_share", "false_alarm_share", "max_missed_amount", "in_each_group", "review_above", "ceiling", "untested",
    "basis",
}  # fmt: skip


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
    missed_amount: MissedAmount | None

    @property
    def looser_caps(self) -> dict[str, float]:
        """The changes to the goal that can be certified now, if there are any."""
        caps = {short.cap: short.looser_cap for short in self.shortfalls if short.looser_cap}
        return caps if len(caps) == len(self.shortfalls) else {}

    def summary(self) -> dict[str, Any]:
        """The policy and its held-out counts, for JSON. Thresholds that vary with the amount are null."""
        seen, policy = self.outcomes, _in_use(self.policy)
        policy["goal"] = _in_use(self.policy.goal)
        if self.policy.goal.costs_vary:
            policy |= {"no_below": None, "yes_above": None, "review_above": self.policy.review_above}
        money = {"cost": self.costs, "missed_amount": self.missed_amount}
        return (
            policy
            | {name: figures.summary() for name, figures in money.items() if figures}
            | {
                "held_out": {
                    "rows": seen.rows,
                    "decided": seen.decided.count,
                    "reviewed": seen.reviewed.count,
                    "unfamiliar": int(self.evidence.unfamiliar.sum()),
                    "missed": seen.missed.count,
                    "false_alarms": seen.false_alarms.count,
                }
            }
        )


def default_goal(dataset: Dataset) -> Goal:
    """A cap on error, unless positives are so rare that always answering no would come close to passing it."""
    return Goal(max_missed=DEFAULT_CAP) if dataset.labels.mean() < RARE_SHARE else Goal(max_error=DEFAULT_CAP)


def decide(run: Run, goal: Goal | None = None, evidence: Evidence | None = None) -> Decision:
    """Set a policy for ``goal`` and score it on the held-out rows. ``evidence`` saves gathering it again."""
    goal, evidence = goal or default_goal(run.dataset), evidence or gather_evidence(run)
    run.dataset.choice.roles.check_goal(goal)
    return decision_on(evidence, goal, _STANDINGS[run.split.kind], _telling_names(run.dataset))


def decision_on(evidence: Evidence, goal: Goal, standing: Standing, class_names: tuple[str, str]) -> Decision:
    policy = choose_policy(goal, evidence, standing)
    decisions = evidence.decisions(policy)
    flattered = evidence.repeats is not None and evidence.repeats.flatter(*_tested_parts(policy, evidence, decisions))
    if flattered and policy.standing == "guarantee":
        policy = replace(policy, standing="estimate")
    return Decision(
        policy=policy,
        evidence=evidence,
        outcomes=Outcomes.of(evidence.labels, decisions, evidence.weights),
        class_names=class_names,
        costs=Costs.of(goal, evidence, decisions) if goal.kind == "costs" else None,
        shortfalls=tuple(shortfalls(goal, evidence)) if policy.standing == "uncertified" else (),
        flattered=flattered,
        decisions=decisions,
        row_costs=costs_of(goal, evidence, decisions) if goal.kind == "costs" else None,
        missed_amount=None if evidence.amounts is None else MissedAmount.of(evidence, decisions),
    )


def choose_policy(goal: Goal, evidence: Evidence, standing: Standing = "guarantee") -> Policy:
    """``standing`` is what a passed test is worth on these rows. A failed one sends every row to review."""
    if goal.kind == "none":
        return Policy()
    if standing == "guarantee" and (not goal.caps or evidence.weights is not None):
        standing = "estimate"  # a future case may weigh more than any seen
    if goal.caps:
        return capped_policy(goal, evidence, standing)
    (policy,) = cheapest_policies(goal, evidence, [1.0 if goal.capacity is None else goal.capacity])
    return replace(policy, standing=standing)


def cheapest_policies(goal: Goal, evidence: Evidence, capacities: list[float]) -> list[Policy]:
    """One for each share of cases that may be reviewed, from the out-of-fold rows."""
    if not goal.costs_vary:
        return [Policy(*pair, goal) for pair in cheapest_thresholds(evidence.cuts, cost_table(goal), capacities)]
    pilot, review = evidence.out_of_fold, goal.review_cost or 0.0
    losses = goal.expected_loss(pilot.probability, pilot.stakes if pilot.amounts is None else pilot.amounts)
    bars = review_bars(losses, pilot.weights, capacities)
    return [Policy(0.0, 1.0, goal, review_above=None if bar is None else max(bar, review)) for bar in bars]


def _tested_parts(policy: Policy, evidence: Evidence, decisions: Ints) -> list[Bools]:
    """The decided rows and, in each group that is promised a cap, the rows that the cap's rate is among."""
    goal, decided = policy.goal, decisions != REVIEW
    groups = [rows for name, rows in evidence.groups.items() if goal.in_each_group and name not in policy.untested]
    among = [decided if CAPPED_CLASS[cap] is None else evidence.counted_by(CAPPED_CLASS[cap]) for cap in goal.caps]
    return [decided, *(rows & part for rows in groups for part in among)]


def _in_use(record: Policy | Goal) -> dict[str, Any]:
    """Its fields, less those for amounts and groups that it leaves unset."""
    unset = asdict(type(record)())
    return {name: value for name, value in asdict(record).items() if name not in _OPTIONAL or value != unset[name]}


def _telling_names(dataset: Dataset) -> tuple[str, str]:
    """The class names, with the target's name in front where they are only codes such as 0 and 1."""
    no, yes = dataset.class_names
    coded = all(name.lstrip("-").isdecimal() for name in (no, yes))
    return (f"{dataset.target} = {no}", f"{dataset.target} = {yes}") if coded else (no, yes)
