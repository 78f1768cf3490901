"""Each model's figures on the same held-out rows under one goal, and its paired differences from the others.

The page, the command and the report all get their numbers from ``compare``, and their words from ``sentences``.
"""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from bqr_core.records import MODELS, Floats
from bqr_core.stats.intervals import Estimate
from bqr_core.stats.paired import auc_difference, cost_difference, mean_difference
from bqr_core.stats.policies.policy import REVIEW, YES, Goal
from bqr_core.stats.reliability import Reliability
from bqr_core.stats.scores import auc
from bqr_core.stats.weights import relative
from bqr_core.studies.compare.field import CURRENT, Field, losses
from bqr_core.studies.decide.decision import Decision, decide
from bqr_core.studies.training import Run
from bqr_core.words import quoted

Verdict = Literal["better", "worse", "no clear difference"]


@dataclass(frozen=True)
class Measure:
    """``name`` is its key in the JSON."""

    name: str
    label: str
    higher_is_better: bool


AUC = Measure("auc", "AUC", True)
LOG_LOSS = Measure("log_loss", "Log-loss", False)
DECIDED = Measure("decided", "Share decided", True)
COST = Measure("cost", "Cost per case", False)
MISTAKES = Measure("mistakes", "Share answered wrongly", False)
_MEASURE_OF_GOAL = {"error": DECIDED, "classes": DECIDED, "costs": COST, "capacity": MISTAKES, "none": MISTAKES}


@dataclass(frozen=True)
class Difference:
    """One model's figure less another's."""

    measure: Measure
    gap: Estimate

    @property
    def verdict(self) -> Verdict:
        low, high = self.gap.interval
        if low <= 0 <= high:
            return "no clear difference"
        return "better" if (low > 0) == self.measure.higher_is_better else "worse"

    def reversed(self) -> "Difference":
        low, high = self.gap.interval
        return Difference(self.measure, Estimate(-self.gap.value, (-high, -low)))


@dataclass(frozen=True, eq=False)
class Entry:
    """One model. ``against`` holds its differences from BQR and from the current score, by their names."""

    name: str
    words: str
    run: Run
    decision: Decision
    figures: dict[Measure, float]
    reliability: Reliability
    against: dict[str, dict[Measure, Difference]]

    @property
    def label(self) -> str:
        return label_of(self.words)


@dataclass(frozen=True, eq=False)
class Comparison:
    """``measure`` is the one that the goal is about."""

    entries: dict[str, Entry]
    goal: Goal
    measure: Measure
    challenger: str
    recommended: str

    @property
    def measures(self) -> tuple[Measure, ...]:
        return self.measure, AUC, LOG_LOSS

    @property
    def none_certified(self) -> bool:
        return all(entry.decision.policy.standing == "uncertified" for entry in self.entries.values())

    def summary(self) -> list[dict[str, Any]]:
        """For JSON."""
        return [
            {"name": entry.name}
            | {measure.name: entry.figures[measure] for measure in (AUC, LOG_LOSS, self.measure)}
            | {"calibration_error": entry.reliability.error, "standing": entry.decision.policy.standing}
            | {"recommended": entry.name == self.recommended}
            | {f"against_{other}": _summary(entry.against.get(other)) for other in ("bqr", CURRENT)}
            for entry in self.entries.values()
        ]


def label_of(words: str) -> str:
    """A model's name in a sentence, as it stands on its own."""
    bare = words.removeprefix("the ")
    return bare[0].upper() + bare[1:]


def compare(field: Field, goal: Goal) -> Comparison:
    held_out, measure = field.runs["bqr"].held_out, _MEASURE_OF_GOAL[goal.kind]
    labels, weights = held_out.labels, relative(held_out.weights)
    decisions = {name: decide(run, goal, field.evidence[name]) for name, run in field.runs.items()}
    log_odds = {name: run.held_out.scores.log_odds for name, run in field.runs.items()}
    by_row = {
        name: {measure: _by_row(measure, decisions[name]), LOG_LOSS: losses(run.held_out)}
        for name, run in field.runs.items()
    }

    def differences(name: str, other: str) -> dict[Measure, Difference]:
        gaps = {
            each: (cost_difference if each is COST else mean_difference)(values, by_row[other][each], weights)
            for each, values in by_row[name].items()
        }
        gaps[AUC] = auc_difference(labels, log_odds[name], log_odds[other], weights)
        return {each: Difference(each, gap) for each, gap in gaps.items()}

    def entry(name: str, run: Run) -> Entry:
        means = {each: float(np.average(values, weights=weights)) for each, values in by_row[name].items()}
        return Entry(
            name=name,
            words=MODELS.get(name) or f"the current score {quoted(run.dataset.choice.roles.current_score or '')}",
            run=run,
            decision=decisions[name],
            figures=means | {AUC: auc(labels, log_odds[name], weights)},
            reliability=Reliability.of(run.held_out.scores.probability, labels, weights),
            against={other: differences(name, other) for other in field.runs.keys() & {"bqr", CURRENT} - {name}},
        )

    entries = {name: entry(name, run) for name, run in field.runs.items()}
    return Comparison(entries, goal, measure, field.challenger, field.recommended)


def _by_row(measure: Measure, decision: Decision) -> Floats:
    if decision.row_costs is not None:
        return decision.row_costs
    decided = decision.decisions != REVIEW
    wrong = decided & ((decision.decisions == YES) != decision.evidence.labels)
    return (decided if measure is DECIDED else wrong).astype(float)


def _summary(differences: dict[Measure, Difference] | None) -> dict[str, Any] | None:
    if differences is None:
        return None
    return {
        measure.name: {
            "difference": each.gap.value,
            "interval": [end if math.isfinite(end) else None for end in each.gap.interval],
            "verdict": each.verdict,
        }
        for measure, each in differences.items()
    }
