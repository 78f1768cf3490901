"""What would other thresholds have done on the held-out rows? Nothing here is certified."""

import math
from dataclasses import dataclass, replace

import numpy as np

from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.intervals import wilson
from bqr_core.stats.links import logit
from bqr_core.stats.policies.outcomes import Outcomes
from bqr_core.stats.policies.policy import CAPPED_CLASS, NO, REVIEW, YES, Kind, Policy, usable
from bqr_core.stats.retention import share
from bqr_core.stats.thinning import at_random, evenly
from bqr_core.studies.decide.decision import Decision, cheapest_policies
from bqr_core.studies.decide.money import MissedAmount, costs_of

POINTS, STEPS, MOST_DOTS = 150, 41, 1500
FEWEST_BINS, MOST_BINS = 10, 40
EXTREME = 1e-4  # probabilities nearer than this to 0 or 1 share the outer bins


@dataclass(frozen=True, eq=False)
class Line:
    """A figure ``y`` against a share of cases ``x``. ``label`` names the class that it is about, if one."""

    x: Floats
    y: Floats
    chosen: tuple[float, float] | None
    cap: float | None = None
    interval: tuple[Floats, Floats] | None = None
    label: bool | None = None
    of_amount: bool = False


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """By the goal's kind: error against retention, each class's mistakes against answers, or cost against reviews."""

    kind: Kind
    lines: tuple[Line, ...]

    @property
    def ceiling(self) -> float:
        """The highest value worth showing. A class's mistakes climb to 100%, far past where any cap is set."""
        caps = [line.cap or 0.0 for line in self.lines]
        if self.kind == "classes":
            return min(4 * max(caps), 1.0)
        line = self.lines[0]
        steady = line.y if line.interval is None else line.y[line.x >= 0.05]  # a handful of rows can be all wrong
        top = 1.2 * max(float(steady.max(initial=0.0)), *caps) or 1.0
        if self.kind == "costs" and (worthwhile := float(line.y[: line.y.argmin() + 1].max())):
            return min(top, 3 * worthwhile)  # reviewing everything can cost far more than any policy up to the cheapest
        return top


@dataclass(frozen=True, eq=False)
class Zones:
    """Each class's held-out rows in bins of log-odds, shape (2, bins), and the policy's thresholds on that scale."""

    edges: Floats
    counts: Ints
    shares: Floats
    no_below: float
    yes_above: float
    class_names: tuple[str, str]


@dataclass(frozen=True, eq=False)
class AmountZones:
    """Some held-out rows by log-odds and amount, and the thresholds at each amount of a rising ``grid``.

    Amounts below the grid's start, 0 among them, are drawn there.
    """

    log_odds: Floats
    amounts: Floats
    labels: Bools
    grid: Floats
    no_below: Floats
    yes_above: Floats
    class_names: tuple[str, str]

    @property
    def reach(self) -> tuple[float, float]:
        return min(self.log_odds.min(initial=0), -1.0) - 0.2, max(self.log_odds.max(initial=0), 1.0) + 0.2


def tradeoff(decision: Decision) -> Tradeoff:
    goal = decision.policy.goal
    if goal.kind in ("costs", "capacity"):
        lines: tuple[Line, ...] = (_cost_line(decision),)
    elif goal.max_missed_amount or decision.evidence.weights is not None:
        lines = tuple(_weighted_line(decision, cap) for cap in goal.caps or ["max_error"])
    elif goal.kind == "classes":
        caps = ((True, goal.max_missed), (False, goal.max_false_alarms))
        lines = tuple(_class_line(decision, label, cap) for label, cap in caps if cap)
    else:
        lines = (_error_line(decision),)
    return Tradeoff(goal.kind, lines)


def zones(decision: Decision) -> Zones | AmountZones:
    evidence, policy = decision.evidence, decision.policy
    if policy.varies:
        return _amount_zones(decision)
    log_odds = logit(evidence.probability.clip(EXTREME, 1 - EXTREME))
    bins = min(max(math.isqrt(len(log_odds)), FEWEST_BINS), MOST_BINS)
    edges = np.linspace(min(log_odds.min(), -1.0), max(log_odds.max(), 1.0), bins + 1)
    counts = np.array([np.histogram(log_odds[evidence.labels == label], edges)[0] for label in (False, True)])
    each = np.ones(len(log_odds)) if evidence.weights is None else evidence.weights
    mass = np.array([np.histogram(log_odds, edges, weights=each * (evidence.labels == label))[0] for label in (0, 1)])
    no_below, yes_above = logit([policy.no_below, policy.yes_above]).clip(edges[0], edges[-1]).tolist()
    shares = share(mass, mass.sum(axis=1, keepdims=True))
    return Zones(edges, counts, shares, no_below, yes_above, decision.class_names)


