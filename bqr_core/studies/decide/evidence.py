"""What a run has to say about policies, whatever the goal. Gathered once, so that a slider answers from it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.matching import Writing, match_rows
from bqr_core.data.repeats import Repeats, find_repeats
from bqr_core.data.rows import Rows
from bqr_core.records import Bools, Floats, Ints
from bqr_core.scoring.familiarity import Unfamiliar, unfamiliar
from bqr_core.stats.log_odds import Scores
from bqr_core.stats.policies.costs import Cuts
from bqr_core.stats.policies.policy import Policy, usable
from bqr_core.stats.retention import Retention, retain
from bqr_core.stats.weights import LIGHTEST
from bqr_core.studies.groups.grouping import MISSING, protected_groups
from bqr_core.studies.training import Run

# Thresholds are chosen among rounded scores and placed half a step away from them. Otherwise the row that set a
# threshold would sit exactly on it, and could change sides with the last bit of a later prediction.
DIGITS = 9
HALF_STEP = 0.5 * 10**-DIGITS


@dataclass(frozen=True, eq=False, kw_only=True)
class Predicted:
    """Labelled rows as a policy meets them. ``groups`` marks the rows of each group of the protected columns."""

    probability: Floats
    labels: Bools
    unfamiliar: Bools
    amounts: Floats | None = None
    weights: Floats | None = None
    groups: dict[str, Bools] = field(default_factory=dict)

    @cached_property
    def stakes(self) -> Floats:
        """The amounts to count with: 0 where there is none."""
        return np.zeros(len(self.labels)) if self.amounts is None else np.where(usable(self.amounts), self.amounts, 0.0)

    def counted_by(self, label: bool | None) -> Bools:
        """The rows that can test a cap on one class's mistakes or, with None, on error."""
        return ~self.unfamiliar if label is None else self.labels == label

    def decisions(self, policy: Policy) -> Ints:
        return policy.decide(self.probability, self.unfamiliar, self.amounts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence(Predicted):
    """The held-out rows, with ``curve`` over the familiar ones; ``pilot`` and ``cuts`` come from ``out_of_fold`` rows.

    ``unfamiliar_in`` counts the unfamiliar rows by the column that makes them so, most first.
    """

    curve: Retention
    out_of_fold: Predicted
    pilot: Retention
    cuts: Cuts
    unfamiliar_in: tuple[tuple[str, int], ...] = ()
    repeats: Repeats | None = None

    @classmethod
    def of(
        cls, held_out: Scores, labels: Bools, strange: Bools, pilot: Scores, pilot_labels: Bools,
        pilot_roles: dict[str, Any] | None = None, **more: Any,
    ) -> "Evidence":  # fmt: skip
        """``pilot_roles`` are the out-of-fold rows' amounts, weights and groups."""
        known = np.zeros(len(pilot), dtype=bool)
        others = Predicted(probability=pilot.probability, labels=pilot_labels, unfamiliar=known, **pilot_roles or {})
        return cls(
            probability=held_out.probability,
            labels=labels,
            unfamiliar=strange,
            curve=_curve(held_out[~strange], labels[~strange]),
            out_of_fold=others,
            pilot=_curve(pilot, pilot_labels),
            cuts=Cuts.of(pilot.probability, pilot_labels, others.weights),
            **more,
        )

    def leanings(self, label: bool) -> Floats:
        """Each row's probability of its own class. An unfamiliar row is never answered, so it is safe at 1."""
        toward = self.probability if label else 1 - self.probability
        return np.where(self.unfamiliar, 1.0, toward.round(DIGITS))[self.labels == label]

    def heaviest(self, label: bool | None) -> float:
        """The largest weight, on either side, among the rows that a cap counts."""
        sides = (self, self.out_of_fold)
        weights = [side.weights[side.counted_by(label)].max(initial=0) for side in sides if side.weights is not None]
        return float(max(weights, default=0)) or 1.0


@dataclass(frozen=True, eq=False)
class HeldOutChecks:
    """What holds for every model of the same columns and split. ``respelt`` rows are read as ``cells`` when scored."""

    strange: Unfamiliar
    respelt: Bools
    cells: pd.DataFrame
    repeats: Repeats


def check_held_out(run: Run) -> HeldOutChecks:
    """The held-out rows as a scored file would have them. There, an unseen level such as 0 may be read as N."""
    model, cells = run.model, run.held_out.dataset.features_and_amount.iloc[run.held_out.positions]
    doubts = [doubt.among(run.held_out.positions) for doubt in run.dataset.doubts]
    strange = at_first = unfamiliar(model, cells, doubts)
    if at_first.mask.any():
        matched = match_rows(model.needs.codes, cells, Writing())
        strange, cells = unfamiliar(model, matched.typed, (*doubts, *matched.doubts)), matched.typed
    respelt = at_first.mask & ~strange.mask
    return HeldOutChecks(strange, respelt, cells[respelt], find_repeats(run.dataset, run.split))


def gather_evidence(run: Run, checks: HeldOutChecks | None = None) -> Evidence:
    held_out, training, checks = run.held_out, run.training, checks or check_held_out(run)
    scores, strange = Scores(held_out.scores.log_odds.copy()), checks.strange
    if checks.respelt.any():
        scores.log_odds[checks.respelt] = run.model.predict(checks.cells).log_odds
    counts = Counter[str]()
    for finding in strange.findings:
        counts[finding.code.column.name] += int(finding.rows.sum())
    groups = dict(_protected_groups(run.dataset))

    def roles(rows: Rows) -> dict[str, Any]:
        own = {name: members[rows.positions] for name, members in groups.items()}
        weights = None if rows.weights is None else np.maximum(rows.weights, LIGHTEST)
        return {"amounts": rows.amounts, "weights": weights, "groups": own}

    return Evidence.of(
        scores, held_out.labels, strange.mask, training.scores, training.labels, roles(training),
        unfamiliar_in=tuple(counts.most_common()), repeats=checks.repeats, **roles(held_out),
    )  # fmt: skip


def _protected_groups(dataset: Dataset) -> Iterator[tuple[str, Bools]]:
    """From all rows, so that a group with no held-out row is not overlooked."""
    for column in dataset.choice.roles.protect:
        codes, names = protected_groups(dataset.table[column])
        for code, name in (*enumerate(names), (-1, MISSING)):
            if (members := codes == code).any():
                yield f"{column} = {name}", members


def _curve(prediction: Scores, labels: Bools) -> Retention:
    return retain(prediction.positive != labels, prediction.confidence.round(DIGITS))
