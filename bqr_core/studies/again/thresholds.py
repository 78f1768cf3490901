"""Can a saved model meet its goal on later cases, with other thresholds and no retraining?

The page and the command both get their answer from ``new_thresholds``. It is never a guarantee: the cases are a
stretch of the past, and whoever asks has often seen their outcomes first.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bqr_core.data.labels import FEWEST_ROWS_OF_A_CLASS
from bqr_core.data.split import HELD_OUT_SHARE
from bqr_core.errors import InputError
from bqr_core.models.baseline import packed, unpacked
from bqr_core.models.model import Model
from bqr_core.records import Bools, Floats
from bqr_core.scoring.answers import policy_of
from bqr_core.scoring.familiarity import unfamiliar
from bqr_core.scoring.sentences import aims, rule, untested_groups
from bqr_core.stats.policies.policy import Goal, Standing
from bqr_core.stats.weights import LIGHTEST, relative
from bqr_core.studies.decide.decision import Decision, decision_on
from bqr_core.studies.decide.evidence import Evidence
from bqr_core.studies.decide.sentences import verdict, warnings
from bqr_core.studies.monitor.cases import Cases
from bqr_core.studies.monitor.handover import tested_figures
from bqr_core.studies.monitor.promise import Watched, watch_caps
from bqr_core.studies.monitor.sample import Sample, sample_of
from bqr_core.words import counted, listed, money, out_of, percent

FEWEST_CASES = 20


@dataclass(frozen=True, eq=False)
class NewThresholds:
    """``model`` is the saved one under the new policy, which so many ``rows`` set and tested."""

    model: Model
    decision: Decision
    rows: int
    verdict: str
    promise: str
    warnings: tuple[str, ...]
    notes: tuple[str, ...]


def new_thresholds(cases: Cases, goal: Goal | None = None) -> NewThresholds:
    """For the model's own goal, unless given another. Rows that made the model or its old thresholds are left out."""
    goal = _checked(cases, goal or policy_of(cases.model).goal)
    sample = sample_of(cases, cases.fresh)
    broken = [each for each in watch_caps(cases, sample) if each.status == "broken"]
    recent, since = _since_the_turn(cases, broken)
    if since:
        sample = sample_of(cases, cases.fresh & recent)
    _check_enough(cases, sample, since)
    weights = None if relative(sample.weights[sample.used]) is None else np.maximum(sample.weights, LIGHTEST)
    evidence = _evidence(cases, sample.used, weights, goal)
    doubt = _why_an_estimate(cases, goal, bool(broken), weights is not None)
    standing: Standing = "estimate" if doubt else "back-test"
    decision = decision_on(evidence, goal, standing, cases.model.class_names)
    decision = replace(decision, policy=replace(decision.policy, basis="later cases"))
    model, rows = _with_policy(cases, decision), int(sample.used.sum())
    notes = (
        rule(decision.policy, model.class_names, _amount(model)),
        f"Of {counted(rows, 'case')} with an outcome{since}, {rows - len(evidence.labels):,} drawn at random "
        f"suggested the thresholds, and the other {len(evidence.labels):,} tested them.",
        "Each further try on the same cases is one more chance to pass by luck, so check the result on later ones.",
        *sample.notes,
    )
    cautions = (
        *cases.warnings,
        *sample.warnings,
        *untested_groups(decision.policy),
        *warnings(decision.policy, decision.outcomes, model.class_names),
    )
    return NewThresholds(model, decision, rows, *_answer(model, decision, doubt), cautions, tuple(filter(None, notes)))


def _checked(cases: Cases, goal: Goal) -> Goal:
    model = cases.model
    if goal.kind == "none":
        raise InputError("The model has no goal to set thresholds for. Give one, such as --max-error 0.05.")
    if (goal.needs_amount and not model.amount) or (goal.in_each_group and not policy_of(model).goal.in_each_group):
        raise InputError("The saved model knows too little of amounts or groups for this goal. Train it again for it.")
    protect = model.analysis.choice.roles.protect
    absent = [name for name in protect if name not in {parts.column for parts in cases.groups}]
    if goal.in_each_group and (absent or not protect):
        raise InputError(f"The cap is to hold in each group, so the cases need {listed(absent) or 'their groups'} too.")
    return goal


def _since_the_turn(cases: Cases, broken: list[Watched]) -> tuple[Bools, str]:
    """A long good past would hide the turn, and pass the very thresholds that have failed."""
    breaches = [each.breach for each in broken if each.breach and not (each.breach.ended or each.breach.at_once)]
    if cases.clock is None or not breaches:
        return np.ones(len(cases), dtype=bool), ""
    latest = max(breaches, key=lambda breach: breach.start)
    return cases.clock.times >= latest.start, f" since the promise broke ({latest.since})"


