"""Columns that may have been written down after the outcome. They are pointed out, never dropped."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bqr_core.data.dataset import Dataset
from bqr_core.data.labels import number_text
from bqr_core.records import Bools, Ints
from bqr_core.stats.thinning import at_random
from bqr_core.words import quoted

MOST_CELLS = 4_000_000
FEWEST_ROWS = 20
FEWEST_OF_A_VALUE = 6
MOST_STRETCHES = 128
# A column gives the target away when a rule on it alone makes at most this share of the majority rule's errors.
ERRORS_LEFT = 0.1
# A flag is set in at most FLAG_RARITY of the rows, and FLAG_PURITY of those have one class, against all odds.
FLAG_RARITY = 0.25
FLAG_PURITY = 0.95
FLAG_CHANCE = 1e-7


@dataclass(frozen=True)
class Leak:
    column: str
    evidence: str


def find_leaks(dataset: Dataset) -> tuple[Leak, ...]:
    """Columns that predict the target almost alone, or hold a rare value that almost always comes with one class."""
    if len(dataset.columns) < 2 or len(dataset) < FEWEST_ROWS:
        return ()
    if dataset.choice.drawing:  # a point's place is never found out after its label
        return ()
    rows = at_random(len(dataset), max(MOST_CELLS // len(dataset.columns), 10_000))
    features, labels = dataset.features.iloc[rows], dataset.labels[rows]
    if labels.all() or not labels.any():
        return ()
    leaks = []
    for name, values in features.items():
        tally = _tally(values, labels)
        if evidence := _gives_away(tally, dataset) or _rare_flag(tally, dataset):
            among = f", among {len(rows):,} rows checked" if len(rows) < len(dataset) else ""
            leaks.append(Leak(str(name), f"{quoted(str(name))} {evidence}{among}."))
    return tuple(leaks)


@dataclass(frozen=True, eq=False)
class _Tally:
    """Rows of each class: ``counts`` (values, 2) for each value, rising where ``ordered``, and ``gaps`` (2,)."""

    values: pd.Index
    counts: Ints
    gaps: Ints
    ordered: bool

    @property
    def totals(self) -> Ints:
        return self.counts.sum(axis=0) + self.gaps

    def text(self, position: int) -> str:
        value = self.values[position]
        return number_text(value) if isinstance(value, float) else quoted(str(value))


def _tally(values: pd.Series, labels: Bools) -> _Tally:
    ordered = values.dtype.kind in "iufM"
    codes, distinct = pd.factorize(values, sort=ordered)
    counts = np.bincount(2 * (codes + 1) + labels, minlength=2 * len(distinct) + 2).reshape(-1, 2)
    return _Tally(distinct, counts[1:], counts[0], ordered)


def _gives_away(tally: _Tally, dataset: Dataset) -> str | None:
    errors = _errors_by_value(tally)
    if tally.ordered and len(tally.counts):
        errors = min(errors, _errors_by_cut(tally))
    if errors > ERRORS_LEFT * tally.totals.min():
        return None
    rows = tally.totals.sum()
    return f"gives {quoted(dataset.target)} away: a rule on it alone is right in {rows - errors:,} of {rows:,} rows"


def _errors_by_value(tally: _Tally) -> int:
    """Each row is answered by the other rows with its value, or near it on a scale.

    A value with few rows says nothing, or every column of a table with repeated rows would seem to leak.
    """
    counts, sizes = tally.counts, tally.counts.sum(axis=1)
    if tally.ordered:
        stretch = (sizes.cumsum() - sizes / 2) // max(2 * FEWEST_OF_A_VALUE, sizes.sum() / MOST_STRETCHES)
    else:
        stretch = np.where(sizes < FEWEST_OF_A_VALUE, 0, 1 + np.arange(len(sizes)))
    merged = np.column_stack([np.bincount(stretch.astype(int), rows, minlength=1) for rows in counts.T])
    counts = np.vstack([merged, tally.gaps])
    lead = counts - 1 - counts[:, ::-1]
    loses_ties = tally.totals <= tally.totals[::-1]
    return int(counts[(lead < 0) | ((lead == 0) & loses_ties)].sum())


def _errors_by_cut(tally: _Tally) -> int:
    below = tally.counts.cumsum(axis=0)
    return int((below.min(axis=1) + (below[-1] - below).min(axis=1)).min() + tally.gaps.min())


def _rare_flag(tally: _Tally, dataset: Dataset) -> str | None:
    filled, rows = tally.counts.sum(axis=0), tally.totals.sum()
    flags = {"is filled in": filled, "is empty": tally.gaps}
    if len(tally.counts) > 2:
        usual = int(tally.counts.sum(axis=1).argmax())
        flags[f"is anything but {tally.text(usual)}"] = filled - tally.counts[usual]
    if len(tally.counts) <= 2 or not tally.ordered:
        commonest = np.argsort(-tally.counts.sum(axis=1))[:50]
        flags |= {f"is {tally.text(position)}": tally.counts[position] for position in commonest}
    for description, counts in flags.items():
        flagged, side = int(counts.sum()), int(counts.argmax())
        share = tally.totals[side] / rows
        if not 0 < flagged <= FLAG_RARITY * rows or counts[side] < FLAG_PURITY * flagged:
            continue
        # A level that all but rules out a rare outcome is ordinary, so only the rarer class counts.
        if share <= 0.5 and _log_chance(int(counts[side]), flagged, share) < math.log(FLAG_CHANCE):
            most = "all" if counts[side] == flagged else f"{counts[side]:,}"
            outcome = f"{quoted(dataset.target)} is {quoted(dataset.class_names[side])}"
            return f"{description} in only {flagged:,} rows, and {outcome} in {most} of them"
    return None


def _log_chance(hits: int, rows: int, share: float) -> float:
    """A bound on the log-chance of so many hits: ways to choose them, times the chance that all those hit."""
    return math.lgamma(rows + 1) - math.lgamma(hits + 1) - math.lgamma(rows - hits + 1) + hits * math.log(share)
