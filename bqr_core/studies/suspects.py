"""How noisy do these labels look, and which rows should a person check first?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.split import split_rows
from bqr_core.data.twists import flip_labels
from bqr_core.models.fitting import fit_encoder, read_ahead
from bqr_core.models.variants import Variant
from bqr_core.records import Bools, Floats, Ints, Recipe
from bqr_core.stats.intervals import Rate
from bqr_core.stats.links import sigmoid
from bqr_core.stats.noise_rate import NoiseEstimate, estimate_noise
from bqr_core.studies.noise.twisted import fit_stack, heads_of, log_odds_of
from bqr_core.words import counted
from bqr_core.work import Work, blocking, stage

REPEATS, FEW_ROWS = 3, 10_000  # one network sees each row out of fold, so a small table is dealt more than once
GROUPS, ROWS_PER_GROUP = 20, 40
SHORTEST_LIST = 10


@dataclass(frozen=True, eq=False)
class Suspects:
    """Every labelled row, judged by networks that never saw it. ``ranked`` lists those that contradict them.

    ``group_yes`` counts the yes labels in groups of rows, from the least to the most likely. ``planted`` marks the
    labels that were flipped on purpose, as a test.
    """

    dataset: Dataset
    labels: Bools
    log_odds: Floats
    ranked: Ints
    noise: NoiseEstimate
    group_yes: tuple[Rate, ...]
    planted: Bools

    @property
    def expected(self) -> int:
        """How many labels are wrong, at most and roughly."""
        return round(self.noise.rate * len(self.labels))

    @property
    def shortlist(self) -> Ints:
        """The start of ``ranked``. Further down come hard rows, whose labels are mostly right."""
        return self.ranked[: max(self.expected, SHORTEST_LIST)]

    @property
    def precision(self) -> Rate:
        """The planted flips among as many of the first rows as there are flips."""
        return Rate.of(self.planted[self.ranked[: self.planted.sum()]])

    @property
    def basis(self) -> str:
        flipped = f", after we flipped {self.planted.sum():,} of them as a test" * bool(self.planted.any())
        return f"This checks all {len(self.labels):,} labels as they are in the table{flipped}."

    @property
    def summary(self) -> str:
        found = (
            f" Of the first {self.precision.total:,} on the list, we had flipped {self.precision.count:,}."
            if self.planted.any()
            else ""
        )
        if not len(self.ranked):
            return "The model agrees with every label."
        expected = f"Up to about {counted(self.expected, 'label')} may be wrong. " * bool(self.expected)
        return (
            f"{expected}The model disagrees with {len(self.ranked):,} of {len(self.labels):,}, "
            f"and the list holds the {len(self.shortlist):,} that it is surest of.{found}"
        )

    def table(self, most: int | None = None) -> pd.DataFrame:
        """The list, then every column of those rows as read. ``bqr_row`` counts the file's data rows from 1."""
        rows, names = self.ranked[:most], np.array(self.dataset.class_names)
        found = {
            "bqr_rank": np.arange(1, len(rows) + 1),
            "bqr_row": self.dataset.source_rows[rows] + 1,
            "bqr_label": names[self.labels[rows].astype(int)],
            "bqr_prediction": names[1 - self.labels[rows].astype(int)],
            "bqr_probability": sigmoid(self.log_odds[rows]).round(6),
        }
        if self.planted.any():
            found["bqr_planted"] = self.planted[rows]
        own = self.dataset.table.iloc[rows].reset_index(drop=True)
        return pd.DataFrame(found).join(own.rename(columns={name: f"{name} (in the file)" for name in found}))


def find_suspects(dataset: Dataset, recipe: Recipe, *, planted_share: float = 0.0) -> Work[Suspects]:
    """Checks all rows, but learns from the training rows alone, so that no held-out label shapes a correction."""
    labels = yield from blocking(flip_labels, dataset.corrected_labels, planted_share, seed=recipe.seed)
    split = yield from blocking(split_rows, dataset, seed=recipe.seed, by=dataset.choice.split_by)
    _held = yield from read_ahead(dataset.features, dataset.columns, recipe)
    encoder, encoded = yield from fit_encoder(dataset.features.iloc[split.train], dataset.columns, recipe)
    seeds = range(recipe.seed, recipe.seed + (REPEATS if len(dataset) <= FEW_ROWS else 1))
    variants = [Variant(labels[split.train], seed=seed) for seed in seeds]
    ensembles = yield from stage(fit_stack(encoded, variants, recipe), 0, 1)

    def rank() -> Suspects:
        held_out = encoder.encode(dataset.features.iloc[split.held_out])
        heads = np.empty((len(labels), len(recipe.levels)))
        heads[split.train] = np.mean([ensemble.out_of_fold for ensemble in ensembles], axis=0)
        heads[split.held_out] = np.mean([heads_of(one.weights, held_out, recipe) for one in ensembles], axis=0)
        log_odds = log_odds_of(heads, recipe)
        margins = np.where(labels, log_odds, -log_odds)
        n_groups = int(np.clip(len(labels) // ROWS_PER_GROUP, 2, GROUPS))
        groups = np.array_split(np.argsort(log_odds, kind="stable"), n_groups)
        return Suspects(
            dataset=dataset,
            labels=labels,
            log_odds=log_odds,
            ranked=np.argsort(margins, kind="stable")[: (margins < 0).sum()],
            noise=estimate_noise(log_odds, labels),
            group_yes=tuple(Rate.of(labels[rows]) for rows in groups),
            planted=labels != dataset.corrected_labels,
        )

    return (yield from blocking(rank))
