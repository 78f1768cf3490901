"""A policy in plain sentences, in the user's own class names. They are plain text: whoever shows them escapes them."""

from dataclasses import dataclass
from functools import partial

from bqr_core.data.roles import Roles
from bqr_core.scoring.sentences import aims, rule, untested_groups
from bqr_core.stats.policies.outcomes import Outcomes
from bqr_core.stats.policies.policy import FAILURE_PROBABILITY, NO, REVIEW, YES, Policy
from bqr_core.studies.data.audit import repeats_warning
from bqr_core.studies.decide import money_sentences
from bqr_core.studies.decide.decision import Decision
from bqr_core.studies.decide.evidence import Evidence
from bqr_core.studies.decide.remedy import remedy
from bqr_core.studies.training import Run
from bqr_core.words import counted, listed, out_of, percent, quoted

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
    money: tuple[str, ...]
    warnings: tuple[str, ...]
    assumptions: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """Everything after the verdict, in reading order."""
        return (self.promise, *self.details, *self.warnings, *self.assumptions)

    @property
    def details(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.rule, self.unfamiliar, *self.by_class, *self.money)))


def describe(run: Run, decision: Decision) -> Account:
    policy, seen, names = decision.policy, decision.outcomes, decision.class_names
    goal, costs, column = policy.goal, decision.costs, run.dataset.choice.roles.amount or ""
    money = list(money_sentences.cost_details(costs, goal, column)) if costs and column else []
    if decision.missed_amount and policy.standing != "uncertified":
        money.append(money_sentences.missed_amount(decision.missed_amount, column, names))
    if decision.shortfalls:
        answer = f"Cannot certify {aims(goal, names, column)}, so every case goes to a person."
        outlook = " ".join(remedy(short, len(run.dataset), names) for short in decision.shortfalls)
    elif costs:
        figures = money_sentences.cost_in_units(costs, column) if column else money_sentences.cost(costs, names)
        answer, outlook = verdict(seen), f"{_scored_on(policy)} {figures}"
    else:
        answer, outlook = verdict(seen), promise(policy, seen, names, run.dataset.choice.roles)
    repeats = decision.evidence.repeats if decision.flattered else None
    return Account(
        verdict=answer,
        promise=outlook,
        rule=rule(policy, names, column),
        unfamiliar=unfamiliar_columns(decision.evidence),
        by_class=() if policy.standing == "uncertified" else by_class(seen, names),
        money=tuple(money),
        warnings=(
            *untested_groups(policy),
            *([repeats_warning(repeats, run.dataset)] if repeats else []),
            *(money_sentences.dearer_than_no_policy(costs, goal, names) if costs else []),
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
    wrong = round(100 * seen.wrong.value if seen.weighted else 100 * seen.error.count / seen.rows)
    mistakes = f"about {wrong}" if wrong else "fewer than 1" if seen.error.count else "none"
    rest = {0: "none goes", 1: "1 goes"}.get(100 - decided, f"{100 - decided} go")
    cases = "cases, by weight," if seen.weighted else "cases"
    return f"Decides {decided} of 100 {cases} and gets {mistakes} of those wrong; {rest} to a person."


def promise(policy: Policy, seen: Outcomes, names: Names, roles: Roles) -> str:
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
        (goal.max_missed_amount, f"the {quoted(roles.amount or '')} of real {yes} cases is missed"),
        (goal.max_false_alarms, f"real {no} cases raise a false alarm"),
    )
    claim = " and ".join(f"at most {percent(cap)} of {what}" for cap, what in caps if cap)
    if goal.in_each_group:
        claim += f", overall and in each {'large enough ' * bool(policy.untested)}group of {listed(roles.protect)}"
    opening = {
        "guarantee": f"Guaranteed with probability {_SURE}: on future cases like these, {claim}.",
        "back-test": f"A back-test, not a guarantee: the latest period passed the test that {claim}.",
    }.get(policy.standing, f"An estimate, not a guarantee: the held-out rows passed the test that {claim}.")
    if goal.kind == "classes":
        return opening
    spare = " Lower the cap to have unsure cases reviewed." * (policy.no_below == 0.5)
    return f"{opening} On the held-out rows, {observed}.{spare}"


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


def by_class(seen: Outcomes, names: Names) -> tuple[str, ...]:
    lines = []
    for label, right, wrong, mistake in ((True, YES, NO, "missed"), (False, NO, YES, "false alarms")):
        found, reviewed, lost = (seen.within(label, decision) for decision in (right, REVIEW, wrong))
        if lost.total:
            lines.append(
                f"Of {lost.total:,} held-out {quoted(names[label])}: {found.count:,} answered rightly, "
                f"{reviewed.count:,} sent to review, {lost.count:,} answered {quoted(names[not label])} "
                f"({percent(lost.value)} {mistake}{' by weight' * bool(lost.weighted)})."
            )
    return tuple(lines)


def warnings(policy: Policy, seen: Outcomes, names: Names) -> tuple[str, ...]:
    """A good figure over all rows can hide a class that is never recognised, or mostly answered wrongly."""
    found = []
    for label, right, wrong, mistakes in ((True, YES, NO, "missed cases"), (False, NO, YES, "false alarms")):
        name, other = quoted(names[label]), quoted(names[not label])
        recognised, lost = seen.within(label, right), seen.within(label, wrong)
        cap = (policy.goal.max_missed or policy.goal.max_missed_amount) if label else policy.goal.max_false_alarms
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
        if policy.goal.max_error and 0 < seen.share_of(label).value <= policy.goal.max_error:
            found.append(
                f"Only {percent(seen.share_of(label).value)} of cases are {name}, so always answering {other} would "
                f"stay under this cap too. A cap on {mistakes} says more here."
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
    roles, goal = run.dataset.choice.roles, policy.goal
    if roles.weight and run.split.kind == "random":
        sampling = (
            f"Rows are weighted by {quoted(roles.weight)}, and exact tests need equal rows. The test used holds only "
            "if rows are drawn independently and none weighs more than the heaviest here, so it gives an estimate."
        )
    if goal.kind in ("costs", "capacity"):
        pilot = f"{len(run.training):,} training rows, each predicted by a model that had not seen it"
        bar = "" if goal.capacity in (None, 1) else f" The bar for a review was set on {pilot}."
        return (
            f"Each case is decided from its own probability and amount, which takes the probabilities at their word."
            f"{bar} The costs are those of the {len(run.held_out):,} held-out rows, with a blank amount as 0; a rare "
            "large loss can lie beyond the intervals."
            if goal.costs_vary
            else f"The thresholds were chosen on {pilot}, and then scored on the {len(run.held_out):,} held-out rows.",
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
    if goal.in_each_group:
        average = (
            f"The {FAILURE_PROBABILITY:.0%} chance of a broken cap is shared among the groups, so it covers them all "
            "at once. They get the same thresholds. It is about long-run rates, not each batch, nor groups crossed."
        )
    ceiling = (
        "A sample says too little of the largest losses, so no case above a ceiling is answered no. The ceiling comes "
        "from the training rows, and is lower when held-out positives are few. A blank amount counts for nothing."
    ) * bool(policy.ceiling is not None)
    return tuple(filter(None, (sampling, drift, reuse, average, ceiling, recorded)))
