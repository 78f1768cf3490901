"""A policy in plain sentences, in the user's own class names. They are plain text: whoever shows them escapes them."""

import math
from dataclasses import dataclass
from functools import partial

from bqr_core.scoring.sentences import rule
from bqr_core.stats.outcomes import Outcomes
from bqr_core.stats.policy import FAILURE_PROBABILITY, NO, REVIEW, YES, Goal, Policy
from bqr_core.studies.data.audit import repeats_warning
from bqr_core.studies.decide.decision import Costs, Decision, Shortfall
from bqr_core.studies.decide.evidence import Evidence
from bqr_core.studies.training import Run
from bqr_core.words import counted, out_of, percent, quoted

Names = tuple[str, str]

FEW_RIGHT = 0.1  # a class is all but abandoned when less than this share of it is recognised,
MANY_WRONG = 0.3  # or when more than this share of it is answered wrongly
FEW_DECIDED = 30
MOST_NAMED = 4
_SURE = f"{1 - FAILURE_PROBABILITY:.0%}"
_counts = partial(out_of, spell=percent)  # a rare class needs more than one decimal


@dataclass(frozen=True)
class Account:
    """A decision in words. ``promise`` follows the ``verdict``: what holds for future cases, or what it would take."""

    verdict: str
    promise: str
    rule: str
    unfamiliar: str
    by_class: tuple[str, ...]
    warnings: tuple[str, ...]
    assumptions: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """Everything after the verdict, in reading order."""
        return (self.promise, *self.details, *self.warnings, *self.assumptions)

    @property
    def details(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.rule, self.unfamiliar, *self.by_class)))


def describe(run: Run, decision: Decision) -> Account:
    policy, seen, names = decision.policy, decision.outcomes, decision.class_names
    if decision.shortfalls:
        answer = refusal(policy.goal, names)
        outlook = " ".join(remedy(short, len(run.dataset), names) for short in decision.shortfalls)
    else:
        answer = verdict(seen)
        outlook = cost(policy, decision.costs, names) if decision.costs else promise(policy, seen, names)
    repeats = decision.evidence.repeats if decision.flattered else None
    return Account(
        verdict=answer,
        promise=outlook,
        rule=rule(policy, names),
        unfamiliar=unfamiliar_columns(decision.evidence),
        by_class=() if policy.standing == "uncertified" else by_class(seen, names),
        warnings=(
            *([repeats_warning(repeats, run.dataset)] if repeats else []),
            *(dearer_than_no_policy(decision.costs, policy.goal, names) if decision.costs else []),
            *warnings(policy, seen, names),
        ),
        assumptions=assumptions(policy, run),
    )


def verdict(seen: Outcomes) -> str:
    if not seen.decided.count:
        return "Decides no case: all of them go to a person."
    decided = round(100 * seen.decided.value)
    if seen.reviewed.count:
        decided = min(max(decided, 1), 99)  # so that "all" and "none" are only said when they are exact
    wrong = round(100 * seen.error.count / seen.rows)
    mistakes = f"about {wrong}" if wrong else "fewer than 1" if seen.error.count else "none"
    rest = {0: "none goes", 1: "1 goes"}.get(100 - decided, f"{100 - decided} go")
    return f"Decides {decided} of 100 cases and gets {mistakes} of those wrong; {rest} to a person."


def promise(policy: Policy, seen: Outcomes, names: Names) -> str:
    goal, (no, yes) = policy.goal, map(quoted, names)
    observed = f"{_counts(seen.error, 'automatic answers')} {'was' if seen.error.count == 1 else 'were'} wrong"
    observed = observed if seen.decided.count else "no case was decided"
    if goal.kind == "none":
        return f"No cap was set, so nothing is promised. On the held-out rows, {observed}."
    if goal.kind in ("costs", "capacity"):
        reviewed = f"{_counts(seen.reviewed)} went to review"
        return f"{_scored_on(policy)} {reviewed}, and {observed}."
    caps = (
        (goal.max_error, "automatic answers are wrong"),
        (goal.max_missed, f"real {yes} cases are missed"),
        (goal.max_false_alarms, f"real {no} cases raise a false alarm"),
    )
    claim = " and ".join(f"at most {percent(cap)} of {what}" for cap, what in caps if cap)
    opening = {
        "guarantee": f"Guaranteed with probability {_SURE}: on future cases like these, {claim}.",
        "back-test": f"A back-test, not a guarantee: the latest period passed the test that {claim}.",
    }.get(policy.standing, f"An estimate, not a guarantee: the held-out rows passed the test that {claim}.")
    if goal.kind == "classes":
        return opening
    spare = " Lower the cap to have unsure cases reviewed." * (policy.no_below == 0.5)
    return f"{opening} On the held-out rows, {observed}.{spare}"


