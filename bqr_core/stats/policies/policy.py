"""A policy is two thresholds on p: no below one, yes above the other, and review between them.

They may depend on the row's amount, but never on other rows.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.errors import InputError
from bqr_core.records import Bools, Floats, Ints

NO, REVIEW, YES = 0, 1, 2
FAILURE_PROBABILITY = 0.1

Kind = Literal["error", "classes", "costs", "capacity", "none"]
Standing = Literal["guarantee", "back-test", "estimate", "uncertified"]
Basis = Literal["held out", "refit", "later cases"]
# Each cap of a goal, and the class whose mistakes it counts.
CAPPED_CLASS = {"max_error": None, "max_missed": True, "max_missed_amount": True, "max_false_alarms": False}


def checked_share(name: str, value: object) -> float:
    """A number strictly between 0 and 1, or an error that says so."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be a share between 0 and 1, such as 0.05 for 5%; got {value!r}.")
    return float(value)


def usable(amounts: Floats) -> Bools:
    """Not blank and not negative. Any other row goes to review."""
    return np.isfinite(amounts) & (amounts >= 0)


def _or_inf(limit: float | None) -> float:
    return math.inf if limit is None else limit


def _within(value: object, upper: float) -> bool:
    return isinstance(value, Real) and math.isfinite(value) and 0 <= float(value) <= upper


@dataclass(frozen=True)
class Goal:
    """What a policy is asked for: a cap on error, caps on each class's mistakes, or the lowest cost.

    ``capacity`` is the share of cases that people can review. With it and no costs, the goal is the fewest mistakes.
    A mistake costs its fixed cost and its share of the row's amount. ``max_missed_amount`` caps the missed share of the
    positives' amount, and ``in_each_group`` holds the caps in the groups of the protected columns too.
    """

    max_error: float | None = None
    max_missed: float | None = None
    max_false_alarms: float | None = None
    miss_cost: float | None = None
    false_alarm_cost: float | None = None
    review_cost: float | None = None
    capacity: float | None = None
    miss_share: float = 0.0
    false_alarm_share: float = 0.0
    max_missed_amount: float | None = None
    in_each_group: bool = False

    def __post_init__(self) -> None:
        for name in CAPPED_CLASS:
            if getattr(self, name) is not None:
                checked_share(name, getattr(self, name))
        costs = [cost for cost in (self.miss_cost, self.false_alarm_cost, self.review_cost) if cost is not None]
        if len(costs) not in (0, 3) or not all(_within(cost, math.inf) for cost in costs):
            raise InputError("Give a cost of 0 or more for each of a miss, a false alarm and a review.")
        if self.capacity is not None and not _within(self.capacity, 1):
            raise InputError(f"capacity must be a share from 0 to 1, such as 0.2 for 20%; got {self.capacity!r}.")
        if not (_within(self.miss_share, 1) and _within(self.false_alarm_share, 1)):
            raise InputError("cost_shares must each be a share of the amount from 0 to 1, such as 0.6 for 60%.")
        if self.costs_vary and not costs:
            raise InputError("cost_shares are added to fixed costs, which may be 0. Give --costs too, for a review's.")
        if self.in_each_group and not self.caps:
            raise InputError("in_each_group needs a cap to hold, such as --max-missed 0.1.")
        asked = (
            self.max_error,
            self.max_missed or self.max_missed_amount or self.max_false_alarms,
            costs or self.capacity,
        )
        if sum(part is not None for part in asked) > 1:
            raise InputError("Choose one goal: a cap on error, caps on misses and false alarms, or costs and capacity.")

    @property
    def kind(self) -> Kind:
        if self.max_error:
            return "error"
        if self.caps:
            return "classes"
        if self.miss_cost is not None:
            return "costs"
        return "none" if self.capacity is None else "capacity"

    @property
    def caps(self) -> dict[str, float]:
        return {name: cap for name in CAPPED_CLASS if (cap := getattr(self, name))}

    @property
    def costs_vary(self) -> bool:
        return bool(self.miss_share or self.false_alarm_share)

    @property
    def needs_amount(self) -> bool:
        return self.costs_vary or self.max_missed_amount is not None

    def mistake_costs(self, amounts: Floats) -> tuple[Floats, Floats]:
        """What a miss and a false alarm cost at each amount."""
        miss, false_alarm = self.miss_cost or 0.0, self.false_alarm_cost or 0.0
        return miss + self.miss_share * amounts, false_alarm + self.false_alarm_share * amounts

    def expected_loss(self, probability: Floats, amounts: Floats) -> Floats:
        """With no review: the cheaper answer's expected cost or, if no costs are set, p times the amount."""
        miss, false_alarm = self.mistake_costs(amounts)
        loss = np.minimum(probability * miss, (1 - probability) * false_alarm)
        return np.where(usable(amounts), loss if self.kind == "costs" else probability * amounts, np.nan)


