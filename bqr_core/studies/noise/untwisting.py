"""What does a twist do to a model's probabilities, and how much of that does α undo?"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.twists import Twist
from bqr_core.models.variants import Variant
from bqr_core.records import Bools, Encoded, Floats, Recipe
from bqr_core.stats.intervals import wilson
from bqr_core.stats.links import sigmoid
from bqr_core.stats.noise_rate import NoiseEstimate, estimate_noise
from bqr_core.stats.one_sided import OneSided
from bqr_core.stats.tilt import ALPHAS, divergence, divergence_by_tilt
from bqr_core.studies.noise.theory import Exact
from bqr_core.studies.noise.twisted import encode_trial, fit_stack, heads_of, log_odds_of, twisted_trial
from bqr_core.work import Progress, Work, relay, stage

MOST_ROWS = 10_000
TRAINED_ALPHAS = (1.5, 2.0, 3.0, 4.0, 6.0, 8.0)
EARLY_ROUND = 1  # in a full room every fit is slow, so each shows what it has after this round
ROWS_PER_GROUP, MOST_GROUPS = 40, 15


@dataclass(frozen=True, eq=False)
class Posteriors:
    """The log-odds that α = 1 learns from twisted rows, beside what is clean.

    On a known curve, ``clean`` is the true posterior on ``exact``'s grid. Elsewhere it is the held-out labels.
    ``source`` is a sentence on where the log-odds come from.
    """

    twist: Twist
    clean: Floats
    log_odds: Floats
    exact: Exact | None
    class_name: str
    source: str
    trained: bool = True

    @cached_property
    def distances(self) -> Floats:
        """To what is clean, after each tilt in ``ALPHAS``: KL on a known curve, and otherwise log-loss."""
        return divergence_by_tilt(self.clean, self.log_odds)


@dataclass(frozen=True, eq=False)
class NoisyFit:
    """The α = 1 model of the twisted rows, with all that it takes to train on from there."""

    posteriors: Posteriors
    recipe: Recipe
    encoded: Encoded
    variant: Variant
    scored: Encoded
    noise: NoiseEstimate
    held_out_log_odds: Floats
    held_out_labels: Bools


@dataclass(frozen=True, eq=False)
class MovedBack:
    """The posterior once one-sided flips are undone. ``errors`` are of its answers against what is clean."""

    boundary: float
    posterior: Floats
    distance: float
    errors: tuple[float, float]  # before and after


@dataclass(frozen=True, eq=False)
class Untwisting:
    """Posteriors along ``x``: a known curve's input, or else held-out rows in groups, from least to most likely.

    ``trained`` is α-BQR's posterior for ``trained_alpha``, the α of the grid that is nearest to ``alpha``.
    """

    posteriors: Posteriors
    alpha: float
    x: Floats
    clean: Floats
    clean_interval: tuple[Floats, Floats] | None
    twisted: Floats
    untwisted: Floats
    alphas: Floats
    at_one: float
    at_alpha: float
    best_alpha: float
    at_best: float
    trained_distances: dict[float, float]
    trained_alpha: float | None
    trained: Floats | None
    moved: MovedBack | None

    @property
    def measure(self) -> str:
        return "distance from the truth (KL)" if self.posteriors.exact else "log-loss on held-out labels"

    @property
    def verdict(self) -> str:
        before, after = f"{self.at_one:.3f}", f"{self.at_alpha:.3f}"
        change = "cuts that to" if self.at_alpha < self.at_one else "raises that to"
        yours = f"; α = {self.alpha:g} {'leaves that at' if before == after else change} {after}" * (self.alpha != 1)
        best = (
            f"No α up to {self.alphas[-1]:g} does better"
            if self.at_alpha <= self.at_best
            else f"The best α is {self.best_alpha:g}"
        )
        whose = "the model's" if self.posteriors.trained else "a perfect fit's"
        return f"With {self.posteriors.twist.description}, {whose} {self.measure} is {before}{yours}. {best}."

    @property
    def boundary_verdict(self) -> str:
        assert self.moved is not None
        return (
            f"Moving it back gives {self.moved.distance:.3f}, where the best tilt gives {self.at_best:.3f}, and wrong "
            f"answers go from {self.moved.errors[0]:.1%} to {self.moved.errors[1]:.1%}. "
            "This goes beyond the α-loss slides, whose tilt is symmetric and cannot move a boundary."
        )

    @property
    def trained_verdict(self) -> str:
        alpha, least = min(self.trained_distances.items(), key=lambda pair: pair[1])
        return (
            f"Of the models trained with the α-loss, α = {alpha:g} does best, at {least:.3f}. "
            f"The best tilt, which needs no training, reaches {self.at_best:.3f}."
        )


def exact_posteriors(dataset: Dataset, twist: Twist) -> Posteriors | None:
    """What a perfect fit would learn, where the curve is known: an answer before any training."""
    if dataset.curve is None:
        return None
    exact = Exact.of(dataset.curve, twist)
    source = "This is what a perfect fit would learn. A trained model takes its place once there is one."
    return Posteriors(twist, exact.clean, exact.log_odds, exact, dataset.class_names[1], source, trained=False)


def fit_noisy(dataset: Dataset, recipe: Recipe, twist: Twist) -> Work[NoisyFit]:
    """One fit with α = 1, whatever the recipe's α. Unless the curve is known, a partial answer comes early."""
    trial = yield from twisted_trial(dataset, recipe, twist, most_rows=MOST_ROWS)
    exact = Exact.of(dataset.curve, twist) if dataset.curve else None
    n_held_out = len(trial.held_out)
    rows = pd.concat([trial.held_out, pd.DataFrame({"x": exact.x})]) if exact else trial.held_out
    encoded, rows_encoded = yield from encode_trial(dataset, trial, rows, recipe)
    scored = rows_encoded[n_held_out:] if exact else rows_encoded
    clean, rounds = exact.clean if exact else trial.held_out_labels.astype(float), count(1)

    def posteriors(heads: Floats, source: str) -> Posteriors:
        return Posteriors(twist, clean, log_odds_of(heads, recipe), exact, dataset.class_names[1], source)

    def early_answer(step: Progress) -> Progress:
        if exact or step.partial is None or next(rounds) != EARLY_ROUND:
            return replace(step, partial=None)
        heads = np.nan_to_num(heads_of(step.partial.weights, scored, recipe))
        return replace(step, partial=posteriors(heads, "This is an early look, from the start of training."))

    (ensemble,) = yield from relay(fit_stack(encoded, [Variant(trial.labels)], recipe), early_answer)
    source = f"Trained on {len(encoded):,} rows. " + (
        "The truth is known here, because the data is generated."
        if exact
        else f"The truth is unknown, so we compare on {n_held_out:,} held-out labels that we did not flip; "
        "they may hold mistakes of their own. The best α is picked on those same rows."
    )
    heads = heads_of(ensemble.weights, rows_encoded, recipe)
    return NoisyFit(
        posteriors=posteriors(heads[-len(scored) :], source),
        recipe=recipe,
        encoded=encoded,
        variant=Variant(trial.labels, start=ensemble),
        scored=scored,
        noise=estimate_noise(log_odds_of(ensemble.out_of_fold, recipe), trial.labels),
        held_out_log_odds=log_odds_of(heads[:n_held_out], recipe),
        held_out_labels=trial.held_out_labels,
    )


