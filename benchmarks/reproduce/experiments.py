"""The paper's experiments, each with its recipe and with our default: a problem in, and every seed's figures out."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.neighbors import KDTree

from benchmarks.reproduce.networks import RECIPES, default_prediction, heads_of, paper_heads, train_paper
from benchmarks.reproduce.problems import Problem, Trial, trials
from benchmarks.reproduce.readings import DEFAULT, HELD_OUT, ITS_WAY, POOLED, PRINTED_VALUES, STOPPED, Readings
from bqr_core.data.twists import flip_labels
from bqr_core.nn.objectives import CrossEntropy
from bqr_core.nn.optimisers import Sgd
from bqr_core.records import DECILES, Bools, Floats, Ints
from bqr_core.stats.bands.coverage import coverage, in_latent_units
from bqr_core.stats.heads import Prediction
from bqr_core.stats.retention import BIN_TOPS, confidence_bins, share
from bqr_core.stats.trust import trust_deciles, trust_score

NOISE_RATES = (0.0, 0.1, 0.2, 0.3, 0.4)
RATES = (0.01, 0.1, "lalr", 1.0)
RACE_HELD_OUT = 0.3
MEDIAN = DECILES.index(0.5)
# For Tables 3 and 4 the authors' code looks for 0.5 among the quantiles, where the definition of δ has 0.
MISPLACED_ZERO = 0.5

Figures = Iterator[tuple[str, dict[str, Any]]]  # a reading's name, and one seed's figures for it


@dataclass(frozen=True)
class Effort:
    """How much of the whole to run. None means no limit."""

    seeds: int = 3
    problems_a_table: int | None = None
    most_rows: int | None = None
    longest_race: int = RECIPES[7].epochs


QUICK = Effort(seeds=2, problems_a_table=2, most_rows=500, longest_race=100)


def paper_calibration(problem: Problem, effort: Effort, recipe: int) -> Figures:
    """Tables 1 to 4: accuracy, error and retention by δ, and coverage where the latent is known."""
    splits, everything = trials(problem, effort.seeds), np.arange(len(problem.labels))
    for trial, heads in zip(splits, paper_heads(RECIPES[recipe], splits, [problem.labels] * len(splits)), strict=True):
        prediction, misplaced = (Prediction.from_heads(heads - zero, DECILES) for zero in (0, MISPLACED_ZERO))
        held_out = prediction[trial.held_out]
        yield ITS_WAY, _calibration(prediction, misplaced.confidence, problem, everything)
        yield HELD_OUT, _calibration(held_out, held_out.confidence, problem, trial.held_out)


def default_calibration(problem: Problem, effort: Effort) -> Figures:
    for trial in trials(problem, effort.seeds):
        prediction = default_prediction(problem, trial, problem.labels)
        yield DEFAULT, _calibration(prediction, prediction.confidence, problem, trial.held_out)
        yield POOLED, _against_latent(prediction, problem, trial.held_out, pooled=True)


def _calibration(prediction: Prediction, confidence: Floats, problem: Problem, rows: Ints) -> dict[str, Any]:
    figures = by_confidence(prediction.positive, problem.labels[rows], confidence)
    return figures | _against_latent(prediction, problem, rows, pooled=False)


def by_confidence(predicted: Bools, labels: Bools, confidence: Floats) -> dict[str, Any]:
    """Error is that within each bin of δ, and missing where it has no rows. Retention counts that bin and higher."""
    bins, wrong = confidence_bins(confidence), predicted != labels
    rows, errors, expected = (np.bincount(bins, each, len(BIN_TOPS)) for each in (None, wrong, 0.5 - confidence))
    return {
        "accuracy": 1 - wrong.mean(),
        "majority": max(labels.mean(), 1 - labels.mean()),
        "error": share(errors, rows),
        "expected": share(expected, rows),
        "retention": rows[::-1].cumsum()[::-1] / len(labels),
    }


def _against_latent(prediction: Prediction, problem: Problem, rows: Ints, *, pooled: bool) -> dict[str, Any]:
    if problem.latent is None:
        return {}
    latent = problem.latent[rows]
    bands = in_latent_units(prediction, latent, pooled=pooled)
    rmse = np.sqrt(np.mean((bands[:, MEDIAN] - latent) ** 2)) / latent.std()
    return {"rmse": rmse, "coverage": coverage(bands, latent, prediction.levels).observed}


def paper_trust(problem: Problem, effort: Effort) -> Figures:
    """Table 5: δ, rounded up as in the paper, in each tenth of the rows by Trust Score."""
    splits, labels = trials(problem, effort.seeds), problem.labels
    for trial, heads in zip(splits, paper_heads(RECIPES[5], splits, [labels] * len(splits)), strict=True):
        prediction = Prediction.from_heads(heads, DECILES)
        yield ITS_WAY, _by_trust(_trust_among_all(trial.numbers, labels, prediction.positive), prediction, labels)
        yield HELD_OUT, _by_held_out_trust(prediction[trial.held_out], trial, labels)


def default_trust(problem: Problem, effort: Effort) -> Figures:
    for trial in trials(problem, effort.seeds):
        yield DEFAULT, _by_held_out_trust(default_prediction(problem, trial, problem.labels), trial, problem.labels)


def _by_held_out_trust(prediction: Prediction, trial: Trial, labels: Bools) -> dict[str, Any]:
    known, rows = trial.numbers[trial.train], trial.numbers[trial.held_out]
    scores = trust_score(known, labels[trial.train], rows, prediction.positive)
    return _by_trust(scores, prediction, labels[trial.held_out])


def _trust_among_all(numbers: Floats, labels: Bools, predicted: Bools) -> Floats:
    """The authors score the rows that they search, so they take each class's second nearest row."""
    to_no, to_yes = (KDTree(numbers[labels == label]).query(numbers, k=2)[0][:, 1] for label in (False, True))
    return np.where(predicted, to_no, to_yes) / (np.where(predicted, to_yes, to_no) + 1e-12)