@dataclass(frozen=True)
class Policy:
    """The thresholds, the goal they were set for, and how far they can be trusted to meet it.

    ``Policy()`` answers every familiar row with the likelier class and promises nothing.

    Where costs vary with the amount, the two thresholds are not used: a row gets its cheaper answer, or a review if its
    expected loss is over ``review_above`` (None: never). No row whose amount is over ``ceiling`` is answered no.
    ``untested`` names the groups that were too small for a cap in each group. The ``basis`` of the thresholds is this
    model's held-out rows, those of the model before a refit, or later cases.
    """

    no_below: float = 0.5
    yes_above: float = 0.5
    goal: Goal = Goal()
    standing: Standing = "estimate"
    review_above: float | None = None
    ceiling: float | None = None
    untested: tuple[str, ...] = ()
    basis: Basis = "held out"

    def __post_init__(self) -> None:
        if not (_within(self.yes_above, 1) and _within(self.no_below, self.yes_above)):
            raise InputError("A policy's thresholds must satisfy 0 ≤ no_below ≤ yes_above ≤ 1.")
        if self.standing not in get_args(Standing):
            raise InputError(f"A policy's standing must be one of {', '.join(get_args(Standing))}.")
        if self.goal.max_missed_amount and self.ceiling is None and self.standing != "uncertified":
            raise InputError("A policy that caps the missed amount needs a ceiling.")

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> "Policy":
        """The inverse of ``dataclasses.asdict``."""
        try:
            more = saved.get("review_above"), saved.get("ceiling"), tuple(saved.get("untested", ()))
            goal, basis = Goal(**saved["goal"]), saved.get("basis", "held out")
            return cls(saved["no_below"], saved["yes_above"], goal, saved["standing"], *more, basis)
        except (KeyError, TypeError) as error:
            raise InputError("The saved policy is incomplete; set the policy and save the model again.") from error

    @property
    def varies(self) -> bool:
        """Whether the thresholds depend on the amount."""
        return self.goal.costs_vary or self.ceiling is not None

    def thresholds(self, amounts: ArrayLike | None = None) -> tuple[Floats, Floats]:
        """(no below, yes above) at each amount. With a blank or negative one, they leave only review."""
        if amounts is None and self.varies:
            raise ValueError("This policy needs each row's amount.")
        given = np.asarray(0.0 if amounts is None else amounts, dtype=np.float64)
        known = np.where(usable(given), given, 0.0)
        low, high = np.full(known.shape, self.no_below), np.full(known.shape, self.yes_above)
        if self.goal.costs_vary:
            (miss, alarm), bar = self.goal.mistake_costs(known), np.float64(_or_inf(self.review_above))
            with np.errstate(divide="ignore", invalid="ignore"):  # a mistake may be free
                cut = np.nan_to_num(alarm / (miss + alarm), nan=0.5)
                low, high = np.fmin(bar / miss, cut), np.fmax(1 - bar / alarm, cut)
        answered = usable(given)
        return np.where(answered & (known <= _or_inf(self.ceiling)), low, 0.0), np.where(answered, high, 1.0)

    def decide(self, probability: ArrayLike, unfamiliar: ArrayLike = False, amounts: ArrayLike | None = None) -> Ints:
        """NO, REVIEW or YES for each p. An unfamiliar row goes to review whatever its p."""
        p, (low, high) = np.asarray(probability, dtype=np.float64), self.thresholds(amounts)
        one_cut = (low == high) & ((low > 0) | self.goal.costs_vary)
        no = np.where(one_cut, p <= low, p < low)
        return np.where(unfamiliar, REVIEW, np.where(p > high, YES, np.where(no, NO, REVIEW)))

    def answers(self, probability: ArrayLike, amounts: ArrayLike | None = None) -> Bools:
        """The class to show: the policy's where it decides (it may say yes below 0.5), else the likelier one."""
        decisions = self.decide(probability, amounts=amounts)
        return np.where(decisions == REVIEW, np.asarray(probability) > 0.5, decisions == YES)
