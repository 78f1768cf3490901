"""Held-out rows that repeat a training row in most columns, as one customer's orders do.

A model can know such a row by heart, so it says little about new cases. Rows of a few coarse columns repeat by chance
and are no such risk, so a match counts only if it is too unlikely to be a coincidence. Nor do repeats flatter
a model unless their labels repeat too: new customers look alike, but each has an outcome of their own.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.rows import Selection
from bqr_core.data.split import Split
from bqr_core.records import Bools, Floats, Ints
from bqr_core.stats.intervals import Rate
from bqr_core.stats.thinning import evenly

BY_CHANCE = 0.01  # how often some training row may match an unrelated row so well
COARSE_VALUES = 20  # a column of no more values is coarse, and so is a value in over 1 row in so many
# What a shared value's surprise counts for. Coarse columns tend to follow each other, and a text is many values in one.
COARSE_WEIGHT, TEXT_WEIGHT = 0.5, 2.0
HARMLESS_SHARE, HARMLESS_IN_A_PART = 0.05, 0.15
MOST_LEADING_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class Repeats:
    """``mask`` marks the held-out rows. ``shared`` names the columns that most of them repeat, most telling first.

    ``agrees`` marks those whose label repeats too, and ``luck`` is each row's chance of that: its class's share.
    """

    mask: Bools
    shared: tuple[str, ...]
    labels: Bools
    agrees: Bools
    luck: Floats

    @property
    def rate(self) -> Rate:
        return Rate.of(self.mask)

    def flatter(self, *parts: Bools) -> bool:
        """Whether copied labels weigh too much in all held-out rows, in one class, or in any of these parts."""
        crowded = (self._copied(rows, HARMLESS_IN_A_PART) for rows in (self.labels, ~self.labels, *parts))
        return self._copied(np.ones_like(self.mask), HARMLESS_SHARE) or any(crowded)

    def _copied(self, among: Bools, harmless: float) -> bool:
        """Cohen's κ times the repeats is how many copy their label, if the rest agree only by luck."""
        rows = among & self.mask
        if not rows.any():
            return False
        copied = (self.agrees[rows].sum() - self.luck[rows].sum()) / (1 - self.luck[rows].mean())
        return bool(copied > max(harmless * among.sum(), 2 * np.sqrt(rows.sum())))


def find_repeats(dataset: Dataset, split: Split) -> Repeats:
    """A match's surprise is the sum of −ln(share of rows with that value), less the ways to choose its columns."""
    from scipy.special import gammaln

    codes = [pd.factorize(values, use_na_sentinel=False)[0].astype(np.int32) for _, values in dataset.features.items()]
    surprises = [_surprises(own, column.kind) for own, column in zip(codes, dataset.columns, strict=True)]
    n_columns, rows = len(codes), split.held_out
    distinct = pd.util.hash_pandas_object(dataset.features, index=False).iloc[split.train].nunique()
    best, partners = np.full(len(rows), np.log(distinct / BY_CHANCE)), np.full(len(rows), -1)
    for candidates in _likely_partners(codes, split):
        matches, surprise = np.zeros(len(rows)), np.zeros(len(rows))
        for own, of_value in zip(codes, surprises, strict=True):
            same = own[rows] == own[candidates]
            matches += same
            surprise += same * of_value[own[rows]]
        surprise -= gammaln(n_columns + 1) - gammaln(matches + 1) - gammaln(n_columns - matches + 1)
        better = (matches > n_columns / 2) & (surprise > best)
        best[better], partners[better] = surprise[better], candidates[better]
    found = partners >= 0
    shared = {
        column.name: of_value[own[rows[found]]].mean()
        for column, own, of_value in zip(dataset.columns, codes, surprises, strict=True)
        if 2 * (own[rows[found]] == own[partners[found]]).sum() > found.sum()
    }
    labels, share = Selection(dataset, rows).labels, dataset.positives.value
    names, agrees = tuple(sorted(shared, key=lambda name: -shared[name])), labels == Selection(dataset, partners).labels
    return Repeats(found, names, labels, agrees & found, np.where(labels, share, 1 - share))


def _surprises(codes: Ints, kind: str) -> Floats:
    counts = np.bincount(codes)
    coarse = (len(counts) <= COARSE_VALUES) | (counts > len(codes) / COARSE_VALUES)
    return np.where(coarse, COARSE_WEIGHT, TEXT_WEIGHT if kind == "text" else 1.0) * np.log(len(codes) / counts)


def _likely_partners(codes: list[Ints], split: Split) -> Iterator[Ints]:
    """For each held-out row, the training rows next to it under a few sortings. Trying all pairs would be quadratic."""
    finest_first = sorted(codes, key=lambda own: -own.max())
    coarse_to_fine = np.lexsort(finest_first)
    fine = [own for own in finest_first if COARSE_VALUES <= own.max() < len(own) - 1]
    leads = (fine[place][coarse_to_fine] for place in evenly(len(fine), MOST_LEADING_COLUMNS))
    places = np.empty(len(coarse_to_fine), dtype=np.int64)
    for lead in (np.zeros(len(places)), *leads):
        order = coarse_to_fine[np.argsort(lead, kind="stable")]
        places[order] = np.arange(len(order))
        training = np.sort(places[split.train])
        after = np.searchsorted(training, places[split.held_out])
        for neighbour in (after - 1, after):
            yield order[training[neighbour.clip(0, len(training) - 1)]]
