"""A policy is two thresholds on p: no below one, yes above the other, and review between them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.errors import InputError
from bqr_core.records import Bools, Ints

NO, REVIEW, YES = 0, 1, 2
FAILURE_PROBABILITY = 0.1

Kind = Literal["error", "classes", "costs", "capacity", "none"]
Standing = Literal["guarantee", "back-test", "estimate", "uncertified"]


def checked_share(name: str, value: object) -> float:
    """A number strictly between 0 and 1, or an error that says so."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be a share between 0 and 1, such as 0.05 for 5%; got {value!r}.")
    return float(value)


@dataclass(frozen=True)
class Goal:
    """What a policy is asked for: a cap on error, caps on each class's mistakes, or the lowest cost.

    ``capacity`` is the share of cases that people can review. With it and no costs, the goal is the fewest mistakes.
    """

    max_error: float | None = None
    max_missed: float | None = None
    max_false_alarms: float | None = None
    miss_cost: float | None = None
    false_alarm_cost: float | None = None
    review_cost: float | None = None
    capacity: float | None = None

    def __post_init__(self) -> None:
        for name in ("max_error", "max_missed", "max_false_alarms"):
            if getattr(self, name) is not None:
                checked_share(name, getattr(self, name))
        costs = [cost for cost in (self.miss_cost, self.false_alarm_cost, self.review_cost) if cost is not None]
        if len(costs) not in (0, 3) or not all(_within(cost, math.inf) for cost in costs):
            raise InputError("Give a cost of 0 or more for each of a miss, a false alarm and a review.")
        if self.capacity is not None and not _within(self.capacity, 1):
            raise InputError(f"capacity must be a share from 0 to 1, such as 0.2 for 20%; got {self.capacity!r}.")
        asked = (self.max_error, self.max_missed or self.max_false_alarms, costs or self.capacity)
        if sum(part is not None for part in asked) > 1:
            raise InputError("Choose one goal: a cap on error, caps on misses and false alarms, or costs and capacity.")

    @property
    def kind(self) -> Kind:
        if self.max_error:
            return "error"
        if self.max_missed or self.max_false_alarms:
            return "classes"
        if self.miss_cost is not None:
            return "costs"
        return "none" if self.capacity is None else "capacity"


@dataclass(frozen=True)
class Policy:
    """The thresholds, the goal they were set for, and how far they can be trusted to meet it.

    ``Policy()`` answers every familiar row with the likelier class and promises nothing.
    """

    no_below: float = 0.5
    yes_above: float = 0.5
    goal: Goal = Goal()
    standing: Standing = "estimate"

    def __post_init__(self) -> None:
        if not (_within(self.yes_above, 1) and _within(self.no_below, self.yes_above)):
            raise InputError("A policy's thresholds must satisfy 0 ≤ no_below ≤ yes_above ≤ 1.")
        if self.standing not in get_args(Standing):
            raise InputError(f"A policy's standing must be one of {', '.join(get_args(Standing))}.")

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Policy":
        """The inverse of ``dataclasses.asdict``."""
        try:
            return cls(saved["no_below"], saved["yes_above"], Goal(**saved["goal"]), saved["standing"])
        except (KeyError, TypeError) as error:
            raise InputError("The saved policy is incomplete; set the policy and save the model again.") from error

    def decide(self, probability: ArrayLike, unfamiliar: ArrayLike = False) -> Ints:
        """NO, REVIEW or YES for each p. An unfamiliar row goes to review whatever its p."""
        p = np.asarray(probability, dtype=np.float64)
        no = p <= self.no_below if 0 < self.no_below == self.yes_above else p < self.no_below
        return np.where(unfamiliar, REVIEW, np.where(p > self.yes_above, YES, np.where(no, NO, REVIEW)))

    def answers(self, probability: ArrayLike) -> Bools:
        """The class to show: the policy's where it decides (it may say yes below 0.5), else the likelier one."""
        decisions = self.decide(probability)
        return np.where(decisions == REVIEW, np.asarray(probability) > 0.5, decisions == YES)


def _within(value: object, upper: float) -> bool:
    return isinstance(value, Real) and math.isfinite(value) and 0 <= float(value) <= upper
