"""A book of loans whose true rates are known, for the promises on amounts, on weighted rows and in each group."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from bqr_core.records import Bools, Floats
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal, Policy
from bqr_core.studies.decide.caps import shortfalls
from bqr_core.studies.decide.decision import choose_policy
from bqr_core.studies.decide.evidence import Evidence

GROUPS = {"large": 0.6, "middling": 0.25, "small": 0.14, "tiny": 0.01}


@dataclass(frozen=True)
class Book:
    """Amounts are log-normal, or Pareto with no finite variance. The model is too sure, and too kind to large loans.

    In all but the largest group it is partly blind. If ``weighted``, the rows of those groups weigh 4.
    """

    pareto: bool = False
    weighted: bool = False

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[Scores, Floats, dict[str, Any]]:
        """The model's scores, the true chances, and the rows' amounts, weights and groups."""
        size = rng.exponential(1 / 1.2, rows) if self.pareto else rng.normal(0, 1.5, rows)
        group = rng.choice(len(GROUPS), rows, p=list(GROUPS.values()))
        truth = rng.normal(-0.5, 3.0, rows)
        said = 1.5 * (truth - 0.6 * size + (group > 0) * rng.normal(0, 2, rows))
        roles = {
            "amounts": 1000 * np.exp(size),
            "weights": np.where(group > 0, 4.0, 1.0) if self.weighted else None,
            "groups": {name: group == place for place, name in enumerate(GROUPS)},
        }
        return Scores(said), expit(truth), roles

    def evidence(self, rows: int, rng: np.random.Generator) -> Evidence:
        (said, chance, roles), (pilot, pilot_chance, pilot_roles) = self.draw(rows, rng), self.draw(3 * rows, rng)
        labels, pilot_labels = rng.random(rows) < chance, rng.random(3 * rows) < pilot_chance
        return Evidence.of(said, labels, np.zeros(rows, dtype=bool), pilot, pilot_labels, pilot_roles, **roles)

    def judge(self, policy: Policy, wanted: Goal) -> tuple[float, bool]:
        """The true retention, and whether any of the caps that were ``wanted`` is broken."""
        said, chance, roles = self._population
        decisions, amounts = policy.decide(said.probability, amounts=roles["amounts"]), roles["amounts"]
        missed, alarms, decided = chance * (decisions == NO), (1 - chance) * (decisions == YES), decisions != REVIEW
        rates = {
            "max_error": (missed + alarms, decided),
            "max_missed": (missed, chance),
            "max_missed_amount": (missed * amounts, chance * amounts),
            "max_false_alarms": (alarms, 1 - chance),
        }
        weights = roles["weights"] if self.weighted else np.ones(len(chance))
        promised: list[Bools] = [rows for name, rows in roles["groups"].items() if name not in policy.untested]
        broken = any(
            counted @ rates[name][0] > cap * (counted @ rates[name][1])
            for name, cap in wanted.caps.items()
            for counted in (weights, *(weights * rows for rows in promised if wanted.in_each_group))
        )
        return float(np.average(decided, weights=weights)), broken

    @cached_property
    def _population(self) -> tuple[Scores, Floats, dict[str, Any]]:
        return self.draw(100_000, np.random.default_rng(1))


def try_goal(goal: Goal, book: Book, rows: int, samples: int, wanted: Goal | None) -> tuple[float, float, float]:
    """A user asks for a goal and, if it is refused, takes the caps that the page offers.

    Gives the share of samples that end certified, the mean true retention, and the share that end with a broken cap:
    one of the policy's own or, to show what a goal does not promise, one of ``wanted``.
    """
    rng, results = np.random.default_rng(0), []
    for _ in range(samples):
        policy = choose_policy(goal, evidence := book.evidence(rows, rng))
        if policy.standing == "uncertified":
            offers: dict[str, Any] = {short.cap: short.looser_cap for short in shortfalls(goal, evidence)}
            policy = choose_policy(replace(goal, **offers), evidence) if all(offers.values()) else policy
        results.append((policy.standing != "uncertified", *book.judge(policy, wanted or policy.goal)))
    certified, retention, broken = np.mean(results, axis=0).tolist()
    return certified, retention, broken


_AMOUNT, _MISSED, _ERROR = Goal(max_missed_amount=0.15), Goal(max_missed=0.15), Goal(max_error=0.1)
PROMISES = {
    "15% of the amount missed, log-normal": (_AMOUNT, Book(), None),
    "15% of the amount missed, Pareto": (_AMOUNT, Book(pareto=True), None),
    "15% missed, in each group": (replace(_MISSED, in_each_group=True), Book(), None),
    "10% error, in each group": (replace(_ERROR, in_each_group=True), Book(), None),
    "15% missed, weighted rows": (_MISSED, Book(weighted=True), None),
    "10% error, weighted rows": (_ERROR, Book(weighted=True), None),
    "15% missed, judged by amount (no guarantee)": (_MISSED, Book(), _AMOUNT),
    "15% missed, judged in each group (no guarantee)": (_MISSED, Book(), replace(_MISSED, in_each_group=True)),
}
