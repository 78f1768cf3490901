"""The gap between two rates in separate groups of rows, and which of many such gaps are more than chance."""

import math
from collections.abc import Sequence

import numpy as np

from bqr_core.records import Bools, Floats
from bqr_core.stats.intervals import Estimate, Rate


def newcombe(first: Rate, second: Rate) -> Estimate:
    """``first`` minus ``second``, with Newcombe's 95% interval, which is put together from their Wilson intervals."""
    (first_low, first_high), (second_low, second_high) = first.interval, second.interval
    gap = first.value - second.value
    below = math.hypot(first.value - first_low, second_high - second.value)
    above = math.hypot(first_high - first.value, second.value - second_low)
    return Estimate(gap, (gap - below, gap + above))


def equal_rows(rate: Rate) -> tuple[int, int]:
    """The count and the total that a rate is worth, in rows that all weigh the same."""
    if rate.weighted is None:
        return rate.count, rate.total
    share, rows = rate.weighted
    return (round(share * round(rows)), round(rows)) if rows else (0, 0)


def chances_of_lead(pairs: Sequence[tuple[Rate, Rate]]) -> Floats:
    """Fisher's one-sided p-values: were a pair's true rates equal, the chance that its first would lead by so much.

    Holm's method judges far out in the tail, where a normal approximation is too bold for small groups.
    """
    from scipy.stats import hypergeom

    counts = [(*equal_rows(first), *equal_rows(second)) for first, second in pairs]
    count, total, other_count, other_total = np.array(counts, dtype=np.int64).reshape(-1, 4).T
    return hypergeom.sf(count - 1, total + other_total, count + other_count, total)


def holm(p_values: Floats, level: float) -> Bools:
    """Which to believe, so that the chance of believing any false one is at most ``level``."""
    order = np.argsort(p_values)
    believed = np.empty(len(order), dtype=bool)
    believed[order] = np.logical_and.accumulate(p_values[order] * np.arange(len(order), 0, -1) <= level)
    return believed
