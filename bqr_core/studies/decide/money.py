"""What a policy costs on the held-out rows, and how much of the amount at stake it misses."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bqr_core.records import Floats, Ints
from bqr_core.stats.intervals import Estimate, Rate, mean_estimate, skewed_mean_estimate
from bqr_core.stats.policies.costs import cheaper_answers, row_costs
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal, Policy
from bqr_core.studies.decide.evidence import Evidence


@dataclass(frozen=True)
class Costs:
    """Mean costs of a held-out case: under the policy, for the likelier answer, and for always NO, REVIEW or YES.

    ``unreviewed`` gives each case the answer that is expected to cost less, and ``saving`` is the policy's over that.
    """

    policy: Estimate
    likelier: float
    always: dict[int, float]
    unreviewed: Estimate
    saving: Estimate

    @classmethod
    def of(cls, goal: Goal, evidence: Evidence, decisions: Ints) -> "Costs":
        def mean(answers: Ints | int) -> float:
            return float(np.average(costs_of(goal, evidence, answers), weights=evidence.weights))

        def estimate(values: Floats, floor: float) -> Estimate:
            if goal.costs_vary or evidence.weights is not None:
                return skewed_mean_estimate(values, evidence.weights, floor=floor)
            return mean_estimate(values, floor=floor)

        cheaper = cheaper_answers(goal, evidence.probability, evidence.stakes)
        ours, unreviewed = costs_of(goal, evidence, decisions), costs_of(goal, evidence, cheaper)
        return cls(
            policy=estimate(ours, 0.0),
            likelier=mean(Policy().decide(evidence.probability)),
            always={answer: mean(answer) for answer in (NO, REVIEW, YES)},
            unreviewed=estimate(unreviewed, 0.0),
            saving=estimate(unreviewed - ours, -np.inf),
        )

    def summary(self) -> dict[str, Any]:
        return {
            **_with_interval("mean", self.policy),
            **_with_interval("review_nothing", self.unreviewed),
            "review_everything": self.always[REVIEW],
        }


@dataclass(frozen=True)
class MissedAmount:
    """The ``total`` amount of the held-out positives, and the ``share`` of it that is answered no.

    ``unreviewed`` is that share if every case got the likelier answer. Weighted rows count as often as they weigh.
    """

    total: float
    share: Rate
    unreviewed: Rate

    @classmethod
    def of(cls, evidence: Evidence, decisions: Ints) -> "MissedAmount":
        amounts = (evidence.stakes * (1 if evidence.weights is None else evidence.weights))[evidence.labels]
        missed, unreviewed = (
            Rate.of(answers[evidence.labels] == NO, amounts)
            for answers in (decisions, Policy().decide(evidence.probability))
        )
        return cls(float(amounts.sum()), missed, unreviewed)

    def summary(self) -> dict[str, Any]:
        shares = _with_interval("share", self.share) | _with_interval("review_nothing", self.unreviewed)
        return {"of": self.total} | shares


def costs_of(goal: Goal, evidence: Evidence, decisions: Ints | int) -> Floats:
    """What each held-out row costs under these decisions."""
    return row_costs(goal, evidence.labels, decisions, evidence.stakes)


def _with_interval(name: str, figure: Estimate | Rate) -> dict[str, Any]:
    known = np.isfinite([figure.value, *figure.interval]).all()
    return {name: figure.value if known else None, f"{name}_interval": list(figure.interval) if known else None}
