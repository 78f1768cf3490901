"""Could this table, split this way, make a model look better than it is?"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.leaks import Leak, find_leaks
from bqr_core.data.repeats import COARSE_VALUES, Repeats, find_repeats
from bqr_core.data.rows import Selection
from bqr_core.data.split import Split
from bqr_core.records import Bools
from bqr_core.stats.intervals import Rate
from bqr_core.words import counted, listed, quoted

FEW_HELD_OUT = 30
STEPS_IN_ORDER = 0.98
_GROUP_NAME = re.compile(r"(?i:(^|[\W_])(id|key)$|^(customer|client|patient|subject|user|account|person)$)|[a-z]I[dD]$")


@dataclass(frozen=True)
class SplitSuggestion:
    column: str
    reason: str


@dataclass(frozen=True, eq=False)
class Audit:
    """``repeated`` marks each held-out row that equals a training row, or nearly does and flatters the model."""

    leaks: tuple[Leak, ...]
    suggestion: SplitSuggestion | None
    repeated: Bools
    split_warnings: tuple[str, ...]

    @property
    def warnings(self) -> tuple[str, ...]:
        leaks = [
            f"Possible leak: {leak.evidence} If it is only known after the outcome, leave it out."
            for leak in self.leaks
        ]
        return (*leaks, *self.split_warnings, *([self.suggestion.reason] if self.suggestion else []))


def audit(dataset: Dataset, split: Split) -> Audit:
    """All that can be said before training."""
    hashes = pd.util.hash_pandas_object(dataset.features, index=False)
    equal, repeats = hashes.iloc[split.held_out].isin(hashes.iloc[split.train]).to_numpy(), find_repeats(dataset, split)
    flattered = repeats.flatter()
    repeated = equal | (repeats.mask & flattered)
    warning = repeats_warning(repeats, dataset) if flattered else _duplicates(Rate.of(equal), dataset)
    suggestion = None
    if split.kind == "random":
        suggestion = (
            _time_order(dataset) or _repeated_keys(dataset) or (_stand_in_key(repeats, dataset) if flattered else None)
        )
    return Audit(
        find_leaks(dataset), suggestion, repeated, tuple(filter(None, (warning, _few_of_a_class(dataset, split))))
    )


def repeats_warning(repeats: Repeats, dataset: Dataset) -> str:
    exact = len(repeats.shared) == len(dataset.columns)
    where = "every column used, or nearly" if exact else f"most columns ({listed(repeats.shared, most=4)})"
    return (
        f"Duplicate rows on both sides of the split: {repeats.rate.count:,} of the {len(repeats.mask):,} held-out rows "
        f"({repeats.rate.value:.1%}) repeat a training row in {where}, too closely for a coincidence, and tend to "
        "repeat its label. The model can know such rows by heart, so new cases may do far worse than the held-out "
        "figures say. Keep one row of each case, or split by a column that tells the cases apart."
    )


def _stand_in_key(repeats: Repeats, dataset: Dataset) -> SplitSuggestion | None:
    """With no key, the most telling shared column keeps a case's rows together. A date would split by time instead."""
    fine = (name for name in repeats.shared if dataset.table[name].nunique() > COARSE_VALUES)
    name = next((name for name in fine if dataset.table[name].dtype.kind != "M"), None)
    if name is None or len(repeats.shared) < 3:  # a group's column leaves the model, so others must carry on
        return None
    reason = (
        f"Rows that repeat each other share their {quoted(name)}. Split by it to test on cases that are really new."
    )
    return SplitSuggestion(name, reason)


def _duplicates(repeated: Rate, dataset: Dataset) -> str | None:
    if not repeated.count:
        return None
    share = f"{repeated.value:.1%}" if repeated.value >= 0.001 else "under 0.1%"
    return (
        f"Duplicate rows on both sides of the split: {repeated.count:,} of the {repeated.total:,} held-out rows "
        f"({share}) match a training row in {'every' if len(dataset.columns) > 1 else 'the one'} column used. "
        "If they are copies of one case rather than a coincidence, they flatter the held-out figures."
    )


def _few_of_a_class(dataset: Dataset, split: Split) -> str | None:
    counts = np.bincount(Selection(dataset, split.held_out).labels, minlength=2)
    side = int(counts[1] <= counts[0])
    if counts[side] >= FEW_HELD_OUT:
        return None
    return (
        f"Very few held-out {'positives' if side else 'negatives'}: only {counted(int(counts[side]), 'row')} of "
        f"{quoted(dataset.class_names[side])} to test on, so every held-out figure is rough. Go by the intervals."
    )


def _time_order(dataset: Dataset) -> SplitSuggestion | None:
    for name, values in dataset.table.items():
        if values.dtype.kind != "M":
            continue
        steps = np.diff(values.dropna().to_numpy().astype(np.int64))
        later, earlier = int((steps > 0).sum()), int((steps < 0).sum())
        if later + earlier >= 3 and max(later, earlier) >= STEPS_IN_ORDER * (later + earlier):
            return SplitSuggestion(
                str(name),
                f"The rows are in time order by {quoted(str(name))}. A random split lets the model see the period "
                f"it is tested on: split by {quoted(str(name))} to test it on the latest rows instead.",
            )
    return None


def _repeated_keys(dataset: Dataset) -> SplitSuggestion | None:
    for name, values in dataset.table.items():
        if name == dataset.target or not _GROUP_NAME.search(str(name)):
            continue
        sizes = values.value_counts().loc[lambda rows: rows > 0]
        shared = int(sizes[sizes > 1].sum())
        if len(sizes) >= 20 and shared >= len(dataset) / 4:
            return SplitSuggestion(
                str(name),
                f"{shared:,} rows share their {quoted(str(name))} with another row. If the model will meet new ones, "
                f"split by {quoted(str(name))}, so that none is on both sides of the split.",
            )
    return None
