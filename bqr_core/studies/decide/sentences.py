"""A policy in plain sentences, in the user's own class names. They are plain text: whoever shows them escapes them."""

import math
from dataclasses import dataclass
from functools import partial

from bqr_core.scoring.sentences import rule
from bqr_core.stats.outcomes import Outcomes
from bqr_core.stats.policy import FAILURE_PROBABILITY, NO, REVIEW, YES, Goal, Policy
from bqr_core.studies.decide.decision import Costs, Decision, Shortfall
from bqr_core.studies.training import Run
from bqr_core.words import counted, out_of, percent, quoted

Names = tuple[str, str]

FEW_RIGHT = 0.1  # a class is all but abandoned when less than this share of it is recognised,
MANY_WRONG = 0.3  # or when more than this share of it is answered wrongly
FEW_DECIDED = 30
_SURE = f"{1 - FAILURE_PROBABILITY:.0%}"
_counts = partial(out_of, spell=percent)  # a rare class needs more than one decimal


@dataclass(frozen=True)
class Account:
    """A decision in words. ``promise`` follows the ``verdict``: what holds for future cases, or what it would take."""

    verdict: str
    promise: str
    rule: str
    by_class: tuple[str, ...]
    warnings: tuple[str, ...]
    assumptions: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """Everything after the verdict, in reading order."""
        return tuple(filter(None, (self.promise, self.rule, *self.by_class, *self.warnings, *self.assumptions)))


def describe(run: Run, decision: Decision) -> Account:
    policy, seen, names = decision.policy, decision.outcomes, decision.class_names
    if decision.shortfalls:
        answer = refusal(policy.goal, names)
        outlook = " ".join(remedy(short, len(run.dataset), names) for short in decision.shortfalls)
    else:
        answer, outlook = verdict(seen), cost(decision.costs, names) if decision.costs else promise(policy, seen, names)
    return Account(
        verdict=answer,
        promise=outlook,
        rule=rule(policy, int(decision.evidence.unfamiliar.sum()), names),
        by_class=() if policy.standing == "uncertified" else by_class(seen, names),
        warnings=warnings(policy, seen, names),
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
        return f"An estimate, not a guarantee: on the held-out rows {reviewed}, and {observed}."
    caps = (
        (goal.max_error, "automatic answers are wrong"),
        (goal.max_missed, f"real {yes} cases are missed"),
        (goal.max_false_alarms, f"real {no} cases raise a false alarm"),
    )
    claim = " and ".join(f"at most {percent(cap)} of {what}" for cap, what in caps if cap)
    opening = {
        "guarantee": f"Guaranteed with probability {_SURE}: on future cases like these, {claim}.",
        "back-test": f"A back-test, not a guarantee: the latest period passed the test that {claim}.",
    }.get(policy.standing, f"An estimate, not a guarantee: the held-out groups passed the test that {claim}.")
    if goal.kind == "classes":
        return opening
    spare = " Lower the cap to have unsure cases reviewed." * (policy.no_below == 0.5)
    return f"{opening} On the held-out rows, {observed}.{spare}"


def cost(costs: Costs, names: Names) -> str:
    estimate, uncut, flat = costs.policy, costs.likelier, costs.always
    low, high = map(_amount, estimate.interval)
    return (
        f"An estimate, not a guarantee: on the held-out rows it costs {_amount(estimate.value)} a case (95% interval "
        f"{low} to {high}), against {_amount(uncut)} for always giving the likelier answer, {_amount(flat[NO])} for "
        f"always {quoted(names[0])}, {_amount(flat[YES])} for always {quoted(names[1])} and {_amount(flat[REVIEW])} "
        "for reviewing everything."
    )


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
    cap = {None: "cap", True: "cap on misses", False: "cap on false alarms"}[short.label]
    if short.lowest_cap is None:
        return f"{need} No {cap} up to 50% can be certified now."
    decides = "" if short.retention is None else f", which decides {percent(short.retention)} of cases"
    return f"{need} The lowest {cap} that can be certified now is {percent(short.lowest_cap)}{decides}."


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
    if policy.goal.kind in ("costs", "capacity"):
        return (
            f"The thresholds were chosen on {len(run.training):,} training rows, each predicted by a network that "
            f"had not seen it, and then scored on the {len(run.held_out):,} held-out rows.",
            "A review is taken to end in the right answer, and future cases to be like these.",
            recorded,
        )
    by = quoted(run.split.by or "")
    sampling = {
        "random": "A guarantee assumes that rows are independent, and that future cases are drawn like the held-out "
        f"ones. A policy that breaks the cap then gets certified in at most {FAILURE_PROBABILITY:.0%} of samples.",
        "date": f"The held-out rows are the latest by {by}. Rows in time order are not drawn alike, so this says how "
        "the policy did in that period, and the next one can be worse.",
        "group": f"Rows that share a value of {by} are not independent, so the test is surer than it should be.",
    }[run.split.kind]
    dates = [name for name, dtype in run.dataset.table.dtypes.items() if dtype.kind == "M"]
    drift = (
        f"The rows have dates in {quoted(str(dates[0]))}, and were split at random. If things change over time, "
        "later cases can do much worse: split by that column for a back-test."
        if dates and run.split.kind == "random"
        else ""
    )
    reuse = (
        "It holds for one model and one cap, chosen beforehand. Trying many models or caps on the same held-out rows "
        "and keeping the best weakens it."
    )
    average = "It is about the long-run rate over all cases, not about each batch or each group of cases."
    return tuple(filter(None, (sampling, drift, reuse, average, recorded)))


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _roughly(count: float) -> int:
    """Rounded up to two digits: an estimate should not look exact."""
    step = 10 ** max(len(str(math.ceil(count))) - 2, 0)
    return math.ceil(count / step) * step
