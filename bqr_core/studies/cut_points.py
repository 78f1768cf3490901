"""What if the labels said more than yes or no? Seen through enough cut-points, bands take the target's own units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.models.variants import Variant, fit_variants
from bqr_core.nn.devices import on_device
from bqr_core.nn.objectives import Intervals
from bqr_core.records import Floats
from bqr_core.stats.coverage import Coverage, Scale, coverage
from bqr_core.stats.heads import Prediction
from bqr_core.studies.bands import Bands, sweep_held_out, target_name, true_quantiles
from bqr_core.studies.training import Run
from bqr_core.work import Work, blocking, stage

MOST_CUTS = 31
_MOST_ROWS = 40_000  # to train on: plenty for a picture, and quick enough for a slider
_SHARPNESS = 0.25  # the link's scale at one cut-point, in sds of the target


@dataclass(frozen=True, eq=False)
class Target:
    """A number for each row of a dataset. An ordinal one has few distinct values, which may have ``names``."""

    values: Floats
    names: tuple[str, ...] = ()

    @property
    def grades(self) -> Floats | None:
        """The distinct values, if there are so few that cut-points can tell them all apart."""
        distinct = pd.unique(self.values)
        return np.sort(distinct) if len(distinct) <= MOST_CUTS + 1 else None

    def untied(self) -> Floats:
        """A grade stands for a stretch of the latent, so its rows are spread evenly over that stretch."""
        grades = self.grades
        if grades is None:
            return self.values
        between = (grades[:-1] + grades[1:]) / 2
        edges = np.concatenate([[2 * grades[0] - between[0]], between, [2 * grades[-1] - between[-1]]])
        places = np.searchsorted(grades, self.values)
        return np.random.default_rng(0).uniform(edges[places], edges[places + 1])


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


def place_cuts(values: Floats, count: int, threshold: float | None = None) -> Floats:
    """Up to ``count`` cuts between values, into groups as equal as ties allow. One is the labels' threshold, if any."""
    distinct, rows = np.unique(values, return_counts=True)
    between, share_below = (distinct[:-1] + distinct[1:]) / 2, np.cumsum(rows)[:-1] / len(values)
    if len(between) <= count:
        return between
    wanted = np.arange(1, count + 1) / (count + 1)
    if threshold is not None:
        own = np.mean(values <= threshold)
        wanted[np.abs(wanted - own).argmin()] = own
    free = np.ones(len(between), dtype=bool)
    for share in wanted:
        free[np.where(free, np.abs(share_below - share), np.inf).argmin()] = False
    return between[~free]


@dataclass(frozen=True, eq=False)
class CutFit:
    """A model of the standardised target, and its quantiles for the held-out rows."""

    model: Model
    scale: Scale
    cuts: Floats
    held_out: Prediction
    truth: Floats
    coverage: Coverage
    target_values: tuple[str, ...]


def fit_cut_points(run: Run, target: Target, count: int) -> Work[CutFit]:
    """Train on the run's rows, which tell only between which two of ``count`` cut-points their target lies."""
    train, held_out = run.split.train[:: len(run.split.train) // _MOST_ROWS + 1], run.split.held_out
    recipe = replace(run.recipe, alpha=1.0)
    values = target.values[train]
    if np.ptp(values) == 0:
        raise InputError("The target has one value in all training rows, so there is nothing to cut. Add more rows.")
    cuts, scale = place_cuts(values, count, run.dataset.threshold), Scale.of(values)
    objective = Intervals(
        recipe.levels, scale.standardise(cuts).tolist(), _SHARPNESS / len(cuts), recipe.crossing_weight
    )

    encoded = yield from blocking(run.model.encoder.encode, run.dataset.features.iloc[train])
    variant = Variant(np.searchsorted(cuts, values))
    fitting = on_device(
        recipe.device, lambda device: fit_variants(encoded, [variant], recipe, objective=objective, device=device)
    )
    (ensemble,), _ = yield from stage(fitting, 0, 1)
    model = replace(run.model, weights=ensemble.weights, recipe=recipe, tilt=1.0)
    prediction = yield from blocking(model.predict, run.dataset.features.iloc[held_out])
    truth = target.untied()[held_out]
    covered = coverage(scale.restore(prediction.quantiles), truth, prediction.levels)
    return CutFit(model, scale, cuts, prediction, truth, covered, target.names)


def cut_point_bands(run: Run, fit: CutFit, *, column: str | None) -> Bands:
    """Bands as ``latent_bands`` draws them, but with no rescaling to the held-out rows."""
    middle = fit.held_out.quantiles[:, len(fit.held_out.levels) // 2]
    swept, rows = sweep_held_out(run, fit.model, fit.held_out, column, fit.truth, order_by=middle)
    return Bands(
        swept,
        fit.scale.restore(swept.prediction.quantiles),
        boundary=None,
        rows=rows,
        target=target_name(run),
        true_quantiles=true_quantiles(run, swept),
        coverage=fit.coverage,
        cuts=fit.cuts,
        target_values=fit.target_values,
    )
