"""How often does each promise fail, and how many rows does it keep, on a miscalibrated model whose errors are known?

python -m benchmarks.certification [--samples N]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import binom

from benchmarks import books
from benchmarks.markdown import print_heading, print_row
from bqr_core import certify
from bqr_core.records import Bools, Floats
from bqr_core.stats.heads import Prediction, optimal_heads
from bqr_core.stats.policies.policy import NO, REVIEW, YES, Goal, Policy
from bqr_core.stats.retention import retain
from bqr_core.studies.decide.caps import shortfalls
from bqr_core.studies.decide.decision import choose_policy
from bqr_core.studies.decide.evidence import Evidence

CAP, LEVEL = 0.1, 0.1
SIZES = (250, 1000)
PILOT_SIZE = 3  # times the held-out rows, as in the app
Outcomes = tuple[Bools, Bools, Floats]
Method = Callable[[Outcomes, Outcomes], float | None]


@dataclass(frozen=True)
class World:
    """True log-odds are normal. The model doubles them and adds a bias, so it is far too sure and leans to yes.

    A share ``unfamiliar`` of rows goes to review whatever the model says, and it would have got all of those right.
    """

    centre: float = 0.0
    spread: float = 2.52  # at which the ideal threshold for a 10% cap keeps 0.68
    unfamiliar: float = 0.0

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[Prediction, Bools, Bools]:
        truth = rng.normal(self.centre, self.spread, rows)
        labels, strange = rng.random(rows) < expit(truth), rng.random(rows) < self.unfamiliar
        said = np.where(strange, np.where(labels, 12.0, -12.0), self._said(truth))
        return Prediction.from_heads(optimal_heads(said, [0.5]), [0.5]), labels, strange

    def truth_of(self, policy: Policy) -> dict[str, float]:
        """A policy's true rates, by integration over the population."""
        true_p, model_p = self._population
        decisions, familiar = policy.decide(model_p), 1 - self.unfamiliar
        missed, alarms = true_p @ (decisions == NO), (1 - true_p) @ (decisions == YES)
        decided = np.count_nonzero(decisions != REVIEW)
        return {
            "retention": familiar * decided / len(true_p),
            "max_error": (missed + alarms) / max(decided, 1),
            "max_missed": familiar * missed / true_p.sum(),
            "max_false_alarms": familiar * alarms / (1 - true_p).sum(),
        }

    def ideal_retention(self) -> float:
        true_p, model_p = self._population
        errors = np.where(model_p > 0.5, 1 - true_p, true_p)[np.argsort(-np.abs(model_p - 0.5))]
        return float(np.mean(errors.cumsum() <= CAP * np.arange(1, len(errors) + 1)))

    @cached_property
    def _population(self) -> tuple[Floats, Floats]:
        truth = self.centre + self.spread * ndtri((np.arange(10_000) + 0.5) / 10_000)
        return expit(truth), expit(self._said(truth))

    @staticmethod
    def _said(truth: Floats) -> Floats:
        return 2 * truth + 0.3


def read_off_the_curve(held_out: Outcomes, pilot: Outcomes) -> float | None:
    curve = retain(held_out[0] != held_out[1], held_out[2])
    return min(curve.cutoffs[curve.error <= CAP], default=None)


def loosest_pass(held_out: Outcomes, pilot: Outcomes) -> float | None:
    """Every threshold at the full level. No method made of these tests keeps more, but this one guarantees nothing."""
    curve = retain(held_out[0] != held_out[1], held_out[2])
    return min(curve.cutoffs[binom.cdf(curve.wrong, curve.kept, CAP) <= LEVEL], default=None)


def holm(held_out: Outcomes, pilot: Outcomes) -> float | None:
    curve = retain(held_out[0] != held_out[1], held_out[2], np.arange(50) / 100)
    p_values = binom.cdf(curve.wrong, curve.kept, CAP)
    order = np.argsort(p_values)
    passed = np.logical_and.accumulate(p_values[order] <= LEVEL / np.arange(len(order), 0, -1))
    return min(curve.cutoffs[order[passed]], default=None)