def cost(policy: Policy, costs: Costs, names: Names) -> str:
    estimate, uncut, flat = costs.policy, costs.likelier, costs.always
    low, high = map(_amount, estimate.interval)
    return (
        f"{_scored_on(policy)} it costs {_amount(estimate.value)} a case (95% interval "
        f"{low} to {high}), against {_amount(uncut)} for always giving the likelier answer, {_amount(flat[NO])} for "
        f"always {quoted(names[0])}, {_amount(flat[YES])} for always {quoted(names[1])} and {_amount(flat[REVIEW])} "
        "for reviewing everything."
    )


def dearer_than_no_policy(costs: Costs, goal: Goal, names: Names) -> list[str]:
    """Thresholds that were the cheapest on the training rows need not be so on others."""
    rivals = {
        f"always answering {quoted(name)}": costs.always[answer] for name, answer in zip(names, (NO, YES), strict=True)
    }
    rivals = {"having no policy and giving the likelier answer": costs.likelier} | rivals
    if goal.capacity in (None, 1):
        rivals["reviewing everything"] = costs.always[REVIEW]
    cheaper = [f"{what} ({_amount(mean)})" for what, mean in rivals.items() if mean < costs.policy.value * (1 - 1e-9)]
    dearer = f"On the held-out rows this policy costs more a case ({_amount(costs.policy.value)}) than "
    return [f"{dearer}{', or '.join(cheaper)}. It has not shown that it saves anything."] if cheaper else []


def unfamiliar_columns(evidence: Evidence) -> str:
    if not (rows := int(evidence.unfamiliar.sum())):
        return ""
    columns = [f"{quoted(name)} ({count:,})" for name, count in evidence.unfamiliar_in[:MOST_NAMED]]
    if others := len(evidence.unfamiliar_in) - len(columns):
        columns.append(counted(others, "more column"))
    verb = "is" if rows == 1 else "are"
    return f"{counted(rows, 'held-out row')} {verb} unfamiliar, for values in {', '.join(columns)}."


def _scored_on(policy: Policy) -> str:
    if policy.standing == "back-test":
        return "A back-test, not a guarantee: in the latest period"
    return "An estimate, not a guarantee: on the held-out rows"


def refusal(goal: Goal, names: Names) -> str:
    caps = ((goal.max_error, "error"), (goal.max_missed, f"missed {quoted(names[1])} cases"))
    asked = [f"{percent(cap)} {what}" for cap, what in (*caps, (goal.max_false_alarms, "false alarms")) if cap]
    return f"Cannot certify at most {' and '.join(asked)}, so every case goes to a person."


def remedy(short: Shortfall, labelled_rows: int, names: Names) -> str:
    """How many more rows it would take, and what can be certified now."""
    if not short.rows:
        return "No held-out row can test this cap: all are unfamiliar, or of the other class. Try another split."
    if short.more_rows is None:
        need = "Even the surest answers do not beat that cap, so more rows alone are unlikely to help."
    else:
        in_file = counted(_roughly(labelled_rows * short.more_rows / short.rows), "more row")
        need = (
            f"It would take about {counted(_roughly(short.more_rows), 'more held-out row')} ({in_file} in the file), "
            "if the best error rate seen so far holds, and more if that was luck."
            if short.label is None
            else f"It takes {short.rows + short.more_rows:,} held-out {quoted(names[short.label])} cases and there "
            f"{'is' if short.rows == 1 else 'are'} {short.rows:,}: that is about {in_file} in the file."
        )
    if short.label is None:
        if short.looser_cap is None or short.retention is None:
            return f"{need} Nor can a looser cap be offered: none that the training rows suggest passes the test."
        return (
            f"{need} The training rows suggest a cap of {percent(short.looser_cap)}, which passes the test and "
            f"decides {percent(short.retention)} of cases."
        )
    cap = "cap on misses" if short.label else "cap on false alarms"
    if short.looser_cap is None:
        return f"{need} No {cap} up to 50% can be certified now."
    return f"{need} The lowest {cap} that can be certified now is {percent(short.looser_cap)}."


def by_class(seen: Outcomes, names: Names) -> tuple[str, ...]:
    lines = []
    for label, right, wrong, mistake in ((True, YES, NO, "missed"), (False, NO, YES, "false alarms")):
        found, reviewed, lost = (seen.within(label, decision) for decision in (right, REVIEW, wrong))
        if lost.total:
            lines.append(
                f"Of {lost.total:,} held-out {quoted(names[label])}: {found.count:,} answered rightly, "
                f"{reviewed.count:,} sent to review, {lost.count:,} answered {quoted(names[not label])} "
                f"({percent(lost.value)} {mistake})."
            )
    return tuple(lines)


