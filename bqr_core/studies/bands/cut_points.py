"""What if the labels said more than yes or no? Seen through enough cut-points, bands take the target's own units."""

from dataclasses import dataclass, replace

import numpy as np

from bqr_core.errors import InputError
from bqr_core.models.model import Model
from bqr_core.models.network import Network
from bqr_core.models.variants import Variant, fit_variants
from bqr_core.nn.devices import on_device
from bqr_core.nn.objectives import Intervals
from bqr_core.stats.bands.calibrated import Correction
from bqr_core.stats.bands.coverage import coverage
from bqr_core.stats.bands.cuts import CutScale, place_cuts
from bqr_core.stats.heads import Prediction
from bqr_core.stats.thinning import at_random
from bqr_core.studies.bands.check import MOST_ROWS, Check
from bqr_core.studies.bands.latent import Bands, checked_bands, sweep_held_out
from bqr_core.studies.bands.truth import Target, Truth
from bqr_core.studies.training import Run
from bqr_core.work import Work, blocking, stage

_LINK_SCALE = 1.0  # divided by the number of cuts; a sharper link piles the heads up on the cuts


@dataclass(frozen=True, eq=False)
class CutFit:
    """A model of the target's score on ``scale``, and what it says of the held-out rows. ``check`` corrects it."""

    model: Model
    scale: CutScale
    held_out: Prediction
    check: Check[Correction]


def fit_cut_points(run: Run, target: Target, count: int) -> Work[CutFit]:
    """Train on the run's rows, which tell only between which two of ``count`` cut-points their target lies.

    Their true values then correct the heads, level by level.
    """
    rows = at_random(len(run.training), MOST_ROWS)
    recipe, training = replace(run.recipe, alpha=1.0, learning_rate="auto"), run.training[rows]
    values = target.values[training.positions]
    if np.ptp(values) == 0:
        raise InputError("The target has one value in all training rows, so there is nothing to cut. Add more rows.")
    truth = yield from blocking(Truth.of, run, target)
    spread = truth.training[rows]
    scale = CutScale.of(spread, place_cuts(values, spread, count, truth.threshold))
    objective = Intervals(recipe.levels, scale.scores.tolist(), _LINK_SCALE / len(scale.cuts), recipe.crossing_weight)

    encoded = yield from blocking(run.model.encoder.encode, training.features)
    variant = Variant(np.searchsorted(scale.cuts, spread))
    fitting = on_device(
        recipe.device, lambda device: fit_variants(encoded, [variant], recipe, objective=objective, device=device)
    )
    (ensemble,), _ = yield from stage(fitting, 0, 1)
    network = Network(run.scorer.encoder, ensemble.weights, recipe.levels)

    def judged() -> CutFit:
        prediction = network.predict(run.held_out.features)
        correction = Correction.fit(np.sort(ensemble.out_of_fold), spread, prediction.levels)
        covered = coverage(correction.quantiles(prediction.quantiles), truth.held_out, prediction.levels)
        check = Check("cuts", correction, truth, covered, run.split.kind)
        return CutFit(replace(run, scorer=network).model, scale, prediction, check)

    return (yield from blocking(judged))


def cut_point_bands(run: Run, fit: CutFit, *, column: str | None, corrected: bool = True) -> Bands:
    """Unless ``corrected``, they show what the cut-points alone teach, and claim no coverage."""
    middle = fit.held_out.quantiles[:, len(fit.held_out.levels) // 2]
    swept, rows = sweep_held_out(run, fit.model, fit.held_out, column, fit.check.truth.held_out, order_by=middle)
    in_units = fit.check.units.quantiles if corrected else fit.scale.restore
    bands = checked_bands(run, swept, in_units(swept.heads.quantiles), rows, fit.check)
    return replace(bands, cuts=fit.scale.cuts, check=fit.check if corrected else None)
