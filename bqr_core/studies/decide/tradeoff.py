"""What would other thresholds have done on the held-out rows? Nothing here is certified."""

import math
from dataclasses import dataclass

import numpy as np

from bqr_core.records import Floats, Ints
from bqr_core.stats.costs import cheapest_thresholds, cost_table
from bqr_core.stats.intervals import wilson
from bqr_core.stats.links import logit
from bqr_core.stats.outcomes import Outcomes
from bqr_core.stats.policy import NO, YES, Kind, Policy
from bqr_core.stats.retention import share
from bqr_core.stats.thinning import evenly
from bqr_core.studies.decide.decision import Decision

POINTS = 150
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


def tradeoff(decision: Decision) -> Tradeoff:
    goal = decision.policy.goal
    if goal.kind == "classes":
        caps = ((True, goal.max_missed), (False, goal.max_false_alarms))
        lines = tuple(_class_line(decision, label, cap) for label, cap in caps if cap)
    else:
        lines = (_cost_line(decision) if goal.kind in ("costs", "capacity") else _error_line(decision),)
    return Tradeoff(goal.kind, lines)


def zones(decision: Decision) -> Zones:
    evidence, policy = decision.evidence, decision.policy
    log_odds = logit(evidence.probability.clip(EXTREME, 1 - EXTREME))
    bins = min(max(math.isqrt(len(log_odds)), FEWEST_BINS), MOST_BINS)
    edges = np.linspace(min(log_odds.min(), -1.0), max(log_odds.max(), 1.0), bins + 1)
    counts = np.array([np.histogram(log_odds[evidence.labels == label], edges)[0] for label in (False, True)])
    no_below, yes_above = logit([policy.no_below, policy.yes_above]).clip(edges[0], edges[-1]).tolist()
    shares = share(counts, counts.sum(axis=1, keepdims=True))
    return Zones(edges, counts, shares, no_below, yes_above, decision.class_names)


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
    evidence, costs = decision.evidence, cost_table(decision.policy.goal)

    def place(seen: Outcomes) -> tuple[float, float]:
        return seen.reviewed.value, float((seen.counts * costs).sum() / seen.rows)

    pairs = set(cheapest_thresholds(evidence.cuts, costs, [step / 20 for step in range(21)]))
    low, high = max(pairs, key=lambda pair: pair[1] - pair[0])
    pairs |= _wider(low, high, evidence.probability)
    answers = (Policy(*pair).decide(evidence.probability, evidence.unfamiliar) for pair in pairs)
    chosen = place(decision.outcomes)
    x, y = np.transpose(sorted([chosen, *(place(Outcomes.of(evidence.labels, each)) for each in answers)]))
    return Line(x, y, chosen)


def _wider(low: float, high: float, probability: Floats) -> set[tuple[float, float]]:
    """Thresholds that take in a tenth more of the rows left on each side, until all are reviewed."""
    steps = np.linspace(0, 1, 11)[1:]
    lows = np.quantile([0.0, *probability[probability < low], low], 1 - steps)
    highs = np.quantile([high, *probability[probability > high], 1.0], steps)
    return set(zip(lows.tolist(), highs.tolist(), strict=True))
