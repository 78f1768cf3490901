"""The thresholds that cost least on labelled rows, within what people can review."""

from dataclasses import dataclass

import numpy as np

from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.policies.policy import NO, YES, Goal


def cost_table(goal: Goal) -> Floats:
    """The cost of each (label, decision). A review is taken to end in the right answer. With no costs, count errors."""
    miss, alarm, review = (
        (goal.miss_cost, goal.false_alarm_cost, goal.review_cost) if goal.kind == "costs" else (1, 1, 0)
    )
    return np.array([[0, review, alarm], [miss, review, 0]], dtype=np.float64)


def row_costs(goal: Goal, labels: Bools, decisions: Ints | int, amounts: Floats) -> Floats:
    """What each row costs under its decision."""
    shares = np.array([[0, 0, goal.false_alarm_share], [goal.miss_share, 0, 0]])
    cells = labels.astype(int), decisions
    return cost_table(goal)[cells] + shares[cells] * amounts


def cheaper_answers(goal: Goal, probability: Floats, amounts: Floats) -> Ints:
    """NO or YES, whichever is expected to cost less."""
    miss, false_alarm = goal.mistake_costs(amounts)
    return np.where(probability * miss > (1 - probability) * false_alarm, YES, NO)


def review_bars(losses: Floats, weights: Floats | None, capacities: list[float]) -> list[float | None]:
    """For each share of rows that may be reviewed, the expected loss that at most so many exceed. None for no row.

    A row whose loss is unknown is reviewed anyway, so it comes first. A bar lies midway between two rows.
    """
    falling, places = np.unique(-np.where(np.isnan(losses), np.inf, losses), return_inverse=True)
    shares, edges = np.bincount(places, weights).cumsum(), np.append(-falling, 0.0)
    fitting = np.searchsorted(shares / shares[-1], np.add(capacities, 1e-12), side="right")
    bars = [float(edges[count - 1 : count + 1].mean()) if count else np.inf for count in fitting]
    return [
        0.0 if count == len(shares) else bar if bar < np.inf else None for count, bar in zip(fitting, bars, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Cuts:
    """Candidate thresholds, and how many rows of each class lie below each: ``below`` has shape (2, cuts)."""

    at: Floats
    below: Floats

    @classmethod
    def of(cls, probability: Floats, labels: Bools, weights: Floats | None = None) -> "Cuts":
        """Whole percentages, and gaps between rows for where those crowd together, as near 0 when a class is rare."""
        distinct = np.unique(probability.round(6))
        gaps = (distinct[:-1] + distinct[1:]) / 2
        at = np.union1d(np.arange(101) / 100, gaps[:: len(gaps) // 200 + 1].round(7))
        first = np.searchsorted(at[:-1], probability, side="right")  # no p is above the last, which is 1
        each = np.ones(len(labels)) if weights is None else weights
        below = np.array([np.bincount(first, each * (labels == label), len(at)).cumsum() for label in (False, True)])
        return cls(at, below)


def cheapest_thresholds(cuts: Cuts, costs: Floats, capacities: list[float]) -> list[tuple[float, float]]:
    """For each share of rows that may be reviewed, the (no_below, yes_above) of the lowest total cost.

    Among equal costs, the fewest reviews win, and then the pair nearest to 0.5.
    """
    low, high = np.triu_indices(len(cuts.at))
    no, yes = cuts.below[:, low], cuts.below[:, -1:] - cuts.below[:, high]
    review = cuts.below[:, high] - no
    total = costs[:, 0] @ no + costs[:, 1] @ review + costs[:, 2] @ yes
    reviewed = review.sum(axis=0) / cuts.below[:, -1].sum()
    order = np.lexsort((np.abs(cuts.at[low] - 0.5) + np.abs(cuts.at[high] - 0.5), reviewed, total))
    best = order[np.searchsorted(-np.minimum.accumulate(reviewed[order]), -np.add(capacities, 1e-12))]
    return list(zip(cuts.at[low[best]].tolist(), cuts.at[high[best]].tolist(), strict=True))