def _check_enough(cases: Cases, sample: Sample, since: str) -> None:
    if sample.blind.any():
        raise InputError(
            "One kind of answer has no outcomes at all, so other thresholds cannot be tested. Have a random share of "
            "the automatic answers checked (bqr predict --audit)."
        )
    counts = np.bincount(cases.labels[sample.used], minlength=2)
    if counts.sum() < FEWEST_CASES or counts.min() < FEWEST_ROWS_OF_A_CLASS:
        raise InputError(
            f"New thresholds take at least {FEWEST_CASES} cases that the model has not seen, with "
            f"{FEWEST_ROWS_OF_A_CLASS} of each outcome. There are {counts.sum():,}{since}, and {counts.min():,} of the "
            "rarer outcome. Give later cases with their outcomes."
        )


def _evidence(cases: Cases, used: Bools, weights: Floats | None, goal: Goal) -> Evidence:
    """Caps are settled by their test, so that gets most of the rows. Costs are settled by the choice, so that does."""
    model, strange = cases.model, unfamiliar(cases.model, cases.rows.typed, cases.rows.doubts).mask.copy()
    strange[list(cases.rows.row_warnings)] = True
    rows = np.flatnonzero(used)[np.argsort(cases.prints[used], kind="stable")]  # whatever the file's order
    rows = np.random.default_rng(0).permutation(rows)
    few, many = np.split(rows, [round(HELD_OUT_SHARE * len(rows))])
    pilot, tested = (few, many) if goal.caps else (many, few)
    if not len(pilot := pilot[~strange[pilot]]):
        raise InputError("These cases are unfamiliar to the model, so they go to review at any threshold. Train again.")
    amounts, protect = model.amounts(cases.rows.typed), model.analysis.choice.roles.protect
    groups = {
        f"{parts.column} = {name}": members
        for parts in cases.groups
        for code, name in enumerate(parts.names)
        if parts.column in protect and ((members := parts.codes == code).any() or name in parts.promised)
    }

    def roles(side: np.ndarray) -> dict[str, Any]:
        numbers = {"amounts": amounts, "weights": weights}
        own = {name: members[side] for name, members in groups.items()}
        return {name: None if values is None else values[side] for name, values in numbers.items()} | {"groups": own}

    sides = cases.scores[tested], cases.labels[tested], strange[tested], cases.scores[pilot], cases.labels[pilot]
    return Evidence.of(*sides, roles(pilot), **roles(tested))


def _why_an_estimate(cases: Cases, goal: Goal, broken: bool, weighted: bool) -> str:
    split_by = cases.model.analysis.choice.split_by
    grouped = split_by is not None and split_by not in cases.model.encoder.names  # a date stays an input
    doubts = {
        "the same cases showed the old promise broken": broken,
        "the cases weigh differently": weighted,
        "cases of one group are not independent": grouped and not (cases.clock and cases.clock.column == split_by),
        "no cap is tested": not goal.caps,
    }
    return next((doubt for doubt, holds in doubts.items() if holds), "")


def _with_policy(cases: Cases, decision: Decision) -> Model:
    """Monitor will leave out all of these cases, which were answered under the old thresholds."""
    model, baseline, policy = cases.model, cases.model.baseline, decision.policy
    if baseline:
        promised = [name for name in decision.evidence.groups if name not in policy.untested]
        groupings = tuple(
            replace(one, promised=tuple(name.removeprefix(start) for name in promised if name.startswith(start)))
            for one in baseline.groupings
            for start in [f"{one.column} = "]
        )
        tested = packed(np.append(unpacked(baseline.tested), cases.prints[cases.fresh]))
        baseline = replace(baseline, tested=tested, groupings=groupings, **tested_figures(decision))
    return replace(model, policy=policy, analysis=replace(model.analysis, goal=policy.goal), baseline=baseline)


def _answer(model: Model, decision: Decision, doubt: str) -> tuple[str, str]:
    policy, seen = decision.policy, decision.outcomes
    aim = aims(policy.goal, model.class_names, _amount(model))
    if policy.standing == "uncertified":
        looser = " and ".join(map(percent, decision.looser_caps.values()))
        way_out = f"A cap of {looser} would pass. " * bool(looser)
        return (
            f"Cannot certify {aim} on these cases, so every case would go to a person.",
            f"{way_out}To keep the cap, train again or gather more cases.",
        )
    if aim:
        found = f"these cases passed the test for {aim}"
    elif decision.costs:
        found = f"a case cost {money(decision.costs.policy.value)} on average"
    else:
        found = f"{out_of(seen.reviewed, 'cases')} went to review"
    opening = f"An estimate, not a guarantee, since {doubt}" if doubt else "A back-test, not a guarantee"
    wrong = out_of(seen.error, "automatic answers")
    return verdict(seen), f"{opening}: {found}, and {wrong} were wrong. If things go on changing, it can fail again."


def _amount(model: Model) -> str:
    return model.amount.column.name if model.amount else ""
