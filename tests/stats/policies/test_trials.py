import numpy as np
import pytest
from scipy.stats import binom

from bqr_core.stats.policies.trials import Trial

EVERY_ROW = np.ones(1)


def test_equal_rows_get_the_binomial_test():
    rng = np.random.default_rng(0)
    doubt, thresholds = rng.random(300) / 2, np.linspace(0, 0.5, 30)
    wrong = rng.random(300) < doubt / 2
    answered = doubt < thresholds[:, None]
    for of_answered, rows in ((True, answered.sum(axis=1)), (False, 300)):
        expected = binom.cdf((answered & wrong).sum(axis=1), rows, 0.1) <= 0.1
        assert 0 < expected.sum() < 30
        np.testing.assert_array_equal(Trial(doubt, wrong, None, of_answered).passes(thresholds, 0.1, 0.1), expected)


@pytest.mark.parametrize("rows", [40, 600])
def test_a_bet_at_the_edge_of_the_cap_wins_at_most_as_often_as_the_level(rows):
    """The heavy rows hold all the mistakes, and the weighted rate is exactly the cap."""
    rng, wins = np.random.default_rng(0), []
    for _ in range(300):
        heavy = rng.random(rows) < 0.5
        wrong = heavy & (rng.random(rows) < 0.25)
        wins += [*Trial(np.zeros(rows), wrong, np.where(heavy, 1, 0.25), True).passes(EVERY_ROW, 0.2, 0.1)]
    assert 0.03 < np.mean(wins) <= binom.ppf(0.995, 300, 0.1) / 300


def test_the_rows_needed_are_the_fewest_that_win():
    def clean(rows):
        return Trial(np.zeros(rows), np.zeros(rows, dtype=bool), np.full(rows, 0.5), True)

    need = clean(10).rows_needed(0.1, 0.1)
    assert [clean(rows).passes(EVERY_ROW, 0.1, 0.1)[0] for rows in (0, need - 1, need)] == [False, False, True]
