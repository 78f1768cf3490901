"""Does the Lipschitz adaptive learning rate reach an accuracy sooner than fixed rates? The BQR paper's Table 7."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch

from bqr_core.data.rows import Selection
from bqr_core.nn.devices import on_device
from bqr_core.nn.lipschitz import MAX_RATE
from bqr_core.nn.network import member_heads
from bqr_core.nn.objectives import Quantiles
from bqr_core.nn.optimisers import Sgd
from bqr_core.nn.trainer import Member, Schedule, needs_of, train
from bqr_core.records import Bools, Encoded, Floats, Ints
from bqr_core.stats.heads import Prediction
from bqr_core.stats.intervals import Rate, wilson
from bqr_core.studies.training import Run
from bqr_core.words import counted, telling_apart
from bqr_core.work import Progress, Work, blocking

RATES: tuple[float | Literal["lalr"], ...] = ("lalr", 0.01, 0.1, 1.0)
BATCH_SIZE = 64
MOST_TRAINING_ROWS = 4000
MOST_SCORED_ROWS = 2000
TARGET_STEP = 0.001
_RELU = 0.0  # the activation's slope below zero: the paper derives its rate for ReLU networks
_TARGET_GAIN = 0.9  # of what the trained model gains over always giving the commoner answer


@dataclass(frozen=True, eq=False)
class Race:
    """Accuracies and rates are (epochs so far, runners), in the order of ``RATES``. A diverged runner scores NaN.

    Only the end of an epoch counts: within the first few, a large rate swings past any target by luck.
    """

    training: Floats
    held_out: Floats
    rates: Floats
    max_epochs: int
    training_rows: int
    training_majority: Rate
    held_out_majority: Rate

    @property
    def epochs(self) -> Ints:
        return np.arange(1, len(self.rates) + 1)


def race(run: Run, *, max_epochs: int) -> Work[Race]:
    """A network of the run's size at each rate: one stack, one start, one batch order. Partial answers are races."""
    training = run.training[_some(run.training.labels, MOST_TRAINING_ROWS)]
    held_out = run.held_out[_some(run.held_out.labels, MOST_SCORED_ROWS)]
    rows = Selection(run.dataset, np.concatenate([training.positions, held_out.positions]))
    encoded, labels = (yield from blocking(run.scorer.encoder.encode, rows.features)), rows.labels
    result, _ = yield from on_device(
        run.recipe.device, lambda device: _race(run, encoded, labels, len(training), max_epochs, device)
    )
    return result


def _race(
    run: Run, encoded: Encoded, labels: Bools, training_rows: int, max_epochs: int, device: torch.device
) -> Work[Race]:
    recipe, training = run.recipe, np.arange(training_rows)
    scored = _some(labels[training], MOST_SCORED_ROWS), np.arange(training_rows, len(labels))
    majorities = [Rate(int(np.bincount(labels[rows]).max()), len(rows)) for rows in scored]
    schedule = Schedule(recipe.hidden_layer_sizes, BATCH_SIZE, max_epochs, slope=_RELU)
    yield needs_of(encoded, len(RATES), schedule)
    steps = train(
        encoded,
        [Member(training, labels, seed=recipe.seed)] * len(RATES),
        Quantiles(recipe.levels, recipe.crossing_weight),
        Sgd(RATES, recipe.levels),
        schedule,
        device,
    )
    history, pause = [], Progress(0.0)
    for snapshot in steps:
        if snapshot is None:
            yield pause
            continue
        accuracies = []
        for rows in scored:
            heads = member_heads(snapshot.weights, encoded[rows], device, _RELU)
            accuracies.append([_accuracy(own, recipe.levels, labels[rows]) for own in heads])
            yield pause
        history.append([*accuracies, snapshot.rates])
        trained, held_out, rates = np.array(history).swapaxes(0, 1)
        so_far = Race(trained, held_out, rates, max_epochs, training_rows, *majorities)
        pause = Progress(snapshot.done, f"epoch {snapshot.epoch:.0f} of {max_epochs}")
        yield Progress(pause.done, pause.text, so_far)
    return so_far


def _accuracy(heads: Floats, levels: tuple[float, ...], labels: Bools) -> float:
    if not np.isfinite(heads).all():
        return np.nan
    return float(np.mean(Prediction.from_heads(heads, levels).positive == labels))


def _some(labels: Bools, most: int) -> Ints:
    """At most ``most`` rows, evenly through each class, so that a rare one keeps its share and at least one row."""
    if len(labels) <= most:
        return np.arange(len(labels))
    return np.argsort(labels, kind="stable")[np.linspace(0, len(labels) - 1, most).astype(int)]


def fair_target(run: Run) -> float:
    """An accuracy that is within reach, and takes some learning: most of the way from guessing to the run's own."""
    labels = run.held_out.labels
    guessing, reached = max(labels.mean(), 1 - labels.mean()), np.mean(run.held_out.scores.positive == labels)
    target = guessing + max(_TARGET_GAIN * (reached - guessing), TARGET_STEP)
    return min(round(float(target), 3), 1.0)


