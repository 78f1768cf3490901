"""Does a policy treat some groups differently from others?"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from bqr_core.data.dataset import Dataset
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.gaps import chances_of_lead, equal_rows, holm, newcombe
from bqr_core.stats.intervals import Estimate, Rate
from bqr_core.stats.policies.outcomes import Outcomes
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal
from bqr_core.stats.weights import among
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.groups.grouping import MISSING, group_rows, protected_groups
from bqr_core.studies.training import Run

LEVEL = 0.05
FEW_ROWS = 30
ANSWERS = {"yes": YES, "no": NO, "review": REVIEW}
TREATMENT = (*ANSWERS, "missed", "false_alarms")
BASE_RATE = "positives"


def too_few(rate: Rate) -> bool:
    return equal_rows(rate)[1] < FEW_ROWS


@dataclass(frozen=True, eq=False)
class Group:
    """``rates`` holds each of ``TREATMENT``, the ``BASE_RATE``, and the "error" among decided rows."""

    name: str
    rates: dict[str, Rate]

    @classmethod
    def of(cls, name: str, seen: Outcomes) -> "Group":
        rates = {answer: seen.answered(decision) for answer, decision in ANSWERS.items()}
        mistakes = {"missed": seen.missed, "false_alarms": seen.false_alarms, "error": seen.error}
        return cls(name, rates | mistakes | {BASE_RATE: seen.share_of(True)})

    @property
    def tiny(self) -> bool:
        return too_few(self.rates[BASE_RATE])


@dataclass(frozen=True, eq=False)
class Gap:
    measure: str
    higher: Group
    lower: Group

    @property
    def rates(self) -> tuple[Rate, Rate]:
        return self.higher.rates[self.measure], self.lower.rates[self.measure]

    @property
    def size(self) -> Estimate:
        return newcombe(*self.rates)


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Held-out outcomes in each group of one column. Only clear gaps are kept, the largest first.

    A policy that decides nothing has no gaps, but its model may: ``model_gaps`` are then those of the likelier answers.
    ``absent`` names the groups that have training rows only.
    """

    column: str
    groups: tuple[Group, ...]
    gaps: tuple[Gap, ...]
    base_rate_gaps: tuple[Gap, ...]
    model_gaps: tuple[Gap, ...]
    absent: tuple[str, ...]
    goal: Goal
    class_names: tuple[str, str]

    @property
    def caps(self) -> dict[str, float]:
        caps = {"error": self.goal.max_error, "missed": self.goal.max_missed}
        return {measure: cap for measure, cap in (caps | {"false_alarms": self.goal.max_false_alarms}).items() if cap}

    @property
    def decides(self) -> bool:
        return any(group.rates["error"].total for group in self.groups)

    def rates(self, measure: str) -> list[Rate]:
        return [group.rates[measure] for group in self.groups]

    def summary(self) -> list[dict[str, Any]]:
        """Each group's counts, and the clear gaps by which it leads another, for JSON."""
        return [
            {"group": group.name, "rows": group.rates[BASE_RATE].total}
            | {measure: group.rates[measure].count for measure in (*TREATMENT, BASE_RATE)}
            | {"too_few": group.tiny, "gaps": [_as_json(gap) for gap in self._led_by(group)]}
            for group in self.groups
        ]

    def _led_by(self, group: Group) -> list[Gap]:
        return [gap for gap in (*self.gaps, *self.base_rate_gaps) if gap.higher is group]


def breakdown(run: Run, decision: Decision, column: str) -> Breakdown:
    """Any column will do, one left out of the model too."""
    rows, (codes, names, absent) = run.held_out, _grouped(run, column, decision.policy.goal)
    groups, unaided = (
        tally(codes, names, rows.labels, decisions, decision.evidence.weights)
        for decisions in (decision.decisions, np.where(rows.scores.positive, YES, NO))
    )
    return Breakdown(
        column=column,
        groups=groups,
        gaps=clear_gaps(groups, TREATMENT),
        base_rate_gaps=clear_gaps(groups, [BASE_RATE]),
        model_gaps=() if decision.outcomes.decided.count else clear_gaps(unaided),
        absent=tuple(absent),
        goal=decision.policy.goal,
        class_names=decision.class_names,
    )


def telling_column(dataset: Dataset) -> str | None:
    """A first column to look at: a protected one, or else one with a few named groups if there is one.

    Never texts or pictures, which make no groups, and would be spelt out as their names.
    """
    plain = (column.name for column in dataset.columns if column.kind not in ("text", "picture"))
    named = (column.name for column in dataset.columns if column.kind == "categorical")
    return next(iter((*dataset.choice.roles.protect, *named, *plain)), None)


def tally(
    codes: Ints, names: Sequence[str], labels: Bools, decisions: Ints, weights: Floats | None = None
) -> tuple[Group, ...]:
    return tuple(
        Group.of(name, Outcomes.of(labels[rows], decisions[rows], among(weights, rows)))
        for code, name in (*enumerate(names), (-1, MISSING))
        if (rows := codes == code).any()
    )


def all_gaps(groups: Sequence[Group], measures: Sequence[str] = TREATMENT) -> list[Gap]:
    """Every pair of groups in every measure that varies. With two answers in use, one says all about the other."""
    given = [answer for answer in ANSWERS if any(group.rates[answer].count for group in groups)]
    telling = given if len(given) == len(ANSWERS) else given[:-1]
    gaps = []
    for measure in (measure for measure in measures if measure in telling or measure not in ANSWERS):
        counted = [group for group in groups if equal_rows(group.rates[measure])[1]]
        ranked = sorted(counted, key=lambda group: -group.rates[measure].value)
        if any(group.rates[measure].count for group in ranked):
            gaps += [Gap(measure, *pair) for pair in combinations(ranked, 2)]
    return gaps


def clear_gaps(groups: Sequence[Group], measures: Sequence[str] = TREATMENT) -> tuple[Gap, ...]:
    """If all groups are treated alike, the chance that there is any is at most ``LEVEL``."""
    gaps = all_gaps(groups, measures)
    clear = holm(2 * chances_of_lead([gap.rates for gap in gaps]), LEVEL)  # either group might have led
    return tuple(sorted((gap for gap, kept in zip(gaps, clear, strict=True) if kept), key=lambda gap: -gap.size.value))


def _grouped(run: Run, column: str, goal: Goal) -> tuple[Ints, list[str], list[str]]:
    """Each held-out row's group, the groups' names, and the names of those with training rows only."""
    protected = column in run.dataset.choice.roles.protect
    if protected and goal.in_each_group:  # the very groups that the cap was tested on, which come from all rows
        codes, names = protected_groups(run.dataset.table[column])
        codes = codes[run.held_out.positions]
        return codes, names, [name for code, name in enumerate(names) if code not in codes]
    values, grouping = run.held_out.column(column), protected_groups if protected else group_rows
    codes, names = grouping(values)
    unseen = run.training.column(column).dropna().loc[lambda seen: ~seen.isin(values.unique())]
    return codes, names, grouping(unseen)[1] if len(names) == values.nunique() else []


def _as_json(gap: Gap) -> dict[str, Any]:
    return {"measure": gap.measure, "over": gap.lower.name, "gap": gap.size.value, "interval": list(gap.size.interval)}