def warnings(policy: Policy, seen: Outcomes, names: Names) -> tuple[str, ...]:
    """A good figure over all rows can hide a class that is never recognised, or mostly answered wrongly."""
    found = []
    for label, right, wrong, mistakes in ((True, YES, NO, "missed cases"), (False, NO, YES, "false alarms")):
        name, other = quoted(names[label]), quoted(names[not label])
        recognised, lost = seen.within(label, right), seen.within(label, wrong)
        cap = policy.goal.max_missed if label else policy.goal.max_false_alarms
        if lost.value > MANY_WRONG:
            opening = (
                f"This policy all but abandons {name}" if lost.value > recognised.value else f"Many {name} slip by"
            )
            advice = "" if cap else f" Cap the {mistakes} if that matters."
            found.append(f"{opening}: {_counts(lost)} are answered {other} with no review.{advice}")
        elif recognised.value < FEW_RIGHT and seen.decided.count:
            found.append(f"This policy all but abandons {name} to the reviewers: it recognises {_counts(recognised)}.")
        if (mistaken := seen.wrong_among(right)).value > 0.5:
            found.append(f"Most automatic answers of {name} are wrong: {_counts(mistaken)} are really {other}.")
        if policy.goal.max_error and 0 < lost.total <= policy.goal.max_error * seen.rows:
            found.append(
                f"Only {percent(lost.total / seen.rows)} of cases are {name}, so always answering {other} would stay "
                f"under this cap too. A cap on {mistakes} says more here."
            )
    if 0 < seen.decided.count < FEW_DECIDED:
        low, high = seen.error.interval
        found.append(
            f"It decides only {counted(seen.decided.count, 'held-out row')}, so these rates are rough: "
            f"the error among automatic answers could be anywhere from {low:.0%} to {high:.0%}."
        )
    capacity = policy.goal.capacity
    if capacity is not None and seen.reviewed.interval[0] > capacity and seen.reviewed.count:
        found.append(
            f"On the held-out rows {_counts(seen.reviewed)} went to review, which is over the capacity of "
            f"{percent(capacity)}. Unfamiliar cases always go to review, and the thresholds were set on other rows."
        )
    return tuple(found)


def assumptions(policy: Policy, run: Run) -> tuple[str, ...]:
    if policy.goal.kind == "none":
        return ()
    recorded = "Right and wrong mean agreement with the labels as recorded, even where those are mistaken."
    by = quoted(run.split.by or "")
    sampling = {
        "random": "A guarantee assumes that rows are independent, and that future cases are drawn like the held-out "
        f"ones. A policy that breaks the cap then gets certified in at most {FAILURE_PROBABILITY:.0%} of samples.",
        "date": f"The held-out rows are the latest by {by}. Rows in time order are not drawn alike, so this says how "
        "the policy did in that period, and the next one can be worse.",
        "group": f"Rows that share a value of {by} are not independent, so the test is surer than it should be.",
    }[run.split.kind]
    if policy.goal.kind in ("costs", "capacity"):
        return (
            f"The thresholds were chosen on {len(run.training):,} training rows, each predicted by a model that "
            f"had not seen it, and then scored on the {len(run.held_out):,} held-out rows.",
            *([sampling] if run.split.kind == "date" else []),
            "A review is taken to end in the right answer, and future cases to be like these.",
            recorded,
        )
    dates = [name for name, dtype in run.dataset.table.dtypes.items() if dtype.kind == "M"]
    drift = (
        f"The rows have dates in {quoted(str(dates[0]))}, and were split at random. If things change over time, "
        "later cases can do much worse: split by that column for a back-test."
        if dates and run.split.kind == "random"
        else ""
    )
    reuse = (
        "It holds for one model and one cap, chosen beforehand. Each further try on the same held-out rows has its own "
        f"{FAILURE_PROBABILITY:.0%} chance to break, and so has a cap that is offered after a refusal."
    )
    average = "It is about the long-run rate over all cases, not about each batch or each group of cases."
    return tuple(filter(None, (sampling, drift, reuse, average, recorded)))


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _roughly(count: float) -> int:
    """Rounded up to two digits: an estimate should not look exact."""
    step = 10 ** max(len(str(math.ceil(count))) - 2, 0)
    return math.ceil(count / step) * step
