"""What every study of the noise lab starts from: a split whose training rows are twisted, and a model of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.rows import Selection
from bqr_core.data.split import split_rows
from bqr_core.data.twists import Twist
from bqr_core.models.fitting import QUICK_CELLS, fit_encoder
from bqr_core.models.variants import Ensemble, Variant, fit_variants
from bqr_core.nn.devices import on_device
from bqr_core.nn.network import Weights, mean_heads, select
from bqr_core.records import Bools, Encoded, Floats, Recipe
from bqr_core.stats.heads import Prediction
from bqr_core.work import Work, blocking

MOST_HELD_OUT = 3000


@dataclass(frozen=True, eq=False)
class Trial:
    """Twisted training rows, and held-out rows that are as recorded."""

    features: pd.DataFrame
    labels: Bools
    held_out: pd.DataFrame
    held_out_labels: Bools


def twisted_trial(dataset: Dataset, recipe: Recipe, twist: Twist, *, most_rows: int) -> Work[Trial]:
    """The model's own split, cut down to ``most_rows`` training rows so that a slider can retrain on it."""

    def draw() -> Trial:
        split = split_rows(dataset, seed=recipe.seed, by=dataset.choice.split_by)
        training = _at_most(most_rows, Selection(dataset, split.train), recipe.seed)
        held_out = _at_most(MOST_HELD_OUT, Selection(dataset, split.held_out), recipe.seed)
        features, labels = twist.apply(training.features, training.corrected_labels, seed=recipe.seed)
        return Trial(features, labels, held_out.features, held_out.labels)

    return draw() if dataset.features.size < QUICK_CELLS and not dataset.picture else (yield from blocking(draw))


def encode_trial(dataset: Dataset, trial: Trial, scored: pd.DataFrame, recipe: Recipe) -> Work[tuple[Encoded, Encoded]]:
    """The training rows and the ``scored`` rows, under an encoder that has seen only the former."""
    encoder, encoded = yield from fit_encoder(trial.features, dataset.columns, recipe)
    held = yield from encoder.prepare(scored, recipe.device)
    slow = held or encoder.n_sparse or dataset.picture
    return encoded, (yield from blocking(encoder.encode, scored)) if slow else encoder.encode(scored)


def fit_stack(encoded: Encoded, variants: Sequence[Variant], recipe: Recipe) -> Work[list[Ensemble]]:
    """``fit_variants`` on the recipe's device. Partial answers are the trainer's snapshots."""
    ensembles, _ = yield from on_device(
        recipe.device, lambda device: fit_variants(encoded, variants, recipe, device=device)
    )
    return ensembles


def heads_of(weights: Weights, rows: Encoded, recipe: Recipe) -> Floats:
    """The mean of the recipe's members, as in a fitted model. Any others were trained only to fill the folds."""
    return mean_heads(select(weights, slice(recipe.n_members)), rows)


def log_odds_of(heads: Floats, recipe: Recipe) -> Floats:
    return Prediction.from_heads(heads, recipe.levels).log_odds


def _at_most(count: int, rows: Selection, seed: int) -> Selection:
    """The same share of each class, but never none of a rare one."""
    if len(rows) <= count:
        return rows
    random = np.random.default_rng([seed, count])
    classes = (np.flatnonzero(rows.labels == label) for label in (False, True))
    kept = [random.permutation(own)[: max(count * len(own) // len(rows), 2)] for own in classes]
    return rows[np.sort(np.concatenate(kept))]