def train_grid(fit: NoisyFit, alphas: tuple[float, ...] = TRAINED_ALPHAS) -> Work[dict[float, Floats]]:
    """α-BQR's log-odds for each α, trained as one stack.

    Each starts from the α = 1 model. A large α hardly pulls on rows that it gets badly wrong, so from random weights
    it could give up on a whole stretch of the curve.
    """
    variants = [replace(fit.variant, alpha=alpha) for alpha in alphas]
    ensembles = yield from stage(fit_stack(fit.encoded, variants, fit.recipe), 0, 0.97)
    trained = {}
    for alpha, ensemble in zip(alphas, ensembles, strict=True):
        trained[alpha] = log_odds_of(heads_of(ensemble.weights, fit.scored, fit.recipe), fit.recipe)
        yield Progress(0.97, "Predicting")
    return trained


def untwist(
    posteriors: Posteriors, *, alpha: float, grid: dict[float, Floats] | None = None, one_sided: OneSided | None = None
) -> Untwisting:
    """From stored numbers only, so that the α slider answers at once."""
    clean, log_odds, grid = posteriors.clean, posteriors.log_odds, grid or {}
    n_groups = int(np.clip(len(clean) // ROWS_PER_GROUP, min(3, len(clean)), MOST_GROUPS))
    groups = np.argsort(np.argsort(log_odds, kind="stable")) * n_groups // len(clean)
    sizes = np.bincount(groups)

    def shown(values: Floats) -> Floats:
        return values if posteriors.exact else np.bincount(groups, values) / sizes

    def moved_back(repair: OneSided) -> MovedBack:
        mended = repair.untwisted(log_odds)
        before, after = (float(np.where(own > 0, 1 - clean, clean).mean()) for own in (log_odds, mended))
        boundary = float(sigmoid(repair.boundary))
        return MovedBack(boundary, shown(sigmoid(mended)), divergence(clean, mended), (before, after))

    nearest = min(grid, key=lambda trained: abs(trained - alpha), default=None)
    best = posteriors.distances.argmin()
    return Untwisting(
        posteriors=posteriors,
        alpha=alpha,
        x=posteriors.exact.x if posteriors.exact else (np.arange(n_groups) + 0.5) / n_groups,
        clean=shown(clean),
        clean_interval=None if posteriors.exact else wilson(np.bincount(groups, clean), sizes),
        twisted=shown(sigmoid(log_odds)),
        untwisted=shown(sigmoid(alpha * log_odds)),
        alphas=ALPHAS,
        at_one=divergence(clean, log_odds),
        at_alpha=divergence(clean, alpha * log_odds),
        best_alpha=float(ALPHAS[best]),
        at_best=divergence(clean, ALPHAS[best] * log_odds),
        trained_distances={trained: divergence(clean, own) for trained, own in grid.items()},
        trained_alpha=nearest,
        trained=None if nearest is None else shown(sigmoid(grid[nearest])),
        moved=moved_back(one_sided) if one_sided else None,
    )
