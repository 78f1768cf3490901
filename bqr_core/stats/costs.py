"""The thresholds that cost least on labelled rows, within what people can review."""

from dataclasses import dataclass

import numpy as np

from bqr_core.records import Bools, Floats
from bqr_core.stats.policy import Goal


def cost_table(goal: Goal) -> Floats:
    """The cost of each (label, decision). A review is taken to end in the right answer. With no costs, count errors."""
    miss, alarm, review = (
        (goal.miss_cost, goal.false_alarm_cost, goal.review_cost) if goal.kind == "costs" else (1, 1, 0)
    )
    return np.array([[0, review, alarm], [miss, review, 0]], dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Cuts:
    """Candidate thresholds, and how many rows of each class lie below each: ``below`` has shape (2, cuts)."""

    at: Floats
    below: Floats

    @classmethod
    def of(cls, probability: Floats, labels: Bools) -> "Cuts":
        """Whole percentages, and gaps between rows for where those crowd together, as near 0 when a class is rare."""
        distinct = np.unique(probability.round(6))
        gaps = (distinct[:-1] + distinct[1:]) / 2
        at = np.union1d(np.arange(101) / 100, gaps[:: len(gaps) // 200 + 1].round(7))
        classes = [np.sort(probability[labels == label]) for label in (False, True)]
        below = np.array([np.searchsorted(rows, at) for rows in classes], dtype=np.float64)
        below[:, -1] = [len(rows) for rows in classes]  # no p is above 1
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
    best = order[np.searchsorted(-np.minimum.accumulate(reviewed[order]), np.negative(capacities))]
    return list(zip(cuts.at[low[best]].tolist(), cuts.at[high[best]].tolist(), strict=True))