@dataclass(frozen=True, eq=False)
class Runner:
    """One rate's race. ``arrival`` is the epoch at which it first reached the target, or None."""

    rate: float | Literal["lalr"]
    accuracy: Floats
    rates: Floats
    arrival: int | None

    @property
    def name(self) -> str:
        return "Adaptive" if self.rate == "lalr" else f"Fixed {self.rate}"

    @property
    def diverged(self) -> bool:
        return bool(np.isnan(self.accuracy[-1]))

    @property
    def best(self) -> float:
        return float(np.nanmax(self.accuracy, initial=0.0))


@dataclass(frozen=True, eq=False)
class Standings:
    """A race, judged by one target on the held-out rows or on the training rows. The adaptive rate comes first."""

    race: Race
    target: float
    rows_name: str
    majority: Rate
    runners: tuple[Runner, ...]
    stopped: bool = False

    @property
    def finished(self) -> bool:
        return len(self.race.epochs) == self.race.max_epochs

    @property
    def form(self) -> str:
        """For accuracies: one that misses the target never rounds to it."""
        return telling_apart(self.target, *(runner.best for runner in self.runners if runner.arrival is None))

    @property
    def verdict(self) -> str:
        adaptive, *fixed = self.runners
        goal, ran = f"{self.target:{self.form}} accuracy on {self.rows_name}", _epochs(len(self.race.epochs))
        arrived = {runner.rate: runner.arrival for runner in fixed if runner.arrival is not None}
        if not arrived:
            if adaptive.arrival is None:
                best = max(runner.best for runner in self.runners)
                so_far = "" if self.finished or self.stopped else " so far"
                return f"No rate has reached {goal} after {ran}. The best{so_far} is {best:{self.form}}."
            return f"Only the adaptive rate has reached {goal} within {ran}: it took {_epochs(adaptive.arrival)}."
        soonest = min(arrived.values())
        rival = "A fixed rate of " + " or ".join(str(rate) for rate, arrival in arrived.items() if arrival == soonest)
        theirs = _epochs(soonest)
        if adaptive.arrival is None:
            return f"{rival} reaches {goal} in {theirs}. The adaptive rate has not, after {ran}."
        own = _epochs(adaptive.arrival)
        if adaptive.arrival == soonest:
            return f"{rival} ties with the adaptive rate: both reach {goal} in {own}."
        if adaptive.arrival < soonest:
            return f"The adaptive rate reaches {goal} first, in {own}. {rival} comes next, in {theirs}."
        return f"{rival} reaches {goal} first, in {theirs}. The adaptive rate takes {own}."

    @property
    def warnings(self) -> tuple[str, ...]:
        lines = [f"{runner.name} diverged: its steps were too large." for runner in self.runners if runner.diverged]
        if self.target <= self.majority.value:
            lines.append(
                f"Always giving the commoner answer scores {self.majority.value:{self.form}} on these rows, so this "
                "target takes no learning. Raise it."
            )
        return tuple(lines)

    @property
    def overfitting(self) -> str:
        """Arriving first is not staying there: name the rates that lost held-out accuracy while gaining on training."""
        race, rows, fallen = self.race, self.race.held_out_majority.total, []
        for runner, training, held_out in zip(self.runners, race.training.T, race.held_out.T, strict=True):
            peak = int(np.nan_to_num(held_out).argmax())
            lowest_likely, _ = wilson(held_out[peak] * rows, rows)
            if held_out[-1] < lowest_likely and training[-1] > training[peak]:
                fallen.append(f"{runner.name} from {held_out[peak]:.1%} to {held_out[-1]:.1%}")
        if not fallen:
            return ""
        return (
            f"Running on learns the training rows by heart, and held-out accuracy falls: {', '.join(fallen)}. "
            "The Train page stops before that."
        )

    @property
    def rate_verdict(self) -> str:
        rates = self.runners[0].rates
        if (rates == MAX_RATE).all():
            return f"The adaptive rate stays at its cap of {MAX_RATE:g}, so here it acts as a fixed rate of that size."
        start = f"its cap of {MAX_RATE:g}" if rates[0] == MAX_RATE else f"{rates[0]:.2g}"
        return f"The adaptive rate starts at {start}, and is {rates[-1]:.2g} after {_epochs(len(self.race.epochs))}."


def standings(race: Race, *, target: float, held_out: bool = True, stopped: bool = False) -> Standings:
    accuracies, majority = (
        (race.held_out, race.held_out_majority) if held_out else (race.training, race.training_majority)
    )
    runners = []
    for rate, accuracy, rates in zip(RATES, accuracies.T, race.rates.T, strict=True):
        arrivals = race.epochs[accuracy >= target]
        runners.append(Runner(rate, accuracy, rates, int(arrivals[0]) if len(arrivals) else None))
    return Standings(race, target, "held-out rows" if held_out else "training rows", majority, tuple(runners), stopped)


def _epochs(count: int) -> str:
    return counted(count, "epoch")
