import json
from dataclasses import asdict

import pytest

from bqr_core import InputError
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal, Policy


def test_no_below_yes_above_and_review_between():
    policy = Policy(0.2, 0.7)
    assert policy.decide([0.1, 0.2, 0.5, 0.7, 0.8]).tolist() == [NO, REVIEW, REVIEW, REVIEW, YES]
    assert policy.decide([0.1, 0.8, 0.8], [True, True, False]).tolist() == [REVIEW, REVIEW, YES]


def test_the_widest_policy_reviews_even_certain_rows_and_the_plain_one_reviews_none():
    assert Policy(0, 1).decide([0, 0.5, 1]).tolist() == [REVIEW] * 3
    assert Policy().decide([0, 0.5, 1]).tolist() == [NO, NO, YES]


def test_the_answer_shown_is_the_policys_own_where_it_decides():
    assert Policy(0.1, 0.3).answers([0.05, 0.2, 0.4]).tolist() == [False, False, True]
    assert Policy(0.6, 0.9).answers([0.55, 0.7]).tolist() == [False, True]


def test_a_policy_survives_json():
    policy = Policy(0.1, 0.3, Goal(miss_cost=5, false_alarm_cost=1, review_cost=0, capacity=0.0), "estimate")
    assert Policy.from_dict(json.loads(json.dumps(asdict(policy)))) == policy


@pytest.mark.parametrize(
    "change",
    [
        {"no_below": 0.9},
        {"yes_above": "1"},
        {"yes_above": float("nan")},
        {"standing": "sure"},
        {"goal": {"x": 1}},
        {"goal": 3},
    ],
)
def test_a_damaged_policy_is_an_input_error(change):
    with pytest.raises(InputError):
        Policy.from_dict(asdict(Policy()) | change)


@pytest.mark.parametrize(
    "goal",
    [
        {"max_error": 5},
        {"max_missed": 0},
        {"max_error": 0.1, "max_missed": 0.1},
        {"max_error": 0.1, "capacity": 0.0},
        {"capacity": 1.5},
        {"miss_cost": 1},
        {"miss_cost": -1, "false_alarm_cost": 1, "review_cost": 1},
        {"miss_cost": float("inf"), "false_alarm_cost": 1, "review_cost": 1},
    ],
)
def test_an_impossible_goal_is_an_input_error(goal):
    with pytest.raises(InputError):
        Goal(**goal)
