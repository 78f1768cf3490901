"""Did the promise hold? The page, the command and its report all get their answer from ``check``."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bqr_core.models.model import Model
from bqr_core.records import Bools
from bqr_core.scoring.answers import policy_of
from bqr_core.stats.intervals import Estimate, Rate, skewed_mean_estimate
from bqr_core.stats.policies.policy import NO, REVIEW, YES
from bqr_core.stats.policies.sequential import Status
from bqr_core.studies.monitor.cases import Cases
from bqr_core.studies.monitor.changes import Changes, find_changes
from bqr_core.studies.monitor.columns import Parts
from bqr_core.studies.monitor.promise import Cost, Mistakes, Watched, case_costs, cost_of, foretold_rate, watch_caps
from bqr_core.studies.monitor.sample import Sample, sample_of
from bqr_core.words import counted, listed, quoted

ERROR, COST = "max_error", "cost"


@dataclass(frozen=True, eq=False)
class Series:
    """One ``measure``, a cap's name or ``COST``, in each period or group, beside its cap or its held-out ``limit``.

    ``rows`` counts the cases behind each ``observed`` figure, and ``foretold`` is from the probabilities alone.
    """

    measure: str
    column: str
    limit: float | None
    names: tuple[str, ...]
    rows: tuple[int, ...]
    observed: tuple[Estimate, ...]
    foretold: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Check:
    """Of the file's ``rows``, some were ``seen`` and are left out. Of the ``fresh`` ones, some are ``labelled``.

    ``answers`` are their NO, REVIEW and YES. ``error`` is among the automatic answers whose outcomes count, and
    ``foretold`` gives each rate with no outcome.
    """

    model: Model
    rows: int
    seen: int
    fresh: int
    labelled: int
    answers: tuple[Rate, ...]
    unfamiliar: int
    error: Rate
    foretold: dict[str, float]
    watched: tuple[Watched, ...]
    cost: Cost | None
    periods: tuple[Series, ...]
    groups: tuple[Series, ...]
    changes: Changes
    keys: dict[str, int]
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def status(self) -> Status | Literal["no_promise"]:
        found = {each.status for each in self.watched}
        return next((status for status in ("broken", "too_early", "holding") if status in found), "no_promise")

    @property
    def worst(self) -> Watched | None:
        """The first test with the status of the whole, on all cases if there is one."""
        alike = [each for each in self.watched if each.status == self.status]
        return min(alike, key=lambda each: each.group is not None, default=None)


def check(cases: Cases) -> Check:
    sample = sample_of(cases, cases.fresh)
    watched, cost = tuple(watch_caps(cases, sample)), cost_of(cases, sample)
    caps = policy_of(cases.model).goal.caps if watched else {}
    limits: dict[str, float | None] = {**caps} or ({COST: cost.held_out} if cost else {ERROR: None})
    fresh, periods = int(sample.rows.sum()), []
    if cases.clock and fresh:
        periods.append(cases.clock.periods(int(sample.used.sum()) or fresh))

    def series(partitions: list[Parts]) -> tuple[Series, ...]:
        every = (_series(cases, sample, parts, *limit) for parts in partitions for limit in limits.items())
        return tuple(each for each in every if any(each.rows) or not np.isnan(each.foretold).all())

    return Check(
        model=cases.model,
        rows=len(cases),
        seen=int((cases.seen.trained | cases.seen.tested).sum()),
        fresh=fresh,
        labelled=int((sample.rows & cases.known).sum()),
        answers=tuple(Rate.of(cases.decisions[sample.rows] == answer) for answer in (NO, REVIEW, YES)),
        unfamiliar=int((cases.unfamiliar & sample.rows).sum()),
        error=Mistakes.of(ERROR, cases, sample).rate(sample.used),
        foretold={cap: foretold_rate(cap, cases, sample.rows) for cap in (ERROR, *caps)},
        watched=watched,
        cost=cost,
        periods=series(periods),
        groups=series(list(cases.groups) if fresh else []),
        changes=find_changes(cases, sample),
        keys=cases.truth.keys,
        warnings=(*cases.warnings, *sample.warnings),
        notes=(*sample.notes, _order_note(cases), *cases.notes),
    )


def _series(cases: Cases, sample: Sample, parts: Parts, measure: str, limit: float | None) -> Series:
    members = {
        name: rows for code, name in enumerate(parts.names) if (rows := sample.rows & (parts.codes == code)).any()
    }
    sizes, observed = zip(*map(_observer(cases, sample, measure), members.values()), strict=True)
    foretold = tuple(np.nan if measure == COST else foretold_rate(measure, cases, rows) for rows in members.values())
    return Series(measure, parts.column, limit, tuple(members), sizes, observed, foretold)


def _observer(cases: Cases, sample: Sample, measure: str) -> Callable[[Bools], tuple[int, Estimate]]:
    """From some rows to how many of them count, and their figure."""
    if measure != COST:
        mistakes = Mistakes.of(measure, cases, sample)
        return lambda rows: ((rate := mistakes.rate(rows)).total, Estimate(rate.value, rate.interval))
    costs = case_costs(cases, sample)

    def mean_cost(members: Bools) -> tuple[int, Estimate]:
        rows = members & (sample.used | sample.blind)
        if not rows.any():
            return 0, Estimate(np.nan, (np.nan, np.nan))
        return int(rows.sum()), skewed_mean_estimate(costs[rows], sample.weights[rows], floor=0.0)

    return mean_cost


def _order_note(cases: Cases) -> str:
    if cases.clock is None:
        return (
            "No column puts the cases in time order, and a file's own order is not trusted. So they are one batch, in "
            "which a good past can hide a recent turn. Name a date or a period's number with --by, or give a file "
            "for each period."
        )
    if files := cases.clock.files:
        return f"No column puts the cases in time order, so the files' order does: {listed(files.names, most=6)}."
    undated = int(cases.clock.values.isna().sum())
    late = f", and {counted(undated, 'row')} without one as the latest" * bool(undated)
    return f"Cases are taken in the order of {quoted(cases.clock.column)}{late}."
