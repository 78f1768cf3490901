"""How did the learning go? The stage on which a run's moments are played, and how two runs compare."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.rows import Selection
from bqr_core.records import Floats, Recipe
from bqr_core.stats.thinning import at_random
from bqr_core.studies.train.evaluation import Evaluation
from bqr_core.studies.training import Moment, Run
from bqr_core.words import listed

SHOWN_ROWS = 400
SHAPED = 0.9  # of the loss's whole fall
FEW_VALUES = 20  # with no more, the rows' marks would pile up and say nothing


@dataclass(frozen=True, eq=False)
class Stage:
    """What stays still while a model learns.

    ``row_values`` are the swept column's values in some no rows and some yes rows. ``turning_points`` are where the
    true answer changes, on a synthetic set.
    """

    column: str | None
    values: pd.Series
    levels: Floats
    class_names: tuple[str, str]
    row_values: tuple[pd.Series, pd.Series] | None
    turning_points: Floats | None
    others_held: bool


@dataclass(frozen=True, eq=False)
class Pinned:
    """What is needed of a run to compare it with another. It holds no row of the data."""

    about_data: dict[str, str]
    fingerprint: str
    recipe: Recipe
    kept: Moment
    steps: tuple[int, ...]
    validation_losses: tuple[float, ...]
    evaluation: Evaluation


def set_stage(dataset: Dataset, moment: Moment) -> Stage:
    row_values = turning_points = None
    if moment.column is not None and not pd.api.types.is_string_dtype(moment.values):
        rows = Selection(dataset, at_random(len(dataset), SHOWN_ROWS))
        values, labels = rows.column(moment.column), rows.labels
        inside = values.between(moment.values.min(), moment.values.max()).to_numpy()
        if values.nunique() > FEW_VALUES:
            row_values = values[inside & ~labels], values[inside & labels]
    if dataset.curve is not None:
        x = np.linspace(moment.values.min(), moment.values.max(), 2001)
        changes = np.flatnonzero(np.diff(dataset.curve.probability(x) > 0.5))
        turning_points = (x[changes] + x[changes + 1]) / 2
    others_held = moment.column is not None and len(dataset.columns) > 1
    return Stage(
        moment.column,
        moment.values,
        moment.prediction.levels,
        dataset.class_names,
        row_values,
        turning_points,
        others_held,
    )


def kept_position(moments: Sequence[Moment], kept_step: int) -> int:
    """Which moment is nearest to the weights that the model kept."""
    return min(range(len(moments)), key=lambda position: abs(moments[position].step - kept_step))


def first_shape(moments: Sequence[Moment]) -> int:
    """The first moment whose curve is well on its way: the validation loss has made most of its fall by then."""
    losses = np.array([moment.validation_loss for moment in moments])
    return int(np.argmax(losses <= losses[0] - SHAPED * (losses[0] - np.nanmin(losses))))


def pin(run: Run, evaluation: Evaluation) -> Pinned:
    return Pinned(
        about_data=_about(run.dataset),
        fingerprint=run.dataset.fingerprint,
        recipe=run.recipe,
        kept=run.moments[kept_position(run.moments, run.kept_step)],
        steps=tuple(moment.step for moment in run.moments),
        validation_losses=tuple(moment.validation_loss for moment in run.moments),
        evaluation=evaluation,
    )


def _about(dataset: Dataset) -> dict[str, str]:
    return {
        "Table": dataset.name,
        "Rows": f"{len(dataset):,}",
        "Seed of the rows": str(dataset.choice.seed),
        "Predicts": f"{dataset.target} is {dataset.class_names[1]}",
        "Columns left out": listed(dataset.choice.drop) or "none",
        "Split by": dataset.choice.split_by or "chance",
    }


def data_differences(old: Pinned, new: Pinned) -> list[tuple[str, str, str]]:
    """The label, the old value and the new one of whatever tells the two runs' data apart."""
    if old.fingerprint == new.fingerprint:
        return []
    pairs = ((label, before, new.about_data[label]) for label, before in old.about_data.items())
    return [pair for pair in pairs if pair[1] != pair[2]] or [("Cells", "as they were", "changed, or read differently")]


def caveats(old: Pinned, new: Pinned) -> list[str]:
    """Why a gap between two runs may not mean what it seems to."""
    found = []
    if old.fingerprint != new.fingerprint:
        found.append("The two runs are on different data.")
    elif old.recipe.seed != new.recipe.seed:
        found.append("Another seed holds out other rows, so part of any gap is luck.")
    if old.kept.column != new.kept.column:
        found.append("Their bands are drawn over different columns, so only the losses are overlaid.")
    if any(getattr(old.recipe, name) != getattr(new.recipe, name) for name in ("alpha", "levels")):
        found.append("α and the levels change the scale of the loss: compare the held-out figures, not those curves.")
    (old_low, old_high), (new_low, new_high) = old.evaluation.log_loss.interval, new.evaluation.log_loss.interval
    if old.fingerprint == new.fingerprint and old_low <= new_high and new_low <= old_high:
        found.append("The intervals of the two log-losses overlap.")
    return found
