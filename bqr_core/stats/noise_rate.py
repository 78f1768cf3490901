"""How noisy do labels look, and which tilt undoes that, judged from the noisy labels alone.

Flipping a share ρ of the labels puts a floor of ρ under the error of even the surest rows. Hard rows can do the same,
so the error of those rows is only an upper bound on ρ. But flips leave a signature: predictions pile up against the
floor, where on a merely hard table they thin out into a tail whose error keeps falling. α leaves 1 only on that sign.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bqr_core.records import Bools, Floats
from bqr_core.stats.intervals import Rate
from bqr_core.stats.links import logit, sigmoid
from bqr_core.stats.one_sided import OneSided
from bqr_core.stats.tilt import ALPHAS

SUREST_SHARE = 0.4  # of the rows predicted as one class
FEWEST_ROWS = 100
SLIGHT_RATE = 0.02
# The median |log-odds| over their 95th percentile. A Gaussian score gives 0.34, and a perfect floor 1.
PILED, CLEARLY_PILED = 0.48, 0.6
LARGEST_RISE = 1.5  # of the error, from the surest rows to the next surest, or to the other class
LONE_FLOOR = 0.15  # a floor in one class only is common in clean tables, but seldom one this high
# Floors under both classes that differ are common in clean tables. One-sided flips leave the other class nearly pure.
NEARLY_PURE, ONE_SIDED_FLOOR = 0.11, 0.12
BULK = 2 / 3  # so is one middling rate for most rows, beside a pocket of sure ones
SUREST_LOG_ODDS = 4.5  # the floor is never tilted past 99%
MOST_ROWS = 20_000  # enough to fit one number


@dataclass(frozen=True)
class NoiseEstimate:
    """``bound`` counts the labels that contradict the surest predictions. ``doubt`` says why α stays 1, if it does.

    ``one_sided`` takes the place of a tilt where the flips hit mostly one class.
    """

    bound: Rate
    alpha: float = 1.0
    doubt: str = ""
    one_sided: OneSided | None = None

    @property
    def rate(self) -> float:
        return min(self.bound.value, 0.5)

    @property
    def flip_rates(self) -> tuple[float, float]:
        """Of the no labels and of the yes labels."""
        return self.one_sided.flip_rates if self.one_sided else (self.rate, self.rate)

    @property
    def verdict(self) -> str:
        if self.one_sided:
            return f"The mistakes look one-sided: {self.one_sided.description}."
        low, high = self.bound.interval
        choice = f"α stays at 1: {self.doubt}" if self.doubt else f"The labels alone suggest α = {self.alpha:g}"
        form = ".1%" if self.rate < SLIGHT_RATE else ".0%"
        share = f"At most about {self.rate:{form}}" if self.bound.count else "None"
        return (
            f"{share} of the labels look flipped at random: {self.bound.count:,} of the {self.bound.total:,} "
            f"surest predictions are contradicted (95% interval {low:{form}} to {high:{form}}). "
            f"{choice}."
        )


@dataclass(frozen=True)
class _End:
    """The error of the rows predicted as one class, in stretches from the surest down."""

    tip: Rate
    surest: Rate
    next_surest: Rate
    pile_up: float

    @classmethod
    def of(cls, sureness: Floats, wrong: Bools) -> "_End":
        rows, ranked = len(wrong), wrong[np.argsort(-sureness, kind="stable")]
        edge = int(np.ceil(SUREST_SHARE * rows))
        middle, outer = np.quantile(sureness, [0.5, 0.95]) if rows else (0, 0)
        stretches = ranked[: max(rows // 6, FEWEST_ROWS // 2)], ranked[:edge], ranked[edge : 2 * rows // 3]
        tip, surest, next_surest = map(Rate.of, stretches)
        return cls(tip, surest, next_surest, float(middle / outer) if outer else 0.0)


def estimate_noise(out_of_fold_log_odds: ArrayLike, labels: ArrayLike) -> NoiseEstimate:
    z, y = np.asarray(out_of_fold_log_odds, dtype=np.float64), np.asarray(labels, dtype=bool)
    # Tables often come sorted by label, and tied predictions must not inherit that order.
    shuffled = np.random.default_rng(0).permutation(len(y))
    z, y = z[shuffled], y[shuffled]
    ends = _ends(z, y)
    purer, other = sorted(ends, key=lambda end: end.surest.interval[1])
    level = _level(purer.surest, other.surest)
    floor = _pooled([end.surest for end in ends]) if level else purer.surest
    beyond = _pooled([end.next_surest for end in ends]) if level else purer.next_surest
    lone = other.surest.value > LARGEST_RISE * floor.interval[1] and floor.interval[0] < LONE_FLOOR
    lopsided = not level and (lone or purer.pile_up < CLEARLY_PILED)
    doubts = {
        "there are too few rows to tell wrong labels from chance": floor.total < FEWEST_ROWS,
        "the surest rows are almost never contradicted": floor.interval[0] < SLIGHT_RATE,
        "the model is not sure enough of both classes to judge": (
            other.surest.total < FEWEST_ROWS / 2 or other.surest.interval[1] >= 0.5
        ),
        "the error keeps falling as rows get surer, which points to hard rows rather than wrong labels": (
            purer.pile_up < (CLEARLY_PILED if beyond.value > LARGEST_RISE * floor.value else PILED)
        ),
        "one class is much harder than the other, which points to hard rows or to one-sided mistakes": lopsided,
    }
    if doubt := next((reason for reason, holds in doubts.items() if holds), ""):
        if one_sided := _one_sided(z[:MOST_ROWS], y[:MOST_ROWS]):
            return one_sided
        if level and purer.pile_up >= CLEARLY_PILED and floor.interval[0] < SLIGHT_RATE:
            return NoiseEstimate(floor, doubt=doubt)  # a real floor, if slight: the purest stretch would understate it
        stretches = [rate for end in ends for rate in (end.tip, end.surest) if rate.total]
        return NoiseEstimate(min(stretches, key=lambda rate: rate.interval[1]), doubt=doubt)
    return NoiseEstimate(floor, _likeliest_tilt(np.where(y, z, -z)[:MOST_ROWS], floor.value))


def _ends(log_odds: Floats, labels: Bools) -> list[_End]:
    yes = log_odds > 0
    return [_End.of(np.abs(log_odds[side]), labels[side] != yes[side]) for side in (~yes, yes)]


def _one_sided(log_odds: Floats, labels: Bools) -> NoiseEstimate | None:
    """The same signature, looked for on each side of the point halfway between the outer fifths."""
    if len(labels) < 5 * FEWEST_ROWS:
        return None
    fifths = np.array_split(labels[np.argsort(log_odds, kind="stable")], 5)
    no, yes = ends = _ends(log_odds - logit((fifths[0].mean() + fifths[-1].mean()) / 2), labels)
    pure, flipped = sorted(ends, key=lambda end: end.surest.interval[1])
    low, high = flipped.surest.interval
    signs = (
        min(no.surest.total, yes.surest.total) >= FEWEST_ROWS,
        pure.surest.interval[1] < NEARLY_PURE,
        flipped.surest.total < BULK * (no.surest.total + yes.surest.total),
        ONE_SIDED_FLOOR < low < high < 0.5,
        flipped.pile_up >= CLEARLY_PILED,
    )
    if not all(signs):
        return None
    # The pure class has a tail of hard rows, so only its tip shows the floor.
    no_rate, yes_rate = (round((end.tip if end is pure else end.surest).value, 3) for end in ends)
    repair = OneSided.fit(log_odds, labels, (no_rate, yes_rate))
    return NoiseEstimate(_pooled([no.surest, yes.surest]), one_sided=repair)


def _likeliest_tilt(margins: Floats, rate: float) -> float:
    """The α under which tilted predictions, flipped again at this rate, best explain the labels."""
    alphas = np.unique(ALPHAS.clip(1, max(round(SUREST_LOG_ODDS / float(logit(1 - rate)), 1), 1)))
    likelihood = [np.log(rate + (1 - 2 * rate) * sigmoid(alpha * margins)).sum() for alpha in alphas]
    return float(alphas[np.argmax(likelihood)])


def _level(first: Rate, second: Rate) -> bool:
    """Whether two rates are within three standard errors, or a tenth, of each other."""
    if not first.total or not second.total:
        return False
    both = _pooled([first, second]).value
    error = np.sqrt(both * (1 - both) * (1 / first.total + 1 / second.total))
    return bool(abs(first.value - second.value) <= max(3 * error, both / 10))


def _pooled(rates: list[Rate]) -> Rate:
    return Rate(sum(rate.count for rate in rates), sum(rate.total for rate in rates))
