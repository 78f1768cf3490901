"""What do a person's corrections to the labels do for the model, and what is the corrected table?"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bqr_core.data.corrections import RECORDED
from bqr_core.data.dataset import Choice, Dataset
from bqr_core.records import Ints
from bqr_core.stats.intervals import Estimate
from bqr_core.stats.paired import auc_difference, mean_difference
from bqr_core.stats.scores import accuracy, auc
from bqr_core.studies.training import Run, train
from bqr_core.words import counted
from bqr_core.work import Work


@dataclass(frozen=True)
class Change:
    """A held-out figure, of which more is better."""

    before: float
    after: float
    gain: Estimate

    @property
    def finding(self) -> str:
        low, high = self.gain.interval
        return "better" if low > 0 else "worse" if high < 0 else "no clear change"


@dataclass(frozen=True)
class Mending:
    """The flips are counted on each side of the split. Both models face the same rows, as first recorded."""

    in_training: int
    held_out: int
    judged_on: int
    accuracy: Change
    auc: Change

    @property
    def verdict(self) -> str:
        if not self.in_training:
            return "The model stays as it was: all your flips are in held-out rows, which it never learns from."
        right, ranking = self.accuracy, self.auc
        return (
            f"With {counted(self.in_training, 'training label')} flipped, accuracy goes from {right.before:.1%} to "
            f"{right.after:.1%} ({right.finding}), and AUC from {ranking.before:.3f} to {ranking.after:.3f} "
            f"({ranking.finding})."
        )

    @property
    def basis(self) -> str:
        ignored = f", so your {counted(self.held_out, 'flip')} among them cannot flatter it" * bool(self.held_out)
        return (
            f"The model is judged on {self.judged_on:,} held-out labels as first recorded{ignored}. "
            "Wrong labels among them hide part of any gain."
        )


def retrain(run: Run, flipped: tuple[int, ...]) -> Work[Mending]:
    """``flipped`` are positions in the run's dataset."""
    dataset = replace(run.dataset, corrected=np.setxor1d(run.dataset.corrected, flipped).astype(int))
    mended = yield from train(dataset, run.recipe, watch=False)
    labels, weights = run.held_out.labels, run.held_out.weights
    old, new = run.held_out.scores, mended.held_out.scores
    held_out = int(np.isin(flipped, run.split.held_out).sum())
    return Mending(
        in_training=len(flipped) - held_out,
        held_out=held_out,
        judged_on=len(labels),
        accuracy=Change(
            accuracy(labels, old.positive, weights).value,
            accuracy(labels, new.positive, weights).value,
            mean_difference((new.positive == labels) * 1.0, (old.positive == labels) * 1.0, weights),
        ),
        auc=Change(
            auc(labels, old.log_odds, weights),
            auc(labels, new.log_odds, weights),
            auc_difference(labels, new.log_odds, old.log_odds, weights),
        ),
    )


def corrected_table(cells: pd.DataFrame, dataset: Dataset, flipped: tuple[int, ...]) -> pd.DataFrame:
    """``cells``, every row of the dataset's file, with the target corrected and its first values in a new column.

    A flip gives no new number, nor one of several values. Such a target becomes the names of the two classes, and its
    own cells move to a column beside them.
    """
    table, target, rows = cells.reset_index(drop=True), dataset.target, dataset.source_rows
    labels = dataset.corrected_labels
    if not _two_valued(dataset):
        table[f"{RECORDED}{target}_value"] = table[target]
        table[target] = pd.Series(np.array(dataset.class_names)[labels.astype(int)], index=rows)
    given = table[target]
    no, yes = (given.iloc[rows[labels == label]].mode()[0] for label in (False, True))

    def with_flips(positions: Ints) -> pd.Series:
        column = given.copy()
        column.iloc[rows[positions]] = [no if label else yes for label in labels[positions]]
        return column

    return table.assign(
        **{target: with_flips(np.array(flipped, dtype=int)), RECORDED + target: with_flips(dataset.corrected)}
    )


def corrected_choice(dataset: Dataset, file_name: str) -> Choice:
    """The same question, asked of the corrected table as CSV."""
    found = dataset.reading
    reading = replace(dataset.choice.reading, sheet=None, header_row=None, separator=None, encoding=None)
    kinds = tuple((name, kind) for name, kind in reading.kinds if name != dataset.target)
    reading = replace(reading, decimal=found.decimal, date_order=found.date_order, kinds=kinds)
    choice = replace(dataset.choice, sample=None, file_name=file_name, reading=reading)
    return choice if _two_valued(dataset) else replace(choice, positives=dataset.class_names[1:], threshold=None)


def _two_valued(dataset: Dataset) -> bool:
    return dataset.table[dataset.target].nunique() == 2