def _amount_zones(decision: Decision) -> AmountZones:
    evidence, ceiling = decision.evidence, decision.policy.ceiling
    rows = np.flatnonzero(usable(evidence.stakes if evidence.amounts is None else evidence.amounts))
    rows = rows[at_random(len(rows), MOST_DOTS)]
    sized = evidence.stakes[evidence.stakes > 0] if evidence.stakes.any() else np.ones(1)
    grid = np.geomspace(sized.min() / 1.2, sized.max() * 1.2, POINTS)
    if ceiling and grid[0] < ceiling < grid[-1]:
        grid = np.union1d(grid, [ceiling, np.nextafter(ceiling, np.inf)])
    log_odds = logit(evidence.probability[rows].clip(EXTREME, 1 - EXTREME))
    no_below, yes_above = logit(np.clip(decision.policy.thresholds(grid), EXTREME**2, 1 - EXTREME**2))
    amounts = evidence.stakes[rows].clip(grid[0])
    return AmountZones(log_odds, amounts, evidence.labels[rows], grid, no_below, yes_above, decision.class_names)


def _weighted_line(decision: Decision, cap: str) -> Line:
    """The same curves where rows count by their weight or their amount."""
    evidence, label, of_amount = decision.evidence, CAPPED_CLASS[cap], cap == "max_missed_amount"
    p, answer = evidence.probability, NO if label else YES

    def place(decisions: Ints) -> tuple[float, ...]:
        seen = Outcomes.of(evidence.labels, decisions, evidence.weights)
        x, y = (seen.decided, seen.error) if label is None else (seen.answered(answer), seen.within(label, answer))
        y = MissedAmount.of(evidence, decisions).share if of_amount else y
        return x.value, y.value, *y.interval

    def policy(reach: float) -> Policy:
        low, high = {None: (reach, 1 - reach), True: (reach, 1.0), False: (0.0, 1 - reach)}[label]
        return Policy(low, high, ceiling=decision.policy.ceiling)

    doubts = np.minimum(p, 1 - p) if label is None else p if label else 1 - p
    places = [place(evidence.decisions(policy(reach))) for reach in np.quantile(doubts, np.linspace(0, 1, STEPS))]
    chosen = [place(decision.decisions)] if decision.outcomes.decided.count else []
    points = np.array(sorted([*places, *chosen]))
    x, y, low, high = points[np.isfinite(points).all(axis=1)].T
    mark = (chosen[0][0], chosen[0][1]) if chosen else None
    return Line(x, y, mark, decision.policy.goal.caps.get(cap), (low, high), label, of_amount)


def _error_line(decision: Decision) -> Line:
    curve, seen = decision.evidence.curve, decision.outcomes
    at = evenly(len(curve.kept), POINTS)
    chosen = (seen.decided.value, seen.error.value) if seen.decided.count else None
    interval = wilson(curve.wrong[at], curve.kept[at])
    return Line(curve.kept[at] / seen.rows, curve.error[at], chosen, decision.policy.goal.max_error, interval)


def _class_line(decision: Decision, label: bool, cap: float) -> Line:
    """Give the other class's answer to more and more familiar rows, surest first, and count this class among them."""
    evidence, seen, answer = decision.evidence, decision.outcomes, NO if label else YES
    familiar = ~evidence.unfamiliar
    order = np.argsort(evidence.probability[familiar] * (1 if label else -1))
    at, mistakes = evenly(len(order), POINTS), seen.within(label, answer)
    lost = np.cumsum(evidence.labels[familiar][order] == label)[at]
    chosen = (float(seen.counts[:, answer].sum() / seen.rows), mistakes.value) if seen.decided.count else None
    return Line((at + 1) / seen.rows, share(lost, mistakes.total), chosen, cap, wilson(lost, mistakes.total), label)


def _cost_line(decision: Decision) -> Line:
    """The held-out cost of the best policy at each capacity, and then of reviewing more than pays."""
    evidence, goal = decision.evidence, decision.policy.goal

    def place(decisions: Ints) -> tuple[float, float]:
        reviewed, cost = np.average([decisions == REVIEW, costs_of(goal, evidence, decisions)], 1, evidence.weights)
        return float(reviewed), float(cost)

    capacities = [step / 20 for step in range(21)]
    if goal.costs_vary:  # were reviews free, each capacity would be used up
        policies = set(cheapest_policies(replace(goal, review_cost=0.0), evidence, capacities))
    else:
        policies = set(cheapest_policies(goal, evidence, capacities))
        widest = max(policies, key=lambda policy: policy.yes_above - policy.no_below)
        policies |= {Policy(*pair) for pair in _wider(widest.no_below, widest.yes_above, evidence.probability)}
    chosen = place(decision.decisions)
    x, y = np.transpose(sorted([chosen, *(place(evidence.decisions(policy)) for policy in policies)]))
    return Line(x, y, chosen)


def _wider(low: float, high: float, probability: Floats) -> set[tuple[float, float]]:
    """Thresholds that take in a tenth more of the rows left on each side, until all are reviewed."""
    steps = np.linspace(0, 1, 11)[1:]
    lows = np.quantile([0.0, *probability[probability < low], low], 1 - steps)
    highs = np.quantile([high, *probability[probability > high], 1.0], steps)
    return set(zip(lows.tolist(), highs.tolist(), strict=True))