def fixed_grid(held_out: Outcomes, pilot: Outcomes) -> float | None:
    """Learn-then-Test as usually run: the pilot's percentiles in a fixed order, from its most promising one."""
    grid = np.quantile(pilot[2], np.linspace(0.98, 0, 50))
    guide, curve = (retain(truth != said, confidence, grid) for truth, said, confidence in (pilot, held_out))
    start = np.argmin(binom.cdf(guide.wrong / PILOT_SIZE, guide.kept // PILOT_SIZE, CAP))
    passed = np.logical_and.accumulate(binom.cdf(curve.wrong, curve.kept, CAP)[start:] <= LEVEL)
    return min(grid[start:][passed], default=None)


METHODS: dict[str, Method] = {
    "certify, with a pilot": lambda held_out, pilot: certify(*held_out, max_error=CAP, pilot=pilot).threshold,
    "certify, no pilot": lambda held_out, pilot: certify(*held_out, max_error=CAP).threshold,
    "fixed grid of δ in a fixed order, with a pilot": fixed_grid,
    "Holm's correction over a grid": holm,
    "loosest threshold that passes, uncorrected (no guarantee)": loosest_pass,
    "read off the curve (no guarantee)": read_off_the_curve,
}


def try_method(method: Method, rows: int, samples: int) -> tuple[float, float]:
    """The mean true retention, and the share of samples whose true error is over the cap."""
    world, rng, truths = World(), np.random.default_rng(0), []
    for _ in range(samples):
        drawn = (world.draw(size, rng) for size in (rows, PILOT_SIZE * rows))
        delta = method(*((labels, said.positive, said.confidence) for said, labels, _ in drawn))
        truths.append(world.truth_of(Policy(0, 1) if delta is None else Policy(0.5 - delta, 0.5 + delta)))
    return _summary(truths, Goal(max_error=CAP))


def try_goal(goal: Goal, world: World, rows: int, samples: int) -> tuple[float, float]:
    """The same two figures for the policy that the app would set. Breaking either of two caps is a failure."""
    rng, truths = np.random.default_rng(0), []
    for _ in range(samples):
        evidence = Evidence.of(*world.draw(rows, rng), *World(world.centre).draw(PILOT_SIZE * rows, rng)[:2])
        truths.append(world.truth_of(choose_policy(goal, evidence)))
    return _summary(truths, goal)


def try_offer(first_cap: float, world: World, rows: int, samples: int) -> tuple[float, float, float]:
    """A user asks for a cap on error and, if it is refused, takes the one that the page offers.

    Gives the share of samples that end certified, that break an offered cap, and that break either cap.
    """
    rng, caps, broken = np.random.default_rng(0), [], []
    for _ in range(samples):
        evidence = Evidence.of(*world.draw(rows, rng), *world.draw(PILOT_SIZE * rows, rng)[:2])
        policy = choose_policy(Goal(max_error=first_cap), evidence)
        if policy.standing == "uncertified" and (offer := shortfalls(policy.goal, evidence)[0].looser_cap):
            policy = choose_policy(Goal(max_error=offer), evidence)
        if policy.standing == "guarantee" and policy.goal.max_error:
            caps.append(policy.goal.max_error)
            broken.append(world.truth_of(policy)["max_error"] > caps[-1])
    return (
        len(caps) / samples,
        np.sum(np.logical_and(broken, np.array(caps) > first_cap)) / samples,
        sum(broken) / samples,
    )


def _summary(truths: list[dict[str, float]], goal: Goal) -> tuple[float, float]:
    caps = goal.caps
    failures = [any(truth[name] > cap for name, cap in caps.items()) for truth in truths]
    return float(np.mean([truth["retention"] for truth in truths])), float(np.mean(failures))


# With these spreads, always answering is wrong in 31% and in 25% of cases.
OFFERS = {
    f"{first_cap:.0%} of a {name} model": (first_cap, World(spread=spread))
    for name, spread in (("weak", 1.1), ("fair", 1.7))
    for first_cap in (0.05, 0.1)
}
PROMISES = {
    "error, 20% of rows unfamiliar": (Goal(max_error=CAP), World(unfamiliar=0.2)),
    "missed positives, a rare class": (Goal(max_missed=CAP), World(centre=-3.5)),
    "false alarms": (Goal(max_false_alarms=CAP), World()),
    "missed positives and false alarms": (Goal(max_missed=CAP, max_false_alarms=CAP), World()),
    "the same, 20% of rows unfamiliar": (Goal(max_missed=CAP, max_false_alarms=CAP), World(unfamiliar=0.2)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--data", help="not used: the rows are simulated")
    samples, sizes = parser.parse_args().samples, [f"{rows:,} held-out rows" for rows in SIZES]
    print(
        f"True retention (share of {samples:,} samples that break a 10% cap). Ideal: {World().ideal_retention():.2f}."
    )
    print_heading("Cap on error", *sizes)
    for name, method in METHODS.items():
        _print_row(name, [try_method(method, rows, samples) for rows in SIZES])
    print_heading("The app's policy, capping", *sizes)
    for name, (goal, world) in PROMISES.items():
        _print_row(name, [try_goal(goal, world, rows, samples) for rows in SIZES])
    print_heading("Asking for a cap, then taking the offer: certified (offer broken, either broken)", *sizes)
    for name, (first_cap, world) in OFFERS.items():
        results = (try_offer(first_cap, world, rows, samples) for rows in SIZES)
        print_row(name, *("{:.2f} ({:.3f}, {:.3f})".format(*result) for result in results))
    print_heading("Amounts, weights and groups, taking any offer: certified, retention (broken)", *sizes)
    for name, (goal, book, wanted) in books.PROMISES.items():
        results = (books.try_goal(goal, book, rows, samples, wanted) for rows in SIZES)
        print_row(name, *("{:.2f}, {:.3f} ({:.3f})".format(*result) for result in results))


def _print_row(name: str, results: list[tuple[float, float]]) -> None:
    print_row(name, *(f"{kept:.3f} ({failed:.3f})" for kept, failed in results))


if __name__ == "__main__":
    main()
