"""Each cap of a policy, tested on all cases and in each group that it was promised in; and what a cost policy cost."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bqr_core.data.codes import NumberCode
from bqr_core.records import Bools, Floats
from bqr_core.scoring.answers import policy_of
from bqr_core.stats.intervals import Estimate, Rate, skewed_mean_estimate
from bqr_core.stats.policies.costs import row_costs
from bqr_core.stats.policies.policy import CAPPED_CLASS, NO, REVIEW, YES
from bqr_core.stats.policies.sequential import LEVEL, Status, watch
from bqr_core.stats.weights import among, relative
from bqr_core.studies.monitor.cases import Cases
from bqr_core.studies.monitor.sample import Sample

GROUPS_SHARE = 0.5  # of the chance of a false alarm, if any group has a promise
_AMOUNT = "max_missed_amount"


@dataclass(frozen=True, eq=False)
class Mistakes:
    """What one cap counts: the rows that its rate is ``among``, and the ``wrong`` ones.

    Rows of an answer that has no outcomes are ``assumed`` to be right. ``heaviest`` is as for ``watch``.
    """

    among: Bools
    wrong: Bools
    assumed: Bools
    weights: Floats | None
    heaviest: tuple[float, float]

    @classmethod
    def of(cls, cap: str, cases: Cases, sample: Sample) -> "Mistakes":
        decisions, label, model = cases.decisions, CAPPED_CLASS[cap], cases.model
        if label is None:
            risky = scope = decisions != REVIEW
            counted, hoped = sample.used & scope, sample.blind & scope
            wrong = counted & ((decisions == YES) != cases.labels)
        else:
            risky, scope = decisions == (NO if label else YES), np.ones(len(cases), dtype=bool)
            counted, hoped = sample.used & (cases.labels == label), sample.blind & ~risky
            wrong = counted & risky
        weights, most = sample.weights, model.baseline.heaviest if model.baseline else 1.0
        right, mistaken = (most * sample.stands_for[sample.rows & rows].max(initial=1) for rows in (scope, risky))
        if cap == _AMOUNT and isinstance(model.amount, NumberCode):
            weights, ceiling = weights * cases.stakes, policy_of(model).ceiling or model.amount.high
            right, mistaken = right * model.amount.high, mistaken * ceiling
        even = cap != _AMOUNT and relative(weights[(sample.used | sample.blind) & scope]) is None
        return cls(counted | hoped, wrong, sample.blind & scope, None if even else weights, (right, mistaken))

    def rate(self, rows: Bools | bool = True) -> Rate:
        return Rate.of(self.wrong[self.among & rows], among(self.weights, self.among & rows))


@dataclass(frozen=True)
class Breach:
    """It was shown by the cases up to ``alarm``, and most likely began at ``since``, perhaps ``at_once``.

    ``rate`` is from then on or, if that has come back under the cap and so it has ``ended``, up to the alarm.
    """

    since: str
    alarm: str
    at_once: bool
    rate: Rate
    ended: bool
    start: float  # ``since``, on the clock


@dataclass(frozen=True)
class Watched:
    """One cap in one ``group``, or in all cases. If it is ``blind``, its ``rate`` is the best that it could be."""

    cap: str
    limit: float
    group: str | None
    status: Status
    rate: Rate
    blind: bool
    breach: Breach | None = None


@dataclass(frozen=True)
class Cost:
    """The mean cost of a case: ``real``, on the held-out rows, and as these cases' own probabilities foretold it."""

    real: Estimate | None
    held_out: float | None
    foretold: float
    blind: bool


def watch_caps(cases: Cases, sample: Sample) -> Iterator[Watched]:
    """Together they raise a false alarm with a chance of at most ``LEVEL``, whose parts the model alone fixes."""
    policy, baseline = policy_of(cases.model), cases.model.baseline
    caps = {} if policy.standing == "uncertified" else policy.goal.caps
    promised = [(one.column, name) for one in (baseline.groupings if baseline else ()) for name in one.promised]
    members = {
        (parts.column, name): parts.codes == parts.names.index(name)
        for parts in cases.groups
        for name in parts.promised
    }
    for cap, limit in caps.items():
        mistakes, level = Mistakes.of(cap, cases, sample), LEVEL / len(caps)
        yield _watched(cases, mistakes, cap, limit, None, sample.rows, level * (1 - GROUPS_SHARE * bool(promised)))
        for column, name in promised:
            rows = members.get((column, name), np.zeros(len(cases), dtype=bool))
            yield _watched(
                cases, mistakes, cap, limit, f"{column} = {name}", rows, level * GROUPS_SHARE / len(promised)
            )


def _watched(
    cases: Cases, mistakes: Mistakes, cap: str, limit: float, group: str | None, members: Bools, level: float
) -> Watched:
    rows, clock, blind = mistakes.among & members, cases.clock, bool((mistakes.assumed & members).any())
    times, weights = clock.times if clock else np.zeros(len(cases)), among(mistakes.weights, rows)
    test = watch(mistakes.wrong[rows], limit, times[rows], level=level, weights=weights, heaviest=mistakes.heaviest)
    status, breach = "too_early" if blind and test.status == "holding" else test.status, None
    if clock and test.since is not None and test.alarm is not None:
        later = rows & (times >= test.since)
        ended = mistakes.rate(later).value <= limit
        rate = mistakes.rate(later & (times <= test.alarm) if ended else later)
        at_once = test.since <= times[rows].min()
        breach = Breach(clock.text(test.since), clock.text(test.alarm), at_once, rate, ended, test.since)
    return Watched(cap, limit, group, status, mistakes.rate(rows), blind, breach)


def foretold_rate(cap: str, cases: Cases, rows: Bools) -> float:
    """The rate among these rows if each one's probability is true. It needs no outcome."""
    p, decisions, label = cases.scores.probability, cases.decisions, CAPPED_CLASS[cap]
    weights = rows * cases.weights * (cases.stakes if cap == _AMOUNT else 1)
    wrong = p * (decisions == NO) * (label is not False) + (1 - p) * (decisions == YES) * (label is not True)
    total = weights @ (decisions != REVIEW if label is None else p if label else 1 - p)
    return float(weights @ wrong / total) if total else np.nan


def case_costs(cases: Cases, sample: Sample) -> Floats:
    """A case of an answer that has no outcomes is taken to be answered rightly."""
    labels = np.where(sample.blind, cases.decisions == YES, cases.labels)
    return row_costs(policy_of(cases.model).goal, labels, cases.decisions, cases.stakes)


def cost_of(cases: Cases, sample: Sample) -> Cost | None:
    goal, baseline, p = policy_of(cases.model).goal, cases.model.baseline, cases.scores.probability
    if goal.kind != "costs" or not sample.rows.any():
        return None
    if_no, if_yes = (row_costs(goal, np.full(len(p), label), cases.decisions, cases.stakes) for label in (False, True))
    foretold = float(np.average((1 - p) * if_no + p * if_yes, weights=cases.weights * sample.rows))
    rows, real = sample.used | sample.blind, None
    if sample.used.any():
        real = skewed_mean_estimate(case_costs(cases, sample)[rows], sample.weights[rows], floor=0.0)
    return Cost(
        real, baseline.cost if baseline else None, foretold, bool((cases.decisions[sample.blind] != REVIEW).any())
    )
