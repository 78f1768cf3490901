"""The number behind the labels, where it is known: it gives bands their units, and then judges them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.errors import InputError
from bqr_core.records import Floats
from bqr_core.stats.bands.coverage import recording_step, untied
from bqr_core.stats.bands.cuts import MOST_CUTS
from bqr_core.studies.training import Run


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
class Truth:
    """A target on both sides of a run's split, with its ties spread over one ``step``.

    ``threshold`` parts the classes, unless one lies on both sides of the other. It and ``step`` come from training.
    """

    target: Target
    training: Floats
    held_out: Floats
    step: float
    threshold: float | None

    @classmethod
    def of(cls, run: Run, target: Target) -> "Truth":
        seen, labels = target.values[run.split.train], run.training.labels
        low, high = sorted((seen[labels], seen[~labels]), key=np.min)
        threshold = float(low.max() + high.min()) / 2 if low.max() < high.min() else None
        step = recording_step(seen)
        spread = untied(target.values, step)
        return cls(target, spread[run.split.train], spread[run.split.held_out], step, threshold)
