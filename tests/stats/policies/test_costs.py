from itertools import combinations_with_replacement

import numpy as np
import pytest

from bqr_core.stats.policies.costs import Cuts, cheapest_thresholds, cost_table
from bqr_core.stats.policies.outcomes import Outcomes
from bqr_core.stats.policies.policy import Goal, Policy


def calibrated(rows):
    rng = np.random.default_rng(0)
    p = rng.random(rows)
    return p, rng.random(rows) < p


def costs(miss, false_alarm, review):
    return cost_table(Goal(miss_cost=miss, false_alarm_cost=false_alarm, review_cost=review))


@pytest.mark.parametrize(("prices", "bayes"), [((10, 5, 1), (0.1, 0.8)), ((3, 1, 2), (0.25, 0.25))])
def test_a_calibrated_model_gets_the_bayes_thresholds(prices, bayes):
    """Review pays where it costs less than both p · miss and (1 − p) · false alarm."""
    [found] = cheapest_thresholds(Cuts.of(*calibrated(400_000)), costs(*prices), [1.0])
    assert found == pytest.approx(bayes, abs=0.025)


@pytest.mark.parametrize("capacity", [0.0, 0.15, 1.0])
def test_no_pair_of_thresholds_within_the_capacity_is_cheaper(capacity):
    p, labels = calibrated(40)
    table = costs(7, 2, 0.5)

    def score(pair):
        seen = Outcomes.of(labels, Policy(*pair).decide(p))
        return (seen.counts * table).sum() if seen.reviewed.value <= capacity else np.inf

    [found] = cheapest_thresholds(Cuts.of(p, labels), table, [capacity])
    assert score(found) == min(map(score, combinations_with_replacement([0, *np.sort(p) + 1e-9], 2)))


def test_reviews_that_buy_nothing_are_not_used():
    p = np.array([0.1, 0.2, 0.8, 0.9])
    assert cheapest_thresholds(Cuts.of(p, p > 0.5), cost_table(Goal(capacity=0.5)), [0.5]) == [(0.5, 0.5)]