def _by_trust(scores: Floats, prediction: Prediction, labels: Bools) -> dict[str, Any]:
    rounded_up = np.take(BIN_TOPS, confidence_bins(prediction.confidence))
    tenths = trust_deciles(scores, rounded_up, prediction.positive != labels)
    return {"confidence": tenths.mean_confidence, "trust": tenths.median_trust}


def paper_noise(problem: Problem, effort: Effort) -> Figures:
    """Table 6: accuracy on the true labels, after training on flipped ones."""
    truth, recipe = problem.labels, RECIPES[6]
    for trial in trials(problem, effort.seeds):
        noisy, copies, held_out = _flipped(truth, trial), [trial] * len(NOISE_RATES), trial.held_out
        bqr = np.array([_right(heads, truth) for heads in paper_heads(recipe, copies, noisy)])
        logits = (paper_heads(recipe, copies, noisy, objective=CrossEntropy(), stop_early=on) for on in (False, True))
        last, stopped = ((np.array(each)[..., 0] > 0) == truth for each in logits)
        yield ITS_WAY, {"bqr": bqr.mean(1), "cross_entropy": last.mean(1)}
        yield HELD_OUT, {"bqr": bqr[:, held_out].mean(1), "cross_entropy": last[:, held_out].mean(1)}
        yield STOPPED, {"cross_entropy": stopped[:, held_out].mean(1)}


def default_noise(problem: Problem, effort: Effort) -> Figures:
    for trial in trials(problem, effort.seeds):
        yield DEFAULT, {"bqr": [_default_accuracy(problem, trial, each) for each in _flipped(problem.labels, trial)]}


