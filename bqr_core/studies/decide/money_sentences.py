"""Costs and amounts in plain sentences."""

from bqr_core.stats.intervals import Estimate
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal
from bqr_core.studies.decide.money import Costs, MissedAmount
from bqr_core.words import money, percent, quoted

Names = tuple[str, str]


def cost(costs: Costs, names: Names) -> str:
    flat = costs.always
    return (
        f"it costs {_each(costs.policy)}, against {money(costs.likelier)} for always giving the likelier answer, "
        f"{money(flat[NO])} for always {quoted(names[0])}, {money(flat[YES])} for always {quoted(names[1])} and "
        f"{money(flat[REVIEW])} for reviewing everything."
    )


def cost_in_units(costs: Costs, column: str) -> str:
    return (
        f"it costs {_each(costs.policy)} in the units of {quoted(column)}. Reviewing nothing costs "
        f"{_each(costs.unreviewed)}, and reviewing everything {money(costs.always[REVIEW])}."
    )


def cost_details(costs: Costs, goal: Goal, column: str) -> tuple[str, ...]:
    def price(fixed: float | None, share: float) -> str:
        parts = [money(fixed or 0)] * bool(fixed or not share) + [f"{percent(share)} of {quoted(column)}"] * bool(share)
        return " plus ".join(parts)

    miss, alarm = price(goal.miss_cost, goal.miss_share), price(goal.false_alarm_cost, goal.false_alarm_share)
    doubt = "" if costs.saving.interval[0] > 0 else ", which is no clear gain"
    return (
        f"A miss costs {miss}, a false alarm {alarm}, and a review {money(goal.review_cost or 0)}.",
        "Reviewing nothing gives every case the answer that is expected to cost less. Against that, on the same rows, "
        f"the policy saves {_each(costs.saving)}{doubt}.",
    )


def missed_amount(missed: MissedAmount, column: str, names: Names) -> str:
    if not missed.total:
        return f"The held-out {quoted(names[1])} cases have no amount in {quoted(column)}, so none can be missed."
    share, unreviewed = (
        f"{rate.value:.1%} (95% interval {rate.interval[0]:.1%} to {rate.interval[1]:.1%})"
        for rate in (missed.share, missed.unreviewed)
    )
    return (
        f"Of the {money(missed.total)} of {quoted(column)} in held-out {quoted(names[1])} cases, it misses "
        f"{money(missed.share.value * missed.total)}, or {share}. Giving every case the likelier answer, with no "
        f"review, would miss {unreviewed}, and reviewing everything none."
    )


def dearer_than_no_policy(costs: Costs, goal: Goal, names: Names) -> list[str]:
    """Thresholds that were the cheapest on the training rows need not be so on others."""
    rivals = {
        f"always answering {quoted(name)}": costs.always[answer] for name, answer in zip(names, (NO, YES), strict=True)
    }
    rivals = {"having no policy and giving the likelier answer": costs.likelier} | rivals
    if goal.costs_vary:
        rivals["reviewing nothing"] = costs.unreviewed.value
    if goal.capacity in (None, 1):
        rivals["reviewing everything"] = costs.always[REVIEW]
    cheaper = [f"{what} ({money(mean)})" for what, mean in rivals.items() if mean < costs.policy.value * (1 - 1e-9)]
    dearer = f"On the held-out rows this policy costs more a case ({money(costs.policy.value)}) than "
    return [f"{dearer}{', or '.join(cheaper)}. It has not shown that it saves anything."] if cheaper else []


def _each(mean: Estimate) -> str:
    low, high = map(money, mean.interval)
    return f"{money(mean.value)} a case (95% interval {low} to {high})"
