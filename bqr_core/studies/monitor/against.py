"""Two models on the same cases: which does better, and whose decision would change?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats, Ints
from bqr_core.scoring.answers import policy_of
from bqr_core.stats.intervals import Estimate
from bqr_core.stats.links import log_loss
from bqr_core.stats.paired import auc_difference, cost_difference, mean_difference
from bqr_core.stats.policies.costs import row_costs
from bqr_core.stats.policies.policy import NO, REVIEW, YES
from bqr_core.stats.scores import auc
from bqr_core.stats.weights import relative
from bqr_core.studies.monitor.cases import Cases
from bqr_core.studies.monitor.sample import sample_of
from bqr_core.words import counted, listed, money, quoted

ANSWERS = {NO: "no", REVIEW: "review", YES: "yes"}
FEWEST_ROWS = 10
_LEADS = {1: "better", -1: "worse", 0: "no clear difference"}
_MEASURES = {
    "auc": ("AUC", "{:.3f}".format),
    "log_loss": ("Log-loss", "{:.3f}".format),
    "wrong": ("Wrong automatic answers, of all cases", "{:.1%}".format),
    "reviewed": ("Sent to review", "{:.1%}".format),
    "cost": ("Cost of a case", money),
}


@dataclass(frozen=True)
class Difference:
    """One measure of each model, and ours less theirs. ``lead`` is 1 if ours is clearly better, and -1 if worse."""

    measure: str
    ours: float
    theirs: float
    gap: Estimate

    @property
    def lead(self) -> int:
        low, high = self.gap.interval
        return (int(low > 0) - int(high < 0)) * (1 if self.measure == "auc" else -1)


@dataclass(frozen=True, eq=False)
class Duel:
    """On the ``rows`` that neither model trained on, of which the ``labelled`` give the ``differences``.

    ``moves[theirs, ours]`` counts their decisions. ``changed`` holds the cases that move, at ``places`` in the file.
    """

    names: tuple[str, str]
    class_names: tuple[str, str]
    rows: int
    left_out: int
    labelled: int
    differences: tuple[Difference, ...]
    moves: Ints
    places: Ints
    changed: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def verdict(self) -> str:
        ours, theirs = map(quoted, self.names)
        if not self.rows:
            cause = f"Nothing can be compared: {ours} or {theirs} trained on every one of these cases."
            return f"{cause} Give later ones, or a model that was not refitted on its held-out rows."
        changes = f"The decision changes in {len(self.places):,} of {counted(self.rows, 'case')}."
        if not self.differences:
            return f"Too few outcomes are known to say which model is better. {changes}"
        words = {"auc": "AUC", "log_loss": "log-loss", "wrong": "wrong answers", "reviewed": "reviews", "cost": "cost"}
        leads = [
            f"clearly {word} than {theirs} on {', '.join(found[:-1])}{' and ' * (len(found) > 1)}{found[-1]}"
            for lead, word in ((1, "better"), (-1, "worse"))
            if (found := [words[each.measure] for each in self.differences if each.lead == lead])
        ]
        finding = f"is {', but '.join(leads)}" if leads else f"does not clearly differ from {theirs}"
        return f"On {counted(self.labelled, 'case')} that neither trained on, {ours} {finding}. {changes}"

    def lines(self) -> list[str]:
        form = "{}: {} against {}, a difference of {} ({}): {}."
        return [form.format(*row) for row in self.table().to_numpy()]

    def table(self) -> pd.DataFrame:
        ours, theirs = self.names if len(set(self.names)) > 1 else ("This model", "The other")
        rows = [
            (label, *map(spell, (each.ours, each.theirs, each.gap.value)), interval, _LEADS[each.lead])
            for each in self.differences
            for label, spell in [_MEASURES[each.measure]]
            for interval in [" to ".join(map(spell, each.gap.interval))]
        ]
        return pd.DataFrame(rows, columns=["Measure", ours, theirs, "Difference", "95% interval", "Verdict"])


def duel(ours: Cases, theirs: Cases, names: tuple[str, str]) -> Duel:
    """A held-out row counts, as it changed no probability. That it helped to set a policy is said."""
    if not _same_question(ours, theirs):
        raise InputError(
            f"The two models answer different questions: {quoted(names[0])} tells {listed(ours.model.class_names)} "
            f"in {quoted(ours.model.target)}, and {quoted(names[1])} {listed(theirs.model.class_names)} in "
            f"{quoted(theirs.model.target)}. Compare models of the same outcome."
        )
    rows = ours.untrained & theirs.untrained
    distinct = rows & ~ours.seen.alike & ~theirs.seen.alike
    rows = distinct if 2 * distinct.sum() >= rows.sum() else rows  # unless a few coarse columns make most rows alike
    sample = sample_of(ours, rows)
    used = sample.used
    places = np.flatnonzero(rows & (ours.decisions != theirs.decisions))
    moves = np.bincount((3 * theirs.decisions + ours.decisions)[rows], minlength=9).reshape(3, 3)
    enough = used.sum() >= FEWEST_ROWS
    differences = tuple(_differences(ours, theirs, used, relative(sample.weights[used]))) if enough else ()
    notes = (
        *_notes(rows, dict(zip((ours, theirs), names, strict=True))),
        *sample.notes,
        *ours.truth.warnings,
        *sample.warnings,
    )
    return Duel(
        names, ours.model.class_names, int(rows.sum()), int((~rows).sum()), int(used.sum()), differences, moves, places,
        _changed(ours, theirs, places), notes,
    )  # fmt: skip


def _same_question(ours: Cases, theirs: Cases) -> bool:
    """The outcomes tell, if both models know any. A model from Python names no target."""
    if len(ours) != len(theirs):
        return False
    if (both := ours.known & theirs.known).any():
        return bool((ours.labels == theirs.labels)[both].all())
    return len({ours.model.target, theirs.model.target} - {""}) < 2


def _differences(ours: Cases, theirs: Cases, used: Bools, weights: Floats | None) -> Iterator[Difference]:
    labels = ours.labels[used]
    scores = ours.scores.log_odds[used], theirs.scores.log_odds[used]
    decisions = ours.decisions[used], theirs.decisions[used]
    if labels.any() and not labels.all():
        areas = [auc(labels, each, weights) for each in scores]
        yield Difference("auc", areas[0], areas[1], auc_difference(labels, *scores, weights))
    values = {
        "log_loss": [log_loss(each, labels) for each in scores],
        "wrong": [(each == np.where(labels, NO, YES)).astype(float) for each in decisions],
        "reviewed": [(each == REVIEW).astype(float) for each in decisions],
    }
    if priced := [each for each in (ours, theirs) if policy_of(each.model).goal.kind == "costs"]:
        goal, stakes = policy_of(priced[0].model).goal, priced[0].stakes[used]
        values["cost"] = [row_costs(goal, labels, each, stakes) for each in decisions]
    for measure, (first, second) in values.items():
        gap = (cost_difference if measure == "cost" else mean_difference)(first, second, weights)
        means = np.average([first, second], axis=1, weights=weights).tolist()
        yield Difference(measure, means[0], means[1], gap)


def _notes(rows: Bools, models: dict[Cases, str]) -> Iterator[str]:
    for cases, name in models.items():
        if trained := int(cases.seen.trained.sum()):
            yield f"Left out: {counted(trained, 'row')} that {quoted(name)} trained on."
        if alike := int(cases.seen.alike.sum()):
            fate = "count as new" if (cases.seen.alike & rows).any() else "are left out"
            yield f"{alike:,} cases look like rows that {quoted(name)} trained on, perhaps by chance, and {fate}."
        if tested := int((cases.seen.tested & rows).sum()):
            yield (
                f"{quoted(name)} held out {tested:,} of these cases, and set its policy on them. That leaves AUC and "
                "log-loss fair, but can flatter its wrong answers and reviews."
            )
        if cases.model.baseline is None:
            yield f"{quoted(name)} has no baseline, so its training rows can only be guessed at. Give only later cases."


def _changed(ours: Cases, theirs: Cases, places: Ints) -> pd.DataFrame:
    """The file's own columns, less any earlier answers, and then each model's."""
    cells = ours.rows.cells.iloc[places].reset_index(drop=True)
    words = np.array([ours.model.class_names[0], "review", ours.model.class_names[1]], dtype=object)
    answers = {
        "bqr_answer": words[ours.decisions[places]],
        "bqr_answer_against": words[theirs.decisions[places]],
        "bqr_probability": ours.scores.probability[places],
        "bqr_probability_against": theirs.scores.probability[places],
        "bqr_outcome": np.where(ours.known, words[np.where(ours.labels, YES, NO)], "")[places],
    }
    return cells.drop(columns=list(cells.filter(regex="^bqr_"))).assign(**answers)
