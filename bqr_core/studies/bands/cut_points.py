"""What if the labels said more than yes or no? Seen through enough cut-points, bands take the target's own units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.models.network import Network
from bqr_core.models.variants import Variant, fit_variants
from bqr_core.nn.devices import on_device
from bqr_core.nn.objectives import Intervals
from bqr_core.records import Floats
from bqr_core.stats.coverage import Coverage, coverage, untied
from bqr_core.stats.cuts import MOST_CUTS, CutScale, place_cuts
from bqr_core.stats.heads import Prediction
from bqr_core.studies.bands.latent import Bands, has_ties, sweep_held_out, target_name, true_quantiles
from bqr_core.studies.training import Run
from bqr_core.work import Work, blocking, stage

_MOST_ROWS = 40_000  # to train on: plenty for a picture, and quick enough for a slider
_LINK_SCALE = 1.0  # divided by the number of cuts; a sharper link piles the heads up on the cuts


@dataclass(frozen=True, eq=False)
class Target:
    """A number for each row of a dataset. If the target is words in an order, these are places in ``names``."""

    values: Floats
    names: tuple[str, ...] = ()


def numeric_target(dataset: Dataset) -> Target | None:
    """The known latent, or a target column of three or more different numbers."""
    cells = dataset.table[dataset.target]
    if cells.dtype.kind in "fiu" and cells.nunique() > 2:
        return Target(cells.to_numpy(np.float64))
    if dataset.latent is None or dataset.threshold is None:
        return None
    return Target(dataset.latent + dataset.threshold)


def named_grades(dataset: Dataset) -> list[str]:
    """The values of a target that could be ordinal once someone puts them in order; else none."""
    names = sorted(map(str, dataset.table[dataset.target].unique()))
    return names if 2 < len(names) <= MOST_CUTS + 1 else []


def ordinal_target(dataset: Dataset, order: Sequence[str]) -> Target:
    if sorted(order) != named_grades(dataset):
        raise InputError("An order must name each value of the target once, lowest first.")
    places = pd.Index(order).get_indexer(dataset.table[dataset.target].astype(str))
    return Target(places.astype(np.float64), tuple(order))


@dataclass(frozen=True, eq=False)
class CutFit:
    """A model of the target's score on ``scale``, and what it says of the held-out rows."""

    model: Model
    scale: CutScale
    held_out: Prediction
    truth: Floats
    coverage: Coverage
    target: Target


def fit_cut_points(run: Run, target: Target, count: int) -> Work[CutFit]:
    """Train on the run's rows, which tell only between which two of ``count`` cut-points their target lies."""
    train, held_out = run.split.train[:: len(run.training) // _MOST_ROWS + 1], run.split.held_out
    recipe = replace(run.recipe, alpha=1.0, learning_rate="auto")
    values = target.values[train]
    if np.ptp(values) == 0:
        raise InputError("The target has one value in all training rows, so there is nothing to cut. Add more rows.")
    spread = untied(values)  # on their own: a grade's stretch depends on its neighbours, held-out ones included
    scale = CutScale.of(spread, place_cuts(values, spread, count, run.dataset.threshold))
    objective = Intervals(recipe.levels, scale.scores.tolist(), _LINK_SCALE / len(scale.cuts), recipe.crossing_weight)

    encoded = yield from blocking(run.model.encoder.encode, run.dataset.features.iloc[train])
    variant = Variant(np.searchsorted(scale.cuts, spread))
    fitting = on_device(
        recipe.device, lambda device: fit_variants(encoded, [variant], recipe, objective=objective, device=device)
    )
    (ensemble,), _ = yield from stage(fitting, 0, 1)
    network = Network(run.scorer.encoder, ensemble.weights, recipe.levels)
    prediction = yield from blocking(network.predict, run.held_out.features)
    truth = (yield from blocking(untied, target.values))[held_out]
    covered = coverage(scale.restore(prediction.quantiles), truth, prediction.levels)
    return CutFit(replace(run, scorer=network).model, scale, prediction, truth, covered, target)


def cut_point_bands(run: Run, fit: CutFit, *, column: str | None) -> Bands:
    """Bands as ``latent_bands`` draws them, but with no rescaling to the held-out rows."""
    middle = fit.held_out.quantiles[:, len(fit.held_out.levels) // 2]
    swept, rows = sweep_held_out(run, fit.model, fit.held_out, column, fit.truth, order_by=middle)
    return Bands(
        swept,
        fit.scale.restore(swept.heads.quantiles),
        boundary=None,
        rows=rows,
        target=target_name(run),
        true_quantiles=true_quantiles(run, swept),
        coverage=fit.coverage,
        cuts=fit.scale.cuts,
        others_held=column is not None and len(run.dataset.columns) > 1,
        target_values=fit.target.names,
        tied=has_ties(fit.target.values[run.split.held_out]),
    )
