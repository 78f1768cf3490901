"""Fitting several ensembles on one table as one stack: variants × folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from bqr_core.errors import InputError
from bqr_core.models.schedules import optimiser_for, schedule_for
from bqr_core.nn.devices import CPU
from bqr_core.nn.network import Weights, mean_heads, select
from bqr_core.nn.objectives import Objective, Quantiles
from bqr_core.nn.trainer import Member, Schedule, as_work, needs_of, train
from bqr_core.records import Bools, Encoded, Floats, Ints, Recipe
from bqr_core.stats.calibration import best_sharpness, sharpened
from bqr_core.work import Progress, Work, stage

# Fewer members than this still train this many folds, so that every row has an out-of-fold prediction.
FEWEST_FOLDS = 5
ROWS_PER_TURN = 8192
STACK_BYTES = 2**29


@dataclass(frozen=True, eq=False)
class Variant:
    """One ensemble to fit. With ``start``, an earlier ensemble of the same recipe, it keeps that one's folds."""

    targets: Bools | Ints
    alpha: float = 1.0
    seed: int | None = None  # the recipe's, unless given
    start: "Ensemble | None" = None
    row_weights: Floats | None = None  # as ``relative`` gives them


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A fitted variant. ``out_of_fold`` (rows, heads) comes, for each row, from the members that left it out."""

    weights: Weights
    out_of_fold: Floats
    folds: Ints
    kept_step: int


def fit_variants(
    encoded: Encoded, variants: Sequence[Variant], recipe: Recipe, *, objective: Objective | None = None,
    schedule: Schedule | None = None, device: torch.device = CPU, watch: bool = False,
) -> Work[list[Ensemble]]:  # fmt: skip
    """Each member leaves out one fold, which stops its variant early. Partial answers are the trainer's snapshots.

    The objective is the recipe's BQR loss, and the schedule the default for the table's shape, unless given.
    On a wide table the variants take turns, a few to a stack, which gives the same ensembles in less memory.
    """
    size, schedule = (
        max(recipe.n_members, FEWEST_FOLDS),
        replace(schedule or schedule_for(recipe, encoded), watch=watch),
    )
    at_once = max(1, STACK_BYTES // needs_of(encoded, size, schedule).memory)
    ensembles: list[Ensemble] = []
    for start in range(0, len(variants), at_once):
        some = variants[start : start + at_once]
        yield needs_of(encoded, size * len(some), schedule)
        work = _fit_stack(encoded, some, recipe, size, objective, schedule, device)
        if len(some) < len(variants):
            work = stage(work, start / len(variants), (start + len(some)) / len(variants))
        ensembles += yield from work
    return ensembles


def _fit_stack(
    encoded: Encoded, variants: Sequence[Variant], recipe: Recipe, size: int, objective: Objective | None,
    schedule: Schedule, device: torch.device,
) -> Work[list[Ensemble]]:  # fmt: skip
    n_folds = min(size, len(encoded))
    members, all_folds = [], []
    for team, variant in enumerate(variants):
        seed = recipe.seed if variant.seed is None else variant.seed
        folds = variant.start.folds if variant.start else deal_folds(variant.targets, n_folds, seed)
        all_folds.append(folds)
        for index in range(size):
            left_out = folds == index % n_folds
            start = select(variant.start.weights, slice(index, index + 1)) if variant.start else None
            rows = np.flatnonzero(~left_out), np.flatnonzero(left_out)
            member = Member(rows[0], variant.targets, rows[1], variant.alpha, (seed, index + 1), start, team)
            members.append(replace(member, row_weights=variant.row_weights))
        yield Progress(0.0, "Preparing")

    steps = train(
        encoded,
        members,
        objective or Quantiles(recipe.levels, recipe.crossing_weight),
        optimiser_for(recipe, encoded, len(members)),
        schedule,
        device,
    )
    trained = yield from as_work(steps, share=0.97)
    if not all(np.isfinite(values).all() for values in trained.weights.values()):
        raise InputError('Training diverged. Lower the learning rate, or leave it at "auto".')

    ensembles = []
    for team, folds in enumerate(all_folds):
        own = slice(team * size, (team + 1) * size)
        weights = select(trained.weights, own)
        out_of_fold = yield from _out_of_fold(weights, encoded, folds, n_folds, device)
        ensemble = Ensemble(weights, out_of_fold, folds, int(trained.kept_steps[own.start]))
        proper = objective is None and variants[team].alpha == 1  # any other α is meant to depart from the labels
        ensembles.append(_calibrated(ensemble, variants[team], recipe) if proper else ensemble)
    return ensembles


def _calibrated(ensemble: Ensemble, variant: Variant, recipe: Recipe) -> Ensemble:
    """Even at its best step a model may be too sure, or not sure enough. The out-of-fold rows tell which."""
    levels, last = np.array(recipe.levels), len(recipe.hidden_layer_sizes)
    sharpness = best_sharpness(ensemble.out_of_fold, variant.targets > 0, levels, variant.row_weights)
    weight, bias = ensemble.weights[f"weight_{last}"], ensemble.weights[f"bias_{last}"]
    weights = ensemble.weights | {
        f"weight_{last}": sharpness * weight,
        f"bias_{last}": sharpened(bias.mT, levels, sharpness).mT.astype(np.float32),
    }
    return replace(ensemble, weights=weights, out_of_fold=sharpened(ensemble.out_of_fold, levels, sharpness))


def deal_folds(targets: Bools | Ints, n_folds: int, seed: int) -> Ints:
    """A fold for each row. Each class is shuffled and dealt out in turn, so a rare one is spread as far as it goes."""
    shuffled = np.random.default_rng([seed, 0xF01D]).permutation(len(targets))
    folds = np.empty(len(targets), dtype=np.int64)
    folds[shuffled[np.argsort(targets[shuffled], kind="stable")]] = np.arange(len(targets)) % n_folds
    return folds


def _out_of_fold(weights: Weights, encoded: Encoded, folds: Ints, n_folds: int, device: torch.device) -> Work[Floats]:
    heads = np.empty((len(encoded), next(reversed(weights.values())).shape[1]))
    for fold in range(n_folds):
        blind, rows = select(weights, slice(fold, None, n_folds)), np.flatnonzero(folds == fold)
        for part in np.array_split(rows, len(rows) // ROWS_PER_TURN + 1):
            heads[part] = mean_heads(blind, encoded[part], device)
            yield Progress(0.97, "Predicting the left-out folds")
    return heads