def _flipped(truth: Bools, trial: Trial) -> list[Bools]:
    """The labels at each rate of noise. Only those of training rows are touched."""
    noisy = [truth.copy() for _ in NOISE_RATES]
    for labels, rate in zip(noisy, NOISE_RATES, strict=True):
        labels[trial.train] = flip_labels(truth[trial.train], rate, seed=trial.seed)
    return noisy


def _default_accuracy(problem: Problem, trial: Trial, labels: Bools, **settings: Any) -> float:
    predicted = default_prediction(problem, trial, labels, **settings).positive
    return float(np.mean(predicted == problem.labels[trial.held_out]))


def paper_rates(problem: Problem, effort: Effort) -> Figures:
    """Table 7: epochs until the training rows reach the printed accuracy, and the held-out accuracy just then."""
    splits, target = trials(problem, effort.seeds, RACE_HELD_OUT), PRINTED_VALUES["table7"][problem.name]["target"]
    results = np.array([_race(problem.labels, splits, rate, target, effort.longest_race) for rate in RATES])
    for epochs, accuracy in results.T:
        yield ITS_WAY, {"target": target, "epochs": epochs}
        yield HELD_OUT, {"accuracy": accuracy}


def default_rates(problem: Problem, effort: Effort) -> Figures:
    for trial in trials(problem, effort.seeds, RACE_HELD_OUT):
        scores = [_default_accuracy(problem, trial, problem.labels, learning_rate=rate) for rate in ("auto", "lalr")]
        yield DEFAULT, {"default": scores}


def _race(labels: Bools, splits: Sequence[Trial], rate: Any, target: float, longest: int) -> tuple[Floats, Floats]:
    """Each trial's epochs (infinite if it never arrives) and held-out accuracy. A stack a rate: fast ones end early."""
    epochs, held_out = np.full(len(splits), np.inf), np.empty(len(splits))
    work = train_paper(
        replace(RECIPES[7], epochs=longest), splits, [labels] * len(splits), optimiser=Sgd([rate] * len(splits))
    )
    for snapshot in filter(None, work):
        epoch = round(snapshot.epoch)
        # Scoring costs as much as training, so late epochs are scored at gaps of at most 2% of their number.
        if epoch % max(epoch // 50, 1) and epoch < longest:
            continue
        for place in np.flatnonzero(np.isinf(epochs)).tolist():
            trial = splits[place]
            right = _right(heads_of(snapshot.weights, place, trial.numbers), labels)
            held_out[place] = right[trial.held_out].mean()
            if right[trial.train].mean() >= target:
                epochs[place] = epoch
        if np.isfinite(epochs).all():
            break
    return epochs, held_out


def _right(heads: Floats, labels: Bools) -> Bools:
    """A network that has diverged is right about nothing."""
    return ((np.sort(heads)[:, MEDIAN] > 0) == labels) & np.isfinite(heads).all(axis=1)


# By recipe and experiment. The two recipes run apart, so a change to our default leaves the paper's results standing.
EXPERIMENTS: dict[str, dict[str, Callable[[Problem, Effort], Figures]]] = {
    "paper": {
        "curves": partial(paper_calibration, recipe=1),
        "thresholds": partial(paper_calibration, recipe=2),
        "classes": partial(paper_calibration, recipe=4),
        "trust": paper_trust,
        "noise": paper_noise,
        "rates": paper_rates,
    },
    "default": {
        **dict.fromkeys(("curves", "thresholds", "classes"), default_calibration),
        "trust": default_trust,
        "noise": default_noise,
        "rates": default_rates,
    },
}


def measure(recipe: str, experiment: str, problem: Problem, effort: Effort) -> Readings:
    """Plain lists only, so that the result is the same whether it was just measured or read back from a file."""
    readings: Readings = defaultdict(lambda: defaultdict(list))
    for reading, figures in EXPERIMENTS[recipe][experiment](problem, effort):
        for name, values in figures.items():
            readings[reading][name].append(np.atleast_1d(values).astype(float).tolist())
    return {reading: dict(figures) for reading, figures in readings.items()}
